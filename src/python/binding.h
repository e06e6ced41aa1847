/* What the files of the Python module share. They use viewfold's public interface only.
 *
 * A function that returns false or NULL has set a Python exception. */
#ifndef VF_PYTHON_BINDING_H
#define VF_PYTHON_BINDING_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <math.h>
#include <string.h>
#include <viewfold/core.h>

#define VFPY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* CPython's tables take every kind of function through one pointer type. */
#define VFPY_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))

/* The flags of a type that Python code cannot instantiate. viewfold/_protocols.py adds methods to
 * the extensible types, and a sealed type takes none. */
#define VFPY_EXTENSIBLE (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION)
#define VFPY_SEALED (VFPY_EXTENSIBLE | Py_TPFLAGS_IMMUTABLETYPE)

/* Moves `item` into a tuple that is being filled. If it is NULL, so is the tuple afterwards. */
static inline void vfpy_set_or_clear(PyObject **tuple, Py_ssize_t index, PyObject *item) {
  if (!item || PyTuple_SetItem(*tuple, index, item) < 0) Py_CLEAR(*tuple);
}

/* The last step of each tp_dealloc. An instance of a heap type holds a reference to its type. */
static inline void vfpy_free_object(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  PyObject_Free(self);
  Py_DECREF(type);
}

static inline PyObject *vfpy_import_attribute(const char *module_name, const char *name) {
  PyObject *module = PyImport_ImportModule(module_name);
  PyObject *attribute = module ? PyObject_GetAttrString(module, name) : NULL;
  Py_XDECREF(module);
  return attribute;
}

/* Sets a pending exception aside while `statement` runs. Releasing a tensor may call a deleter that
 * is written in Python, and that must not find one. */
#define VFPY_KEEPING_EXCEPTION(statement)                         \
  do {                                                            \
    PyObject *type = NULL, *value = NULL, *traceback = NULL;      \
    if (PyErr_Occurred()) PyErr_Fetch(&type, &value, &traceback); \
    statement;                                                    \
    if (type) PyErr_Restore(type, value, traceback);              \
  } while (0)

static inline void vfpy_release(vf_tensor *tensor) { VFPY_KEEPING_EXCEPTION(vf_release(tensor)); }

/* ---- module.c ---- */

extern vf_backend *vfpy_host;

static inline bool vfpy_is_on_host(const vf_tensor *tensor) {
  return vf_backend_of(tensor) == vfpy_host;
}

/* Each adds the part of the module that its file is named after. */
bool vfpy_add_errors(PyObject *module);
bool vfpy_add_tensor(PyObject *module);
bool vfpy_add_buffer(PyObject *module);
bool vfpy_add_dlpack(PyObject *module);
bool vfpy_add_index(PyObject *module);
bool vfpy_add_names(PyObject *module);
bool vfpy_add_dim(PyObject *module);
bool vfpy_add_dim_list(PyObject *module);
bool vfpy_add_dim_ops(PyObject *module);
bool vfpy_add_closures(PyObject *module);
bool vfpy_add_constructors(PyObject *module);
bool vfpy_add_files(PyObject *module);
bool vfpy_add_join(PyObject *module);
bool vfpy_add_table(PyObject *module);
bool vfpy_add_functions(PyObject *module);

/* ---- errors.c ---- */

/* The class of a status; borrowed. */
PyObject *vfpy_error_class(vf_status status);

/* Raises an error of the binding's own, with PyUnicode_FromFormat's formats. Returns NULL. */
void *vfpy_raise(vf_status status, const char *format, ...);

/* Raises the library's last error unless `status` is VF_OK. A message may quote a path, or end
 * within a character; "%s" replaces what is not UTF-8. */
static inline bool vfpy_ok(vf_status status) {
  if (status != VF_OK) vfpy_raise(status, "%s", vf_last_error());
  return status == VF_OK;
}

/* Raises a FileError, of the subclass for the errno `number` if there is one. Returns NULL. */
void *vfpy_raise_file_error(int number, const char *prefix, const char *message);

/* Raises "FUNCTION: NAME is VALUE, but must be WANTED" in place of any pending exception. */
void vfpy_set_refusal(const char *function, const char *name, PyObject *value, const char *wanted);

/* ---- gil.c ---- */

bool vfpy_watch_forks(void);

/* Gives up the GIL if `wanted`; vfpy_relock takes the result, which may be NULL. */
PyThreadState *vfpy_unlock(bool wanted);
void vfpy_relock(PyThreadState *state);

/* Returns once no other thread is inside the library, which holds while this one keeps the GIL. */
void vfpy_wait_until_alone(void);

/* Whether work on these tensors is long enough to give up the GIL for. Some may be NULL. */
bool vfpy_is_heavy(const vf_tensor *const *tensors, int count);

/* Writing a source with names to a target with an unnamed axis changes the target's names, which
 * other threads may be reading. If that can happen, this waits until the thread is alone, and
 * returns true: the write must then keep the GIL. Some of the sources may be NULL. */
bool vfpy_wait_if_renaming(const vf_tensor *target, const vf_tensor *const *sources, int count);

/* `status = call`, without the GIL if the tensors that follow are large. */
#define VFPY_RUN(status, call, ...)                                                          \
  do {                                                                                       \
    const vf_tensor *const touched[] = {__VA_ARGS__};                                        \
    PyThreadState *unlocked = vfpy_unlock(vfpy_is_heavy(touched, (int)VFPY_COUNT(touched))); \
    (status) = (call);                                                                       \
    vfpy_relock(unlocked);                                                                   \
  } while (0)

/* ---- scope.c ---- */

/* Keeps alive whatever the C arguments of one call point into. */
typedef struct vfpy_scope {
  const char *function;  /* for messages */
  PyObject *held;        /* a list, made on first use */
  PyObject *write_backs; /* a list of (array, the copy that the call writes in its place) */
  size_t used;           /* words of `room` */
  int64_t room[2 * VF_MAX_RANK + 3 * sizeof(vf_slot) / sizeof(int64_t)]; /* for vfpy_reserve */
} vfpy_scope;

static inline void vfpy_open(vfpy_scope *scope, const char *function) {
  scope->function = function;
  scope->held = scope->write_backs = NULL;
  scope->used = 0;
}

/* Releases what the scope holds, and returns `result`. */
static inline PyObject *vfpy_close(vfpy_scope *scope, PyObject *result) {
  Py_XDECREF(scope->held);
  return result;
}

static inline bool vfpy_refuse(const vfpy_scope *scope, const char *name, PyObject *value,
                               const char *wanted) {
  vfpy_set_refusal(scope->function, name, value, wanted);
  return false;
}

/* vfpy_ok, for a helper of the library's whose message does not name the user's call. */
static inline bool vfpy_ok_in(const vfpy_scope *scope, vf_status status) {
  if (status != VF_OK) vfpy_raise(status, "%s: %s", scope->function, vf_last_error());
  return status == VF_OK;
}

/* Takes over a new reference, or passes on NULL. The result is borrowed from the scope. */
PyObject *vfpy_hold(vfpy_scope *scope, PyObject *object);

/* Memory for `count` items that lasts as long as the scope. A usual call needs no heap for it. */
void *vfpy_reserve(vfpy_scope *scope, Py_ssize_t count, size_t item_bytes);

/* A tuple of `items`, borrowed from the scope. */
PyObject *vfpy_pack(vfpy_scope *scope, PyObject *const *items, Py_ssize_t count);

/* vfpy_write_back does `array[...] = copy` for each pair that was noted. */
bool vfpy_write_back_later(vfpy_scope *scope, PyObject *array, PyObject *copy);
bool vfpy_write_back(const vfpy_scope *scope);

/* ---- match.c ---- */

/* Arguments as METH_FASTCALL | METH_KEYWORDS passes them. */
typedef struct vfpy_arguments {
  PyObject *const *items;
  Py_ssize_t positional;
  PyObject *keywords;
} vfpy_arguments;

typedef struct vfpy_parameters {
  const char *const *names;
  int count;
  int required; /* the leading ones, for vfpy_match_all */
} vfpy_parameters;

/* Puts each keyword argument in its place in `given`, which must still be NULL. */
bool vfpy_match_keywords(vfpy_scope *scope, const vfpy_parameters *parameters,
                         vfpy_arguments arguments, PyObject **given);
bool vfpy_refuse_surplus(const vfpy_scope *scope, Py_ssize_t positional, int most);
bool vfpy_refuse_missing(const vfpy_scope *scope, const char *name);

/* Fills all of `given`, with None for what was left out. */
bool vfpy_match_all(vfpy_scope *scope, const vfpy_parameters *parameters, vfpy_arguments arguments,
                    PyObject **given);

/* The body of a function or method that is not an op. `given` has an object for each parameter. */
typedef PyObject *vfpy_body(vfpy_scope *scope, PyObject *self, PyObject *const *given);

PyObject *vfpy_call_body(const char *name, vfpy_body *body, const vfpy_parameters *parameters,
                         PyObject *self, vfpy_arguments arguments);

/* VFPY_DEFINE(body, required, "parameter", ...) follows a vfpy_body, and VFPY_ENTRY lists it in a
 * PyMethodDef table. The forms with _AS are for a Python name that differs from the C one. */
#define VFPY_DEFINE(body, ...) VFPY_DEFINE_AS(body, #body, __VA_ARGS__)
#define VFPY_DEFINE_AS(body, name, required, ...)                                             \
  static PyObject *call_##body(PyObject *self, PyObject *const *items, Py_ssize_t positional, \
                               PyObject *keywords) {                                          \
    static const char *const names[] = {__VA_ARGS__};                                         \
    static const vfpy_parameters parameters = {names, VFPY_COUNT(names), required};           \
    return vfpy_call_body(name, body, &parameters, self,                                      \
                          (vfpy_arguments){items, positional, keywords});                     \
  }

#define VFPY_ENTRY(body, signature, doc) VFPY_ENTRY_AS(body, #body, signature, doc)
#define VFPY_ENTRY_AS(body, name, signature, doc) \
  { name, VFPY_FUNCTION(call_##body), METH_FASTCALL | METH_KEYWORDS, name signature "\n--\n\n" doc }

/* ---- from_python.c: the argument `name` as a C value ---- */

static inline bool vfpy_is_list(PyObject *object) {
  return PyTuple_Check(object) || PyList_Check(object);
}

static inline bool vfpy_is_floating(vf_dtype dtype) {
  return dtype != VF_AUTO && !vf_can_cast(dtype, VF_INT64, VF_CAST_SAME_KIND);
}

/* A Python number, or a scalar of another library. No array is one. */
bool vfpy_is_number(PyObject *object);

/* A Dim or a DimList, or a list whose first item is one. */
bool vfpy_starts_with_dim(PyObject *object);

/* The items of a list as a tuple, which nobody can change under us; anything else as one item. */
PyObject *vfpy_items(vfpy_scope *scope, PyObject *object);

bool vfpy_to_int(vfpy_scope *scope, const char *name, PyObject *object, int64_t *result);
bool vfpy_to_size(vfpy_scope *scope, const char *name, PyObject *object, int64_t *result);

/* One integer, or a list, a range or a 1-D array of them. */
bool vfpy_to_ints(vfpy_scope *scope, const char *name, PyObject *object, vf_ints *result);

bool vfpy_to_bool(vfpy_scope *scope, const char *name, PyObject *object, bool *result);
bool vfpy_to_text(vfpy_scope *scope, const char *name, PyObject *object, const char **result);
bool vfpy_to_path(vfpy_scope *scope, PyObject *object, const char **result);
bool vfpy_to_dtype(vfpy_scope *scope, const char *name, PyObject *object, vf_dtype *result);
bool vfpy_to_axis(vfpy_scope *scope, const char *name, PyObject *object, vf_axis *result);
bool vfpy_to_dim(vfpy_scope *scope, const char *name, PyObject *object, vf_dim **result);

/* A DimList stands for its dims. */
bool vfpy_to_dims(vfpy_scope *scope, const char *name, PyObject *object, vf_dims *result);

/* An integer beyond 64 bits becomes a float if it is meant for a floating-point `dtype`. */
bool vfpy_to_scalar(vfpy_scope *scope, const char *name, PyObject *object, vf_dtype dtype,
                    vf_scalar *result);

/* Raises the error for a number that is out of the range of `dtype`. */
bool vfpy_refuse_misfit(vfpy_scope *scope, const char *name, vf_scalar value, vf_dtype dtype);

/* A Tensor, a Dim or an object that speaks DLPack. The result is borrowed from the scope. */
bool vfpy_is_tensor_like(PyObject *object);
bool vfpy_to_tensor(vfpy_scope *scope, const char *name, PyObject *object, vf_tensor **result);

/* The same, for a tensor that is only read: an array that DLPack cannot share is copied. */
bool vfpy_to_source(vfpy_scope *scope, const char *name, PyObject *object, vf_tensor **result);

/* The same, for a tensor that is written to: a copy will not do. */
bool vfpy_to_target(vfpy_scope *scope, const char *name, PyObject *object, vf_tensor **result);

/* A tensor, or a number, which becomes what vf_from_scalar makes of it next to `beside`. A Dim
 * goes to the back end of `beside`. */
bool vfpy_to_operand(vfpy_scope *scope, const char *name, PyObject *object, const vf_tensor *beside,
                     vf_tensor **result);

bool vfpy_to_value(vfpy_scope *scope, const char *name, const vf_param_info *param,
                   PyObject *object, vf_value *result);

/* ---- to_python.c ---- */

PyObject *vfpy_from_scalar(vf_scalar value);
PyObject *vfpy_from_ints(vf_ints list);

/* A default, or an argument of a recorded view: it has no tensor, and its axes are positions. */
PyObject *vfpy_from_value(const vf_param_info *param, vf_value value);

/* The text of a function that writes as snprintf does. */
PyObject *vfpy_from_format(size_t (*format)(const void *, char *, size_t), const void *subject);

/* ---- tensor.c ---- */

typedef struct vfpy_tensor {
  PyObject base;
  vf_tensor *handle;
} vfpy_tensor;

extern PyTypeObject *vfpy_tensor_type;

static inline bool vfpy_is_tensor(PyObject *object) { return Py_IS_TYPE(object, vfpy_tensor_type); }
static inline vf_tensor *vfpy_handle(PyObject *tensor) { return ((vfpy_tensor *)tensor)->handle; }

/* Takes over `value`, which may be NULL. */
bool vfpy_add_attribute(PyTypeObject *type, const char *name, PyObject *value);

/* Gives Tensor the methods and properties of another file. Either table may be NULL. */
bool vfpy_extend_tensor(PyMethodDef *methods, PyGetSetDef *properties);

/* These take over the references that they are given, even if they fail. */
PyObject *vfpy_wrap(vf_tensor *handle);
PyObject *vfpy_wrap_each(vf_tensor_list *list, PyObject *(*wrap)(vf_tensor *));

static inline PyObject *vfpy_wrap_list(vf_tensor_list *list) {
  return vfpy_wrap_each(list, vfpy_wrap);
}

/* The outcome of a call that makes one tensor. */
static inline PyObject *vfpy_result(vf_status status, vf_tensor *const *made) {
  return vfpy_ok(status) ? vfpy_wrap(*made) : NULL;
}

/* ---- nested.c ---- */

PyObject *vfpy_to_nested(PyObject *self, PyObject *Py_UNUSED(ignored));

/* A new tensor from a number, an array of any library, or nested lists of those. */
PyObject *vfpy_from_nested(vfpy_scope *scope, PyObject *data, vf_dtype dtype);

/* ---- dlpack.c, buffer_export.c ---- */

bool vfpy_speaks_dlpack(PyObject *object);
PyObject *vfpy_import(PyObject *producer, bool to_write);

int vfpy_get_buffer(PyObject *self, Py_buffer *view, int flags);
void vfpy_release_buffer(PyObject *self, Py_buffer *view);

/* ---- buffer_import.c ---- */

/* What a call does with a tensor. A view outlives the call. */
typedef enum vfpy_use { VFPY_READ, VFPY_WRITE, VFPY_VIEW } vfpy_use;

/* A new Tensor with the elements of any object that has a buffer. */
PyObject *vfpy_copy_buffer(vfpy_scope *scope, const char *name, PyObject *object);

/* A NumPy array as a tensor that lasts as long as the scope and the array. Elements that are
 * unaligned or in the other byte order are copied, and for VFPY_WRITE noted for vfpy_write_back. */
bool vfpy_use_array(vfpy_scope *scope, const char *name, PyObject *array, vfpy_use use,
                    vf_tensor **result);

/* ---- call.c ---- */

/* The kind of objects that a function takes and returns. */
typedef struct vfpy_dialect {
  /* Whether this is a number that takes the dtype of the tensor beside it. */
  bool (*is_plain_number)(PyObject *object);
  bool (*to_tensor)(vfpy_scope *scope, const char *name, PyObject *object, vfpy_use use,
                    vf_tensor **result);
  /* Rewrites an argument that is no tensor into a form that vfpy_to_value takes, borrowed from the
   * scope. It is NULL if no argument needs that. */
  PyObject *(*respell)(vfpy_scope *scope, vf_type type, PyObject *object);
  /* Takes over the reference, even if it fails. */
  PyObject *(*wrap)(vf_tensor *handle);
  /* May replace the pending exception of a call that failed. It is NULL if none needs that. */
  void (*restate_error)(void);
} vfpy_dialect;

extern const vfpy_dialect vfpy_tensor_dialect;

/* Self, the parameters, and `out`. */
#define VFPY_MAX_PLACES (1 + VF_MAX_PARAMS + 1)

/* A bit for each place. Self is place 0. */
typedef uint64_t vfpy_places;
_Static_assert(VFPY_MAX_PLACES < 64, "a loop over a set of places shifts it past the last one");

/* An op as one Python function reaches it. */
typedef struct vfpy_overload {
  const vf_op *op;
  const vf_op_info *info;
  const vfpy_dialect *dialect;
  bool inplace, takes_out;
  vfpy_places tensors;       /* those that take a tensor */
  vfpy_places required;      /* those without a default */
  PyTypeObject *result_type; /* the named tuple of an op with several results */
  const char *names[VFPY_MAX_PLACES];
  const vf_param_info *params[VFPY_MAX_PLACES]; /* NULL for self and `out` */
} vfpy_overload;

/* Sets all but `result_type`, for Tensors and with the description's own names. */
void vfpy_describe_overload(vfpy_overload *overload, const vf_op *op, bool inplace);

/* Calls the first of the overloads that the arguments, self first, fit. */
PyObject *vfpy_call(const char *name, const vfpy_overload *overloads, int count,
                    vfpy_arguments arguments);

/* Runs an op that returns no list, with an argument or NULL for each place, `out` included. Without
 * `out`, the results are left in `made`. */
bool vfpy_call_matched(const vfpy_overload *overload, PyObject *const *given, vf_tensor **made);

/* ---- numbers.c ---- */

/* Converts the numbers and dims at `places`. All else is in `values`. */
bool vfpy_convert_numbers(vfpy_scope *scope, const vfpy_overload *overload, PyObject *const *given,
                          vfpy_places places, vf_value *values);

/* ---- operators.c ---- */

/* Makes a type from `spec`, with the arithmetic and comparison operators besides. */
PyTypeObject *vfpy_make_operand_type(PyType_Spec spec, bool assignable);

/* ---- index.c ---- */

PyObject *vfpy_get_item(PyObject *self, PyObject *key);
int vfpy_set_item(PyObject *self, PyObject *key, PyObject *value);

/* `object` is one subscript or, if `several`, a list of them. */
bool vfpy_to_subscripts(vfpy_scope *scope, PyObject *object, bool several, const vf_tensor *beside,
                        vf_subscripts *result);

/* Whether to give up the GIL for indexing. `copies` says that the call moves elements whatever its
 * subscripts are, as an assignment does. Otherwise only a tensor among them makes it do so. */
bool vfpy_is_heavy_index(const vf_tensor *self, vf_subscripts at, bool copies);

/* ---- names.c ---- */

PyObject *vfpy_zeros_named(vfpy_scope *scope, PyObject *shape, vf_dtype dtype);

/* ---- dim.c, dim_list.c ---- */

typedef struct vfpy_dim {
  PyObject base;
  vf_dim *handle;
  PyObject *key; /* under which the object is registered */
} vfpy_dim;

typedef struct vfpy_dim_list {
  PyObject base;
  vf_dim_list *handle;
  PyObject *name;
} vfpy_dim_list;

extern PyTypeObject *vfpy_dim_type, *vfpy_dim_list_type;

static inline bool vfpy_is_dim(PyObject *object) { return Py_IS_TYPE(object, vfpy_dim_type); }
static inline bool vfpy_is_dim_list(PyObject *object) {
  return Py_IS_TYPE(object, vfpy_dim_list_type);
}
static inline vf_dim *vfpy_dim_handle(PyObject *dim) { return ((vfpy_dim *)dim)->handle; }
static inline vf_dim_list *vfpy_dim_list_handle(PyObject *list) {
  return ((vfpy_dim_list *)list)->handle;
}

/* As vfpy_set_or_clear, with the object of each dim. */
void vfpy_fill_with_dims(PyObject **tuple, vf_dims dims);

bool vfpy_set_dim_size(vfpy_scope *scope, vf_dim *dim, PyObject *given);
PyObject *vfpy_dim_list_items(PyObject *self);

/* The body of dims() and dimlists(). It calls `make` for each object, with the name of the variable
 * that the object is assigned to, or NULL if there is none. */
typedef PyObject *vfpy_maker(vfpy_scope *scope, const char *name, PyObject *size);
PyObject *vfpy_make_several(vfpy_scope *scope, vfpy_maker *make, PyObject *n, PyObject *sizes);

/* ---- dim_ops.c ---- */

/* What a stock function does instead when the argument after self starts with a dim. */
typedef struct vfpy_dim_form {
  const char *name;
  PyObject *(*call)(vfpy_scope *scope, vfpy_arguments arguments);
  const char *doc;
} vfpy_dim_form;

const vfpy_dim_form *vfpy_find_dim_form(const char *name);

/* ---- variables.c ---- */

/* A list with the name of each variable that the running call's result is assigned to. It has None
 * for an attribute or a subscript. */
PyObject *vfpy_assigned_variables(void);

#endif
