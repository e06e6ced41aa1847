#include "python/repeat.h"

#include <viewfold/detail/prepared.h>

#include "python/numpy.h"

/* A call with more to it is not small. */
#define MOST_KEY_WORDS 32
#define MOST_ARRAYS 4

/* A call's key has all that its plan depends on. It holds values, and addresses only of objects
 * that live for ever, so it owns nothing. */
typedef struct call_key {
  int length, array_count;
  int64_t words[MOST_KEY_WORDS];
  char *arrays[MOST_ARRAYS]; /* their first elements, which are no part of the comparison */
} call_key;

/* The GIL guards it: no Python code runs while a call is repeated. */
struct vfpy_last_call {
  call_key key;
  bool was_repeated;
  vf_prepared_call *prepared; /* NULL until it is repeated, and if it cannot be prepared */
  vfpy_elements result;       /* without the data */
  PyObject *shape_and_dtype;  /* of the result; NULL for a scalar */
  int64_t scalar;             /* the room for one */
};

/* ---- Keys ---- */

static bool add_array(call_key *key, const vfpy_array_head *array) {
  if (key->array_count == MOST_ARRAYS || key->length + 3 + 2 * array->rank > MOST_KEY_WORDS)
    return false;
  key->arrays[key->array_count++] = array->data;
  key->words[key->length++] = (intptr_t)array->dtype;
  key->words[key->length++] = (int64_t)((uintptr_t)array->data % sizeof(double));
  key->words[key->length++] = array->rank;
  for (int axis = 0; axis < array->rank; axis++) {
    key->words[key->length++] = array->sizes[axis];
    key->words[key->length++] = array->strides[axis];
  }
  return true;
}

/* Takes nothing, None, a bool, or one of Python's own numbers, which follows its type. */
static bool add_constant(call_key *key, PyObject *given) {
  if (key->length + 2 > MOST_KEY_WORDS) return false;
  const bool is_singleton = !given || given == Py_None || PyBool_Check(given);
  key->words[key->length++] = is_singleton ? (intptr_t)given : (intptr_t)Py_TYPE(given);
  if (is_singleton) return true;
  int overflow = 0;
  if (PyLong_CheckExact(given))
    key->words[key->length++] = PyLong_AsLongLongAndOverflow(given, &overflow);
  else if (PyFloat_CheckExact(given))
    memcpy(&key->words[key->length++], &(double){PyFloat_AsDouble(given)}, sizeof(double));
  else
    return false;
  return !overflow;
}

static bool make_key(call_key *key, const vfpy_overload *overload, PyObject *const *given) {
  const int count = 1 + overload->info->param_count;
  key->length = key->array_count = 0;
  for (int place = 0; place < count; place++) {
    PyObject *argument = given[place];
    const bool added = overload->tensors >> place & 1
                           ? argument && Py_IS_TYPE(argument, vfpy_array_type) &&
                                 add_array(key, (vfpy_array_head *)argument)
                           : add_constant(key, argument);
    if (!added) return false;
  }
  return !given[count] || given[count] == Py_None;
}

static bool same_key(const call_key *a, const call_key *b) {
  return a->length == b->length &&
         memcmp(a->words, b->words, (size_t)a->length * sizeof *a->words) == 0;
}

/* ---- Remembering ---- */

bool vfpy_start_remembering(vfpy_overload *overload) {
  const vf_op_info *info = overload->info;
  const bool has_vectors = info->kind == VF_OP_FOLD || info->kind == VF_OP_POINTWISE;
  if (!has_vectors || info->result_count > 1 || overload->inplace) return true;
  overload->last = PyMem_Calloc(1, sizeof *overload->last);
  return overload->last || PyErr_NoMemory();
}

static void keep_key(vfpy_last_call *last, const call_key *key) {
  last->key.length = key->length;
  for (int i = 0; i < key->length; i++) last->key.words[i] = key->words[i];
}

static void forget(vfpy_last_call *last) {
  vf_free_prepared(last->prepared);
  last->prepared = NULL;
  last->was_repeated = false;
  Py_CLEAR(last->shape_and_dtype);
}

void vfpy_stop_remembering(vfpy_overload *overload) {
  if (overload->last) forget(overload->last);
  PyMem_Free(overload->last);
}

/* Whether each tensor is its array's own memory, with a dtype object that lives for ever. */
static bool are_read_in_place(const vfpy_overload *overload, PyObject *const *given,
                              const vf_value *values) {
  for (int place = 0; overload->tensors >> place; place++) {
    const vfpy_array_head *array = (vfpy_array_head *)given[place];
    if (overload->tensors >> place & 1 &&
        (vfpy_usual_dtype(array) == VF_AUTO || vf_data(values[place].tensor) != array->data))
      return false;
  }
  return true;
}

/* Making a tuple may collect garbage, and so run other calls. That is why it comes first. */
static void prepare(const vfpy_overload *overload, const call_key *key, const vf_value *values,
                    vf_tensor *result) {
  vfpy_last_call *last = overload->last;
  const vf_dtype dtype = vf_dtype_of(result);
  const bool is_scalar = vf_rank(result) == 0;
  PyObject *shape_and_dtype = is_scalar ? NULL : vfpy_shape_and_dtype(result);
  PyErr_Clear();
  forget(last);
  keep_key(last, key);
  last->was_repeated = true;
  last->shape_and_dtype = shape_and_dtype;
  last->result = (vfpy_elements){NULL, vf_numel(result), dtype};
  if (dtype != VF_BFLOAT16 && (is_scalar || shape_and_dtype))
    last->prepared = vf_prepare_call(overload->op, values[0].tensor, values + 1, result);
}

void vfpy_remember(const vfpy_overload *overload, PyObject *const *given, const vf_value *values,
                   vf_tensor *result) {
  vfpy_last_call *last = overload->last;
  call_key key;
  if (!last || !make_key(&key, overload, given)) return;
  if (!same_key(&key, &last->key)) {
    if (last->was_repeated) forget(last);
    keep_key(last, &key);
  } else if (!last->was_repeated && are_read_in_place(overload, given, values)) {
    prepare(overload, &key, values, result);
  }
}

/* ---- Repeating ---- */

PyObject *vfpy_repeat(const vfpy_overload *overload, PyObject *const *given,
                      vfpy_elements *elements) {
  vfpy_last_call *last = overload->last;
  call_key key;
  if (!last || !last->prepared || !make_key(&key, overload, given) || !same_key(&key, &last->key))
    return NULL;
  PyObject *result = last->shape_and_dtype ? vfpy_empty_array(last->shape_and_dtype) : NULL;
  if (last->shape_and_dtype && !result) {
    PyErr_Clear();
    return NULL;
  }
  char *data = result ? ((vfpy_array_head *)result)->data : (char *)&last->scalar;
  if (!vf_run_prepared(last->prepared, key.arrays, data)) {
    Py_XDECREF(result);
    return NULL;
  }
  *elements = (vfpy_elements){data, last->result.count, last->result.dtype};
  if (!result) result = vfpy_make_scalar(elements->dtype, data);
  if (!result) PyErr_Clear();
  return result;
}
