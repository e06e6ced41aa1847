/* A plan is all that can be decided about a call without its data: axes, shapes, dtypes and the
 * kernel. Every refusal of an argument happens while it is made, and so is the same on every back
 * end. Generated code makes it, with a step from this file for each thing that the description
 * says, and takes the steps in the order in which they stand here. */
#ifndef VIEWFOLD_DETAIL_PLAN_H
#define VIEWFOLD_DETAIL_PLAN_H

#include <viewfold/detail/axes.h>
#include <viewfold/kernel.h>
#include <viewfold/table.h>

/* Parameters of type dim[] in one description. */
#define VF_MAX_AXIS_LISTS 4

VF_BEGIN_DECLS

/* What a kernel may ask of its caller. Each thread of a call has one of its own. */
struct vf_call {
  const char *name;
  struct vf_scratch_block *scratch; /* the newest block, which is also the largest */
  size_t scratch_used;
  bool declined;        /* see vf_decline */
  vf_tensor **provided; /* see vf_provide; NULL in a kernel that may not call it */
  int64_t *carried;     /* see vf_carried */
};

/* The facts that a formula may read after its arguments: the epsilon of the kernel's dtype, and the
 * ends of the result's. */
enum { VF_EPSILON = VF_MAX_PARAMS, VF_LOWEST, VF_HIGHEST, VF_MAX_ARGUMENTS };

/* The arguments as kernels get them: a dim is in `integer` (in `scalar` if it is optional), a dim[]
 * in `ints`, and a choice is its index in `integer`. Tensors are the plan's operands instead. */
typedef struct vf_arguments {
  vf_value values[VF_MAX_ARGUMENTS];
  vf_shape lists[VF_MAX_AXIS_LISTS]; /* the items of each dim[] */
} vf_arguments;

/* How a tensor's shape relates to that of the input. The input is what the operands with the role
 * VF_PER_ELEMENT broadcast to. With brackets it is what their leading axes broadcast to, with
 * `dim` among those if the op has one. */
typedef enum vf_role {
  VF_PER_ELEMENT, /* an operand broadcasts to the input, and a result has its shape */
  VF_PER_LANE,    /* one value for each lane */
  VF_OWN_LENGTH,  /* a lane for each lane of the input, but of any length */
  VF_LIKE_RESULT, /* an operand in the shape of a result per element, as a gradient is */
  VF_ANY_SHAPE,   /* any shape, which a tensor kernel sees to */
  VF_BRACKETED    /* leading axes, and then those of its brackets */
} vf_role;

typedef struct vf_operand {
  const char *name;
  const vf_tensor *tensor; /* NULL if it is absent */
  vf_role role;
  bool typed;       /* its description fixes its dtype */
  vf_dtype dtype;   /* its own if it is typed, and otherwise the input's */
  vf_dtype via;     /* what it is converted to, before it is converted for the kernel */
  vf_scalar number; /* what the kernel reads in the tensor's place, unless this is VF_NONE */
} vf_operand;

/* A vf_geometry without strides. It is half the size, which counts since plans are on the stack. */
typedef struct vf_result_shape {
  int rank;
  int16_t origin[VF_MAX_RANK]; /* the input axis that each axis came from, or VF_NEW_AXIS */
  int64_t sizes[VF_MAX_RANK];
} vf_result_shape;

typedef struct vf_result {
  vf_role role;
  vf_dtype dtype;
  vf_dtype written;           /* what a lane or tensor kernel writes */
  const vf_operand *shape_of; /* a gradient has the role and the shape of its operand */
  double reach;               /* the largest magnitude of a position or a count; otherwise 0 */
  bool may_be_negative;       /* of such a result */
  bool is_skipped;            /* a gradient that the caller does not want, and no kernel stores */
  vf_result_shape shape;
} vf_result;

typedef struct vf_plan {
  const vf_op *op;
  bool inplace;
  int operand_count, result_count;
  uint64_t axes; /* bit i is set if axis i of the input belongs to the lanes */
  bool flatten, keepdim;
  bool resized;          /* the op chooses `length` */
  int64_t n;             /* the elements of one lane */
  int64_t length;        /* those of a lane of a result per element */
  vf_dtype dtype;        /* of the input, after promotion or as the caller asked */
  vf_dtype result_dtype; /* of a result that has none of its own */
  unsigned rules;        /* of dtypes */
  bool compares_keys;    /* the kernel gets its operands as vf_order_key makes them */
  uint64_t largest;      /* of n and the int parameters that vf_plan_exact has seen, or 1 */
  const struct vf_kernel *kernel;
  vf_operand operands[1 + VF_MAX_PARAMS]; /* self, and then the tensor arguments */
  vf_shape input;
  vf_lengths lengths; /* if the op has named axes */
  vf_arguments args;
  vf_result results[VF_MAX_RESULTS]; /* last, so that a copy can leave out the unused ones */
} vf_plan;

/* ---- Operands ---- */

/* `dtype` is VF_AUTO for a tensor that is promoted with the others. */
VF_API vf_status vf_plan_operand(vf_plan *plan, const char *name, const vf_tensor *tensor,
                                 vf_role role, vf_dtype dtype);

/* If `tensor` is NULL it acts as the number `absent`, which may be VF_NONE. */
VF_API vf_status vf_plan_optional(vf_plan *plan, const char *name, const vf_tensor *tensor,
                                  vf_role role, vf_dtype dtype, vf_scalar absent);

/* ---- Arguments ----
 * `name` is for messages, and a bound may be VF_NONE. Those with a `value` store the argument there
 * as the kernel gets it. */

/* The op's own `dim`, which decides its lanes. */
VF_API vf_status vf_plan_single_dim(vf_plan *plan, vf_value *value, vf_axis dim);
VF_API vf_status vf_plan_dims(vf_plan *plan, vf_value *value, vf_shape *list, vf_axes dim);

VF_API vf_status vf_take_dim(vf_value *value, const char *name, vf_axis dim, int rank);
VF_API vf_status vf_take_optional_dim(vf_value *value, const char *name, vf_axis dim, int rank);
VF_API vf_status vf_take_dims(vf_value *value, vf_shape *list, const char *name, vf_axes dims,
                              int rank, bool allow_repeats);

/* A `scalar`, or an optional int, float or bool, which gets the kind that `type` says. */
VF_API vf_status vf_take_scalar(vf_value *value, const char *name, vf_scalar given, vf_type type);

/* `choices` ends in NULL. An absent choice is -1. */
VF_API vf_status vf_take_choice(vf_value *value, const char *name, const char *given,
                                const char *const *choices);

VF_API vf_status vf_check_given(const char *name, bool given);
VF_API vf_status vf_check_dtype_argument(vf_dtype dtype);
VF_API vf_status vf_check_range(const char *name, vf_scalar value, vf_scalar min, vf_scalar max);
VF_API vf_status vf_check_ints(const char *name, vf_ints list, vf_scalar min, vf_scalar max);
VF_API vf_status vf_check_floats(const char *name, vf_floats list, vf_scalar min, vf_scalar max);

/* ---- Named axes ---- */

/* The op's own `dim`, if it has brackets. */
VF_API vf_status vf_plan_entry_dim(vf_plan *plan, vf_value *value, vf_axis dim);

/* Starts on the lengths. With brackets, it broadcasts the operands' leading axes. */
VF_API vf_status vf_plan_axes(vf_plan *plan);

/* Checks the size of an operand's entry, and finds the one length in it that may be unknown. */
VF_API vf_status vf_plan_entry(vf_plan *plan, int operand, int entry);

VF_API vf_status vf_plan_refuse_empty_axis(const vf_plan *plan, int axis);

/* ---- Lanes ---- */

VF_API vf_status vf_plan_refuse_empty(const vf_plan *plan);

/* `spelling` is an expression from the description, such as "size / 2", and `limit` its value. */
VF_API vf_status vf_check_at_most(const char *name, int64_t value, int64_t limit,
                                  const char *spelling);

/* Sets the length of the results along the axis from such an expression, but not below 0. */
VF_API vf_status vf_plan_length(vf_plan *plan, int64_t length, const char *spelling);

/* The arithmetic of both. An overflow or a division by zero gives VF_NO_INTEGER, which spreads. */
#define VF_NO_INTEGER INT64_MIN
VF_API int64_t vf_integer_plus(int64_t a, int64_t b);
VF_API int64_t vf_integer_minus(int64_t a, int64_t b);
VF_API int64_t vf_integer_times(int64_t a, int64_t b);
VF_API int64_t vf_integer_over(int64_t a, int64_t b); /* rounds down */
VF_API int64_t vf_integer_modulo(int64_t a, int64_t b);

/* ---- Dtypes ---- */

enum {
  VF_WIDEN_INTEGERS = 1, /* integer results are int64, or uint64 from uint64 */
  VF_REFUSE_BOOL = 2,
  VF_COMPARES = 4,     /* integers that promote to float64 must still be told apart */
  VF_ONLY_COMPARES = 8 /* the same, in an op that only compares its two operands */
};

/* Promotes the operands and chooses the kernel. `requested` is the caller's dtype, or VF_AUTO. */
VF_API vf_status vf_plan_dtypes(vf_plan *plan, vf_dtype requested, unsigned rules);

/* Moves on to a wider kernel, if this one's integers would not be exact with such a value. */
VF_API vf_status vf_plan_exact(vf_plan *plan, const char *name, int64_t value);

/* ---- Results ---- */

/* Says whether the results per lane keep the axes, with size 1. */
static inline void vf_plan_keepdim(vf_plan *plan, bool keepdim) { plan->keepdim = keepdim; }

/* `dtype` is VF_AUTO for the op's own. */
VF_API void vf_plan_result(vf_plan *plan, vf_role role, vf_dtype dtype);

/* The same for a result with brackets. */
VF_API vf_status vf_plan_bracketed_result(vf_plan *plan, vf_dtype dtype);

/* The last result is a position or a count, of a magnitude up to factor * plan->largest ^ degree.
 * If its dtype might not hold that, it is checked before it is stored. */
VF_API void vf_plan_reach(vf_plan *plan, double factor, int degree, bool may_be_negative);

/* A result in the shape and dtype of an operand. */
VF_API void vf_plan_gradient(vf_plan *plan, int operand);

/* Lets a tensor kernel's shape function check the arguments and change the results' shape. */
typedef vf_status vf_shape_fn(vf_call *call, vf_geometry *g, const vf_tensor *const *inputs,
                              const vf_value *args);
VF_API vf_status vf_plan_shape(vf_plan *plan, vf_shape_fn *shape);

/* Checks an operand that is not per element against the lanes. */
VF_API vf_status vf_plan_check_shape(const vf_plan *plan, int operand);

VF_END_DECLS

#endif
