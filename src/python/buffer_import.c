/* Other objects' buffers as tensors. Unlike DLPack, a buffer can be read-only in any NumPy, and can
 * hold elements that are unaligned or in the other byte order. */
#include "python/errors.h"
#include "python/exchange.h"
#include "python/scope.h"
#include "python/tensor.h"

/* A buffer in the library's terms. */
typedef struct buffer {
  Py_buffer view;
  vf_dtype dtype;
  bool swapped;
  int64_t sizes[VF_MAX_RANK], strides[VF_MAX_RANK];
} buffer;

static vf_dtype by_width(Py_ssize_t bytes, vf_dtype one, vf_dtype two, vf_dtype four,
                         vf_dtype eight) {
  return bytes == 1 ? one : bytes == 2 ? two : bytes == 4 ? four : bytes == 8 ? eight : VF_AUTO;
}

/* `code` is a format letter of the module `struct`. It gives only the kind, since its width depends
 * on the platform and on the format's prefix. */
static vf_dtype dtype_of_code(char code, Py_ssize_t bytes) {
  switch (code) {
  case '?': return by_width(bytes, VF_BOOL, VF_AUTO, VF_AUTO, VF_AUTO);
  case 'e':
  case 'f':
  case 'd': return by_width(bytes, VF_AUTO, VF_FLOAT16, VF_FLOAT32, VF_FLOAT64);
  default: break;
  }
  if (strchr("bhilqn", code)) return by_width(bytes, VF_INT8, VF_INT16, VF_INT32, VF_INT64);
  if (strchr("BHILQN", code)) return by_width(bytes, VF_UINT8, VF_UINT16, VF_UINT32, VF_UINT64);
  return VF_AUTO;
}

static void read_format(buffer *b, const char *format) {
  const bool little = *format == '<', big = *format == '>' || *format == '!';
  if (little || big || *format == '=' || *format == '@' || *format == '^') format++;
  b->swapped = PY_LITTLE_ENDIAN ? big : little;
  b->dtype = format[0] && !format[1] ? dtype_of_code(format[0], b->view.itemsize) : VF_AUTO;
}

static bool read_view(buffer *b, const vfpy_scope *scope, const char *name) {
  const char *format = b->view.format ? b->view.format : "B";
  read_format(b, format);
  if (b->dtype == VF_AUTO)
    return vfpy_raise(
        VF_ERR_DTYPE,
        "%s: %s has elements of the format '%.40s', but must hold bools, integers or real "
        "floats of at most 64 bits",
        scope->function, name, format);
  if (b->view.ndim > VF_MAX_RANK) /* ctypes goes beyond the limit of the buffer protocol */
    return vfpy_raise(VF_ERR_SHAPE, "%s: %s has %d axes, but the limit is %d", scope->function,
                      name, b->view.ndim, VF_MAX_RANK);
  for (int i = 0; i < b->view.ndim; i++) b->sizes[i] = b->view.shape[i];
  return true;
}

/* On success, the caller releases b->view. */
static bool open_buffer(buffer *b, vfpy_scope *scope, const char *name, PyObject *object) {
  if (PyObject_GetBuffer(object, &b->view, PyBUF_RECORDS_RO) < 0)
    return vfpy_refuse(scope, name, object, "an array of bools, integers or floats");
  if (read_view(b, scope, name)) return true;
  PyBuffer_Release(&b->view);
  return false;
}

static vf_ints sizes_of(const buffer *b) { return vf_ints_of(b->sizes, b->view.ndim); }
static vf_ints strides_of(const buffer *b) { return vf_ints_of(b->strides, b->view.ndim); }

/* Whether the elements can be used where they lie. If so, this sets the strides, in elements. */
static bool find_strides(buffer *b) {
  const Py_ssize_t bytes = b->view.itemsize;
  uintptr_t offsets = (uintptr_t)b->view.buf;
  for (int i = 0; i < b->view.ndim; i++) {
    offsets |= (uintptr_t)b->view.strides[i];
    b->strides[i] = b->view.strides[i] / bytes;
  }
  return !b->swapped && (offsets & (uintptr_t)(bytes - 1)) == 0;
}

static void swap_bytes(char *items, Py_ssize_t bytes, Py_ssize_t width) {
  for (char *item = items; item < items + bytes; item += width) {
    for (Py_ssize_t low = 0, high = width - 1; low < high; low++, high--) {
      const char held = item[low];
      item[low] = item[high];
      item[high] = held;
    }
  }
}

static PyObject *copy(const buffer *b) {
  vf_tensor *made;
  PyObject *tensor = vfpy_result(vf_empty(&made, b->dtype, sizes_of(b)), &made);
  if (!tensor || b->view.len == 0) return tensor;
  if (PyBuffer_ToContiguous(vf_data(made), &b->view, b->view.len, 'C') < 0)
    Py_CLEAR(tensor);
  else if (b->swapped)
    swap_bytes(vf_data(made), b->view.len, b->view.itemsize);
  return tensor;
}

PyObject *vfpy_copy_buffer(vfpy_scope *scope, const char *name, PyObject *object) {
  buffer b;
  if (!open_buffer(&b, scope, name, object)) return NULL;
  PyObject *tensor = copy(&b);
  PyBuffer_Release(&b.view);
  return tensor;
}

static bool borrow(vfpy_scope *scope, const buffer *b, vf_tensor **result) {
  vf_slot *slot = vfpy_reserve(scope, 1, sizeof *slot);
  return slot && vfpy_ok_in(scope, vf_borrow(result, slot, b->dtype, sizes_of(b), strides_of(b),
                                             b->view.buf, b->view.readonly));
}

/* Any thread may release the last view, so this cannot assume that it holds the GIL. */
static void release_owner(void *owner) {
  if (!Py_IsInitialized()) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  Py_DECREF((PyObject *)owner);
  PyGILState_Release(state);
}

/* The storage is the range that the strides reach. */
static PyObject *share(const buffer *b) {
  int64_t lowest = 0, highest = b->view.len > 0 ? 0 : -1;
  for (int i = 0; b->view.len > 0 && i < b->view.ndim; i++)
    *(b->strides[i] < 0 ? &lowest : &highest) += (b->sizes[i] - 1) * b->strides[i];
  vf_tensor *made;
  const vf_status status = vf_wrap(&made, b->dtype, sizes_of(b), strides_of(b),
                                   (char *)b->view.buf + lowest * b->view.itemsize,
                                   (size_t)((highest - lowest + 1) * b->view.itemsize), -lowest,
                                   b->view.readonly, release_owner, b->view.obj);
  if (status == VF_OK) Py_INCREF(b->view.obj);
  return vfpy_result(status, &made);
}

static bool hold_handle(vfpy_scope *scope, PyObject *tensor, vf_tensor **result) {
  if (vfpy_hold(scope, tensor)) *result = vfpy_handle(tensor);
  return *result;
}

static bool use_copy(vfpy_scope *scope, const char *name, const buffer *b, vfpy_use use,
                     vf_tensor **result) {
  if (use == VFPY_WRITE && b->view.readonly)
    return vfpy_raise(VF_ERR_READONLY, "%s: %s is read-only", scope->function, name);
  PyObject *tensor = copy(b);
  return hold_handle(scope, tensor, result) &&
         (use != VFPY_WRITE || vfpy_write_back_later(scope, b->view.obj, tensor));
}

bool vfpy_use_array(vfpy_scope *scope, const char *name, PyObject *array, vfpy_use use,
                    vf_tensor **result) {
  buffer b;
  *result = NULL;
  if (!open_buffer(&b, scope, name, array)) return false;
  const bool used = !find_strides(&b)  ? use_copy(scope, name, &b, use, result)
                    : use == VFPY_VIEW ? hold_handle(scope, share(&b), result)
                                       : borrow(scope, &b, result);
  PyBuffer_Release(&b.view);
  return used;
}
