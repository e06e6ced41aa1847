/* The quick way through a function of viewfold/_numpy/. Such a function is written in Python, whose
 * overhead is several times the cost of a small reduction. But for the usual arguments a stock op
 * has NumPy's answer as it is, and those calls go straight to the op.
 *
 * The function in Python is the definition. It gets every other call, and also those that the op
 * refuses, so that the errors are the same either way. */
#include "python/call.h"
#include "python/errors.h"
#include "python/match.h"
#include "python/numpy.h"
#include "python/repeat.h"
#include "python/scope.h"

#define MAX_PARAMETERS 12
#define MAX_TYPES 3

/* A parameter of the function in Python. */
typedef struct parameter {
  PyObject *name;     /* interned, as a call's keywords nearly always are; None if it has none */
  PyObject *fallback; /* its default */
  int place;          /* in the op; -1 if the op has no such parameter */
  PyObject *types[MAX_TYPES]; /* that the op reads as NumPy does; NULL after the last */
} parameter;

struct vfpy_shortcut {
  PyObject *function;
  PyObject *review;      /* checks a result in which `is_doubtful` finds something; or None */
  int doubts_zero;       /* otherwise it is NaN and the infinities that are doubtful */
  int any_shapes;        /* the op lines up arrays of different shapes as NumPy does */
  unsigned dtypes;       /* a bit for each that the op treats as NumPy does */
  int count, positional; /* of all parameters, and of those that may be given by position */
  parameter parameters[MAX_PARAMETERS];
  PyObject *presets[VFPY_MAX_PLACES]; /* NULL where the op's own default holds */
};

/* ---- Defining ---- */

static bool read_dtypes(vfpy_shortcut *s, PyObject *names) {
  for (Py_ssize_t i = 0; i < PyTuple_Size(names); i++) {
    const char *name;
    vf_dtype dtype;
    if (!PyArg_Parse(PyTuple_GetItem(names, i), "s", &name)) return false;
    if (!vfpy_ok(vf_parse_dtype(&dtype, name))) return false;
    s->dtypes |= 1U << dtype;
  }
  return true;
}

static bool read_parameters(vfpy_shortcut *s, PyObject *records) {
  s->count = (int)PyTuple_Size(records);
  if (s->count > MAX_PARAMETERS)
    return vfpy_raise(VF_ERR_ARGUMENT, "a shortcut has at most %d parameters", MAX_PARAMETERS);
  for (int i = 0; i < s->count; i++) {
    parameter *p = &s->parameters[i];
    PyObject *types;
    if (!PyArg_ParseTuple(PyTuple_GetItem(records, i), "OOiO!", &p->name, &p->fallback, &p->place,
                          &PyTuple_Type, &types) ||
        !PyArg_UnpackTuple(types, "types", 0, MAX_TYPES, &p->types[0], &p->types[1], &p->types[2]))
      return false;
  }
  return true;
}

static bool read_presets(vfpy_shortcut *s, PyObject *by_place) {
  PyObject *place, *value;
  for (Py_ssize_t next = 0; PyDict_Next(by_place, &next, &place, &value);)
    s->presets[PyLong_AsLong(place)] = value;
  return !PyErr_Occurred();
}

vfpy_shortcut *vfpy_make_shortcut(PyObject *definition) {
  PyObject *dtypes, *parameters, *presets;
  vfpy_shortcut *s = PyMem_Calloc(1, sizeof *s);
  if (!s) return (vfpy_shortcut *)PyErr_NoMemory();
  if (PyArg_ParseTuple(definition, "OO!iO!O!Opp", &s->function, &PyTuple_Type, &parameters,
                       &s->positional, &PyDict_Type, &presets, &PyTuple_Type, &dtypes, &s->review,
                       &s->doubts_zero, &s->any_shapes) &&
      read_parameters(s, parameters) && read_presets(s, presets) && read_dtypes(s, dtypes))
    return s;
  PyMem_Free(s);
  return NULL;
}

/* ---- Telling a usual call ---- */

static bool takes_type_of(const parameter *p, PyObject *value) {
  for (int i = 0; i < MAX_TYPES; i++)
    if (p->types[i] == (PyObject *)Py_TYPE(value)) return true;
  return false;
}

static bool place_argument(const parameter *p, PyObject *value, PyObject **given) {
  if (value == p->fallback) return true;
  if (!takes_type_of(p, value)) return false;
  given[p->place] = value;
  return true;
}

/* Only a parameter that has no positional argument yet is looked for. */
static const parameter *find_keyword(const vfpy_shortcut *s, PyObject *keyword, Py_ssize_t first) {
  for (Py_ssize_t i = first; i < s->count; i++)
    if (s->parameters[i].name == keyword) return &s->parameters[i];
  return NULL;
}

static bool place_arguments(const vfpy_shortcut *s, vfpy_arguments arguments, PyObject **given) {
  if (arguments.positional > s->positional) return false;
  for (Py_ssize_t i = 0; i < arguments.positional; i++)
    if (!place_argument(&s->parameters[i], arguments.items[i], given)) return false;
  for (Py_ssize_t i = 0; arguments.keywords && i < Py_SIZE(arguments.keywords); i++) {
    const parameter *p =
        find_keyword(s, PyTuple_GetItem(arguments.keywords, i), arguments.positional);
    if (!p || !place_argument(p, arguments.items[arguments.positional + i], given)) return false;
  }
  return true;
}

/* NumPy's functions each have their own rules for an array without axes or without elements. */
static bool has_axes_and_elements(const vfpy_array_head *array) {
  for (int i = 0; i < array->rank; i++)
    if (array->sizes[i] == 0) return false;
  return array->rank > 0;
}

static bool same_shape(const vfpy_array_head *a, const vfpy_array_head *b) {
  return a->rank == b->rank && memcmp(a->sizes, b->sizes, (size_t)a->rank * sizeof *a->sizes) == 0;
}

/* Whether nothing that is required is missing, and the arrays need no promotion. An operand with a
 * dtype of its own, such as a condition, takes no part in that. Pointwise ops always broadcast as
 * NumPy's do. */
static bool are_usual(const vfpy_shortcut *s, const vfpy_overload *overload,
                      PyObject *const *given) {
  const vf_op_info *info = overload->info;
  const vfpy_array_head *first = NULL;
  for (int place = 0; place <= 1 + info->param_count; place++) {
    if (!given[place] && overload->required >> place & 1) return false;
    if (!given[place] || !Py_IS_TYPE(given[place], vfpy_array_type)) continue;
    if (place == 0 && info->self_dtype != VF_AUTO) continue;
    const vfpy_array_head *array = (vfpy_array_head *)given[place];
    if (first && array->dtype != first->dtype) return false;
    if (first && info->kind != VF_OP_POINTWISE && !s->any_shapes && !same_shape(array, first))
      return false;
    if (!first && !(overload->tensors >> place & 1)) return false;
    if (!first) first = array;
  }
  return first && s->dtypes >> vfpy_usual_dtype(first) & 1 && has_axes_and_elements(first);
}

/* ---- Calling ---- */

/* Whether NumPy may warn, or raise an error, where the op gave this result. */
static bool is_doubtful(const vfpy_shortcut *s, vfpy_elements result) {
  const void *data = result.data;
  const int64_t count = result.count;
  const vf_dtype dtype = result.dtype;
  bool found = false;
  if (s->review == Py_None) return false;
  if (dtype == VF_FLOAT64)
    for (int64_t i = 0; i < count; i++) found |= !isfinite(((const double *)data)[i]);
  else if (dtype == VF_FLOAT32)
    for (int64_t i = 0; i < count; i++) found |= !isfinite(((const float *)data)[i]);
  else if (s->doubts_zero)
    for (int64_t i = 0; i < count; i++) found |= ((const int64_t *)data)[i] == 0;
  return found;
}

/* Calls `function` with the caller's own arguments. The stable ABI of 3.11 has no vectorcall. */
static PyObject *pass_on(PyObject *function, vfpy_arguments arguments) {
  vfpy_scope scope;
  vfpy_open(&scope, NULL);
  PyObject *positional = vfpy_pack(&scope, arguments.items, arguments.positional);
  PyObject *named = positional ? vfpy_hold(&scope, PyDict_New()) : NULL;
  for (Py_ssize_t i = 0; named && arguments.keywords && i < Py_SIZE(arguments.keywords); i++)
    if (PyDict_SetItem(named, PyTuple_GetItem(arguments.keywords, i),
                       arguments.items[arguments.positional + i]) < 0)
      named = NULL;
  return vfpy_close(&scope, named ? PyObject_Call(function, positional, named) : NULL);
}

/* Calls review(result, NAME=VALUE, ...) with the parameters that the op has. Takes over `result`.
 */
static PyObject *review(const vfpy_shortcut *s, PyObject *result, PyObject *const *given) {
  vfpy_scope scope;
  vfpy_open(&scope, NULL);
  PyObject *positional = vfpy_hold(&scope, result) ? vfpy_pack(&scope, &result, 1) : NULL;
  PyObject *named = positional ? vfpy_hold(&scope, PyDict_New()) : NULL;
  for (const parameter *p = s->parameters; named && p < s->parameters + s->count; p++)
    if (p->place >= 0 &&
        PyDict_SetItem(named, p->name, given[p->place] ? given[p->place] : p->fallback) < 0)
      named = NULL;
  return vfpy_close(&scope, named ? PyObject_Call(s->review, positional, named) : NULL);
}

PyObject *vfpy_call_shortcut(const vfpy_shortcut *s, const vfpy_overload *overload,
                             vfpy_arguments arguments) {
  PyObject *given[VFPY_MAX_PLACES];
  vf_tensor *made[VF_MAX_RESULTS] = {NULL};
  memcpy(given, s->presets, (size_t)(1 + overload->info->param_count + 1) * sizeof(PyObject *));
  if (!place_arguments(s, arguments, given)) return pass_on(s->function, arguments);
  vfpy_elements elements;
  PyObject *result = vfpy_repeat(overload, given, &elements);
  if (result) return is_doubtful(s, elements) ? review(s, result, given) : result;
  if (!are_usual(s, overload, given)) return pass_on(s->function, arguments);
  if (!vfpy_call_matched(overload, given, made)) {
    if (!PyErr_ExceptionMatches(vfpy_error_class(VF_OK))) return NULL;
    PyErr_Clear();
    return pass_on(s->function, arguments);
  }
  PyObject *out = given[1 + overload->info->param_count];
  if (out) return Py_NewRef(out);
  /* Of values and indices, NumPy gives only the values. */
  for (int i = 1; i < overload->info->result_count; i++) vf_release(made[i]);
  elements = (vfpy_elements){vf_data(made[0]), vf_numel(made[0]), vf_dtype_of(made[0])};
  const bool doubtful = is_doubtful(s, elements);
  result = overload->dialect->wrap(made[0]);
  return doubtful ? review(s, result, given) : result;
}
