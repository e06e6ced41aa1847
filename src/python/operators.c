/* Python's operators, as calls of the pointwise ops. */
#include "python/call.h"
#include "python/dims.h"
#include "python/errors.h"
#include "python/from_python.h"
#include "python/match.h"
#include "python/tensor.h"

static bool is_operand(PyObject *object) {
  return vfpy_is_tensor(object) || vfpy_is_number(object) || vfpy_is_tensor_like(object);
}

/* Looks the op up at the first call, and keeps it in *overload. */
static PyObject *apply(vfpy_overload *overload, const char *name, vfpy_arguments arguments) {
  for (Py_ssize_t i = 0; i < arguments.positional; i++)
    if (!is_operand(arguments.items[i])) return Py_NewRef(Py_NotImplemented);
  if (!overload->op) {
    const vf_op *op;
    if (!vfpy_ok(vf_find_op(&op, NULL, name))) return NULL;
    vfpy_describe_overload(overload, op, false);
  }
  return vfpy_call(name, overload, 1, arguments);
}

/* ("out",): `a += b` is add(a, b, out=a). */
static PyObject *out_keyword;

#define UNARY(name)                                          \
  static PyObject *apply_##name(PyObject *a) {               \
    static vfpy_overload op;                                 \
    return apply(&op, #name, (vfpy_arguments){&a, 1, NULL}); \
  }

#define BINARY(name)                                                                     \
  static PyObject *apply_##name(PyObject *a, PyObject *b) {                              \
    static vfpy_overload op;                                                             \
    return apply(&op, #name, (vfpy_arguments){(PyObject *[]){a, b}, 2, NULL});           \
  }                                                                                      \
  static PyObject *assign_##name(PyObject *a, PyObject *b) {                             \
    static vfpy_overload op;                                                             \
    return apply(&op, #name, (vfpy_arguments){(PyObject *[]){a, b, a}, 2, out_keyword}); \
  }

/* ---- Arithmetic ---- */

UNARY(neg)
UNARY(abs)
BINARY(add)
BINARY(sub)
BINARY(mul)
BINARY(div)
BINARY(pow)

static PyObject *apply_power(PyObject *a, PyObject *b, PyObject *modulus) {
  return modulus == Py_None ? apply_pow(a, b) : Py_NewRef(Py_NotImplemented);
}

static PyObject *assign_power(PyObject *a, PyObject *b, PyObject *modulus) {
  return modulus == Py_None ? assign_pow(a, b) : Py_NewRef(Py_NotImplemented);
}

/* ---- & | ^ ~, which work on bools alone ---- */

typedef PyObject *binary_fn(PyObject *, PyObject *);

static bool holds_bools(PyObject *object) {
  return vfpy_is_tensor(object) ? vf_dtype_of(vfpy_handle(object)) == VF_BOOL
                                : PyBool_Check(object);
}

/* On integers these operators would be taken for bitwise ones, which the logical ops are not. */
static PyObject *refuse_numbers(const char *symbol) {
  return vfpy_raise(VF_ERR_DTYPE, "%s takes only bools: compare first, as in x != 0", symbol);
}

static bool is_own_operand(PyObject *object) {
  return vfpy_is_tensor(object) || vfpy_is_dim(object) || PyLong_Check(object);
}

/* An array is left to its own library, which has the bitwise forms too. */
static PyObject *on_bools(const char *symbol, binary_fn *operate, PyObject *a, PyObject *b) {
  if (!is_own_operand(a) || !is_own_operand(b)) return Py_NewRef(Py_NotImplemented);
  return holds_bools(a) && holds_bools(b) ? operate(a, b) : refuse_numbers(symbol);
}

#define LOGICAL(name, symbol)                                           \
  BINARY(name)                                                          \
  static PyObject *apply_##name##_to_bools(PyObject *a, PyObject *b) {  \
    return on_bools(symbol, apply_##name, a, b);                        \
  }                                                                     \
  static PyObject *assign_##name##_to_bools(PyObject *a, PyObject *b) { \
    return on_bools(symbol, assign_##name, a, b);                       \
  }

UNARY(logical_not)
LOGICAL(logical_and, "&")
LOGICAL(logical_or, "|")
LOGICAL(ne, "^")

static PyObject *invert(PyObject *a) {
  return holds_bools(a) ? apply_logical_not(a) : refuse_numbers("~");
}

/* ---- Comparing ---- */

static PyObject *compare(PyObject *a, PyObject *b, int relation) {
  static const char *const names[] = {[Py_LT] = "lt", [Py_LE] = "le", [Py_EQ] = "eq",
                                      [Py_NE] = "ne", [Py_GT] = "gt", [Py_GE] = "ge"};
  static vfpy_overload ops[VFPY_COUNT(names)];
  return apply(&ops[relation], names[relation], (vfpy_arguments){(PyObject *[]){a, b}, 2, NULL});
}

/* `==` gives a tensor, so a dict or a set can only go by identity. */
static Py_hash_t hash_identity(PyObject *self) { return (Py_hash_t)((uintptr_t)self >> 4); }

/* ---- The slots ---- */

static const PyType_Slot operators[] = {{Py_nb_negative, apply_neg},
                                        {Py_nb_absolute, apply_abs},
                                        {Py_nb_add, apply_add},
                                        {Py_nb_subtract, apply_sub},
                                        {Py_nb_multiply, apply_mul},
                                        {Py_nb_true_divide, apply_div},
                                        {Py_nb_power, apply_power},
                                        {Py_nb_invert, invert},
                                        {Py_nb_and, apply_logical_and_to_bools},
                                        {Py_nb_or, apply_logical_or_to_bools},
                                        {Py_nb_xor, apply_ne_to_bools},
                                        {Py_tp_richcompare, compare},
                                        {Py_tp_hash, hash_identity},
                                        {0, NULL}};

static const PyType_Slot assignments[] = {{Py_nb_inplace_add, assign_add},
                                          {Py_nb_inplace_subtract, assign_sub},
                                          {Py_nb_inplace_multiply, assign_mul},
                                          {Py_nb_inplace_true_divide, assign_div},
                                          {Py_nb_inplace_power, assign_power},
                                          {Py_nb_inplace_and, assign_logical_and_to_bools},
                                          {Py_nb_inplace_or, assign_logical_or_to_bools},
                                          {Py_nb_inplace_xor, assign_ne_to_bools},
                                          {0, NULL}};

static PyType_Slot *append_slots(PyType_Slot *end, const PyType_Slot *slots) {
  while (slots->slot) *end++ = *slots++;
  return end;
}

PyTypeObject *vfpy_make_operand_type(PyType_Spec spec, bool assignable) {
  if (!out_keyword) out_keyword = Py_BuildValue("(s)", "out");
  if (!out_keyword) return NULL;
  /* Slots are numbered from 1 and each occurs once, so this is room for all and the final 0. */
  PyType_Slot slots[Py_am_send + 1] = {{0, NULL}};
  PyType_Slot *end = append_slots(append_slots(slots, spec.slots), operators);
  if (assignable) append_slots(end, assignments);
  spec.slots = slots;
  return (PyTypeObject *)PyType_FromSpec(&spec);
}
