/* The buffer protocol, through which memoryview and numpy.asarray see a tensor without a copy. */
#include "python/errors.h"
#include "python/exchange.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

/* NumPy takes "l" for its int64 where the two are of one size, and "q" for a type of its own. */
static const char *format_of(vf_dtype dtype) {
  static const char *const formats[] = {[VF_BOOL] = "?",
                                        [VF_INT8] = "b",
                                        [VF_INT16] = "h",
                                        [VF_INT32] = "i",
                                        [VF_INT64] = sizeof(long) == 8 ? "l" : "q",
                                        [VF_UINT8] = "B",
                                        [VF_UINT16] = "H",
                                        [VF_UINT32] = "I",
                                        [VF_UINT64] = sizeof(long) == 8 ? "L" : "Q",
                                        [VF_FLOAT16] = "e",
                                        [VF_FLOAT32] = "f",
                                        [VF_FLOAT64] = "d"};
  return formats[dtype];
}

static const char *find_obstacle(const vf_tensor *tensor, int flags) {
  const Py_ssize_t item_bytes = (Py_ssize_t)vf_dtype_size(vf_dtype_of(tensor));
  if (vf_bound_dims(tensor).count > 0) return "has dims: make them positional with order first";
  if (!vfpy_is_on_host(tensor)) return "is not on the host: move it with to('host') first";
  if (!format_of(vf_dtype_of(tensor))) return "is bfloat16: cast it first, or use DLPack";
  if (vf_numel(tensor) > PY_SSIZE_T_MAX / item_bytes) return "has more bytes than a buffer can";
  if (flags & PyBUF_WRITABLE && vf_is_readonly(tensor)) return "is read-only";
  /* A consumer that asks for no format takes the elements for bytes or, as torch.asarray does, for
   * a dtype of its own choice. */
  if (!(flags & PyBUF_FORMAT) && item_bytes > 1)
    return "would lose its dtype: use from_dlpack, or memoryview(x) for its bytes";
  return NULL;
}

static bool has_flags(int flags, int wanted) { return (flags & wanted) == wanted; }

static bool has_layout(const Py_buffer *view, int flags) {
  if (!has_flags(flags, PyBUF_STRIDES) || has_flags(flags, PyBUF_C_CONTIGUOUS))
    return PyBuffer_IsContiguous(view, 'C');
  if (has_flags(flags, PyBUF_F_CONTIGUOUS)) return PyBuffer_IsContiguous(view, 'F');
  return !has_flags(flags, PyBUF_ANY_CONTIGUOUS) || PyBuffer_IsContiguous(view, 'A');
}

static bool describe(Py_buffer *view, const vf_tensor *tensor) {
  static char nothing; /* stands for the memory of an empty tensor that has none */
  const int rank = vf_rank(tensor);
  const Py_ssize_t item_bytes = (Py_ssize_t)vf_dtype_size(vf_dtype_of(tensor));
  Py_ssize_t *geometry = PyMem_Calloc(2 * (size_t)rank, sizeof *geometry);
  if (!geometry) return PyErr_NoMemory();
  for (int i = 0; i < rank; i++) {
    geometry[i] = (Py_ssize_t)vf_size(tensor, i);
    geometry[rank + i] = (Py_ssize_t)((uint64_t)vf_stride(tensor, i) * (uint64_t)item_bytes);
  }
  *view = (Py_buffer){.buf = vf_data(tensor) ? vf_data(tensor) : &nothing,
                      .len = (Py_ssize_t)vf_numel(tensor) * item_bytes,
                      .itemsize = item_bytes,
                      .readonly = vf_is_readonly(tensor),
                      .ndim = rank,
                      .format = (char *)format_of(vf_dtype_of(tensor)),
                      .shape = rank ? geometry : NULL,
                      .strides = rank ? geometry + rank : NULL,
                      .internal = geometry};
  return true;
}

static int refuse(const char *obstacle) {
  vfpy_raise(VF_ERR_UNSUPPORTED, "buffer: the tensor %s", obstacle);
  return -1;
}

int vfpy_get_buffer(PyObject *self, Py_buffer *view, int flags) {
  const char *obstacle = find_obstacle(vfpy_handle(self), flags);
  view->obj = NULL;
  if (obstacle) return refuse(obstacle);
  if (!describe(view, vfpy_handle(self))) return -1;
  if (!has_layout(view, flags)) {
    PyMem_Free(view->internal);
    return refuse("is not contiguous");
  }
  if (!has_flags(flags, PyBUF_FORMAT)) view->format = NULL;
  if (!has_flags(flags, PyBUF_STRIDES)) view->strides = NULL;
  if (!has_flags(flags, PyBUF_ND)) {
    view->shape = NULL;
    view->ndim = 1;
  }
  view->obj = Py_NewRef(self);
  return 0;
}

void vfpy_release_buffer(PyObject *Py_UNUSED(self), Py_buffer *view) { PyMem_Free(view->internal); }

/* NumPy tries the buffer first and hides why that failed. It then comes here, where the reason can
 * be raised. */
static PyObject *to_array(PyObject *self, PyObject *args, PyObject *kwargs) {
  vfpy_scope scope;
  vfpy_open(&scope, "__array__");
  PyObject *memory = vfpy_hold(&scope, PyMemoryView_FromObject(self));
  PyObject *numpy = memory ? vfpy_hold(&scope, PyImport_ImportModule("numpy")) : NULL;
  PyObject *array =
      numpy ? vfpy_hold(&scope, PyObject_CallMethod(numpy, "asarray", "O", memory)) : NULL;
  PyObject *method = array ? vfpy_hold(&scope, PyObject_GetAttrString(array, "__array__")) : NULL;
  return vfpy_close(&scope, method ? PyObject_Call(method, args, kwargs) : NULL);
}

static PyMethodDef methods[] = {{"__array__", VFPY_FUNCTION(to_array), METH_VARARGS | METH_KEYWORDS,
                                 "The tensor as a NumPy array."},
                                {0}};

bool vfpy_add_buffer(PyObject *Py_UNUSED(module)) { return vfpy_extend_tensor(methods, NULL); }
