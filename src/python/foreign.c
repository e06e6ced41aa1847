/* Other objects' buffers as tensors. Unlike DLPack, a buffer can be read-only in any NumPy, and can
 * hold elements that are unaligned or in the other byte order. */
#include "python/binding.h"

/* A buffer in the library's terms. */
typedef struct foreign {
  Py_buffer view;
  vf_dtype dtype;
  bool swapped;
  int64_t sizes[VF_MAX_RANK], strides[VF_MAX_RANK];
} foreign;

static vf_dtype by_width(Py_ssize_t bytes, vf_dtype one, vf_dtype two, vf_dtype four,
                         vf_dtype eight) {
  return bytes == 1 ? one : bytes == 2 ? two : bytes == 4 ? four : bytes == 8 ? eight : VF_AUTO;
}

/* `code` is a letter of the module `struct`. Its width depends on the platform and on the prefix.
 */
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

static void read_format(foreign *f, const char *format) {
  const bool little = *format == '<', big = *format == '>' || *format == '!';
  if (little || big || *format == '=' || *format == '@' || *format == '^') format++;
  f->swapped = PY_LITTLE_ENDIAN ? big : little;
  f->dtype = format[0] && !format[1] ? dtype_of_code(format[0], f->view.itemsize) : VF_AUTO;
}

/* On success, the caller releases f->view. */
static bool open_buffer(foreign *f, vfpy_scope *scope, const char *name, PyObject *object) {
  if (PyObject_GetBuffer(object, &f->view, PyBUF_RECORDS_RO) < 0)
    return vfpy_refuse(scope, name, object, "an array of bools, integers or floats");
  const char *format = f->view.format ? f->view.format : "B";
  read_format(f, format);
  if (f->dtype == VF_AUTO) {
    vfpy_raise(VF_ERR_DTYPE,
               "%s: %s has elements of the format '%.40s', but must hold bools, integers or real "
               "floats of at most 64 bits",
               scope->function, name, format);
    PyBuffer_Release(&f->view);
    return false;
  }
  _Static_assert(PyBUF_MAX_NDIM <= VF_MAX_RANK, "a buffer's rank must fit a tensor");
  for (int i = 0; i < f->view.ndim; i++) f->sizes[i] = f->view.shape[i];
  return true;
}

static vf_ints sizes_of(const foreign *f) { return vf_ints_of(f->sizes, f->view.ndim); }
static vf_ints strides_of(const foreign *f) { return vf_ints_of(f->strides, f->view.ndim); }

/* Whether the elements can be used where they lie. If so, this sets the strides, in elements. */
static bool find_strides(foreign *f) {
  const Py_ssize_t bytes = f->view.itemsize;
  uintptr_t offsets = (uintptr_t)f->view.buf;
  for (int i = 0; i < f->view.ndim; i++) {
    offsets |= (uintptr_t)f->view.strides[i];
    f->strides[i] = f->view.strides[i] / bytes;
  }
  return !f->swapped && (offsets & (uintptr_t)(bytes - 1)) == 0;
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

static PyObject *copy(const foreign *f) {
  vf_tensor *made;
  PyObject *tensor = vfpy_result(vf_empty(&made, f->dtype, sizes_of(f)), &made);
  if (!tensor || f->view.len == 0) return tensor;
  if (PyBuffer_ToContiguous(vf_data(made), &f->view, f->view.len, 'C') < 0)
    Py_CLEAR(tensor);
  else if (f->swapped)
    swap_bytes(vf_data(made), f->view.len, f->view.itemsize);
  return tensor;
}

PyObject *vfpy_copy_buffer(vfpy_scope *scope, const char *name, PyObject *object) {
  foreign f;
  if (!open_buffer(&f, scope, name, object)) return NULL;
  PyObject *tensor = copy(&f);
  PyBuffer_Release(&f.view);
  return tensor;
}

static bool borrow(vfpy_scope *scope, const foreign *f, vf_tensor **result) {
  vf_slot *slot = vfpy_reserve(scope, 1, sizeof *slot);
  return slot && vfpy_ok_in(scope, vf_borrow(result, slot, f->dtype, sizes_of(f), strides_of(f),
                                             f->view.buf, f->view.readonly));
}

/* The last view may go in any thread. */
static void release_owner(void *owner) {
  if (!Py_IsInitialized()) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  Py_DECREF((PyObject *)owner);
  PyGILState_Release(state);
}

/* The storage is the range that the strides reach. */
static PyObject *share(const foreign *f) {
  int64_t lowest = 0, highest = f->view.len > 0 ? 0 : -1;
  for (int i = 0; f->view.len > 0 && i < f->view.ndim; i++)
    *(f->strides[i] < 0 ? &lowest : &highest) += (f->sizes[i] - 1) * f->strides[i];
  vf_tensor *made;
  const vf_status status = vf_wrap(&made, f->dtype, sizes_of(f), strides_of(f),
                                   (char *)f->view.buf + lowest * f->view.itemsize,
                                   (size_t)((highest - lowest + 1) * f->view.itemsize), -lowest,
                                   f->view.readonly, release_owner, f->view.obj);
  if (status == VF_OK) Py_INCREF(f->view.obj);
  return vfpy_result(status, &made);
}

static bool hold_handle(vfpy_scope *scope, PyObject *tensor, vf_tensor **result) {
  if (vfpy_hold(scope, tensor)) *result = vfpy_handle(tensor);
  return *result;
}

static bool stand_in(vfpy_scope *scope, const char *name, const foreign *f, vfpy_use use,
                     vf_tensor **result) {
  if (use == VFPY_WRITE && f->view.readonly)
    return vfpy_raise(VF_ERR_READONLY, "%s: %s is read-only", scope->function, name);
  PyObject *tensor = copy(f);
  return hold_handle(scope, tensor, result) &&
         (use != VFPY_WRITE || vfpy_write_back_later(scope, f->view.obj, tensor));
}

bool vfpy_use_array(vfpy_scope *scope, const char *name, PyObject *array, vfpy_use use,
                    vf_tensor **result) {
  foreign f;
  *result = NULL;
  if (!open_buffer(&f, scope, name, array)) return false;
  const bool used = !find_strides(&f)  ? stand_in(scope, name, &f, use, result)
                    : use == VFPY_VIEW ? hold_handle(scope, share(&f), result)
                                       : borrow(scope, &f, result);
  PyBuffer_Release(&f.view);
  return used;
}
