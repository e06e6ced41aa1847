/* Each module's ops and parameters as data, and calls through them: what bindings are built on. */
#ifndef VIEWFOLD_TABLE_H
#define VIEWFOLD_TABLE_H

#include <viewfold/tensor.h>

/* A description has at most 16 arguments. Its backward op takes a gradient for each result besides,
 * and so does the backward op of that. */
#define VF_MAX_PARAMS 32
#define VF_MAX_RESULTS 8

VF_BEGIN_DECLS

typedef struct vf_op vf_op;

/* Each type names the member of vf_value that carries it. An optional int, float or bool travels
 * in `scalar`. An absent dim is VF_FLATTEN, and an absent dim[] is VF_ALL_AXES. */
typedef enum vf_type {
  VF_TYPE_INT = 0,    /* integer */
  VF_TYPE_FLOAT = 1,  /* real */
  VF_TYPE_BOOL = 2,   /* boolean */
  VF_TYPE_STR = 3,    /* text */
  VF_TYPE_SCALAR = 4, /* scalar */
  VF_TYPE_DTYPE = 5,  /* dtype */
  VF_TYPE_TENSOR = 6, /* tensor */
  VF_TYPE_DIM = 7,    /* axis */
  VF_TYPE_INTS = 8,   /* ints */
  VF_TYPE_DIMS = 9,   /* axes */
  VF_TYPE_FLOATS = 10 /* floats */
} vf_type;

typedef union vf_value {
  int64_t integer;
  double real;
  bool boolean;
  const char *text;
  vf_scalar scalar;
  vf_dtype dtype;
  const vf_tensor *tensor;
  vf_axis axis;
  vf_ints ints;
  vf_axes axes;
  vf_floats floats;
} vf_value;

typedef enum vf_op_kind {
  VF_OP_LANE = 0,
  VF_OP_FOLD = 1,
  VF_OP_TENSOR = 2,
  VF_OP_POINTWISE = 3,
  VF_OP_VIEW = 4
} vf_op_kind;

/* Read the three structs below through the pointers that you are given, and make none yourself:
 * later releases may add members at their ends. */

typedef struct vf_param_info {
  const char *name;
  vf_type type;
  bool optional;
  const char *default_text; /* as a description spells it; NULL if the argument is required */
  vf_value default_value;
  const char *const *choices; /* of a str, ending in NULL; NULL if any text will do */
  vf_dtype dtype;             /* that a tensor is converted to; VF_AUTO for the op's own */
} vf_param_info;

typedef struct vf_op_info {
  const char *name; /* "sum", or with an overload "squeeze.dim" */
  const char *doc;
  vf_op_kind kind;
  const char *self_name;
  vf_dtype self_dtype; /* that self is converted to; VF_AUTO for the op's own */
  int param_count;     /* arguments after self */
  int result_count;
  const char *result_names[VF_MAX_RESULTS];
  bool inplace; /* has an in-place form */
  bool list;    /* a view that returns a list */
} vf_op_info;

typedef struct vf_module {
  const char *name;
  const char *symbol; /* the C name of this struct */
  int op_count;
  const vf_op *const *ops;
  const char *prefix; /* of its C names, without the underscore */
} vf_module;

VF_API const vf_op_info *vf_op_describe(const vf_op *op);

/* NULL past the last parameter. */
VF_API const vf_param_info *vf_op_param(const vf_op *op, int index);

/* The library's own modules, and all those in the process, in the order they were loaded.
 * Both give NULL past the last. */
VF_API const vf_module *vf_stock_module(int index);
VF_API const vf_module *vf_loaded_module(int index);

/* Looks in `module`, or among the stock ops if that is NULL. */
VF_API vf_status vf_find_op(const vf_op **result, const vf_module *module, const char *name);

/* The backward op of the op `name`, which is looked for in the same way. VF_ERR_UNSUPPORTED if it
 * has none, or only one that takes several gradients. `name` may itself be that of a backward op
 * which was found through `module`. */
VF_API vf_status vf_find_backward(const vf_op **result, const vf_module *module, const char *name);

/* The same for the backward op that takes the gradients of the most results: NAME_backward_all if
 * there is one, and otherwise NAME_backward. Bit i of `taken` is set if it takes that of result i.
 * Those gradients are its first arguments after self, in order. */
VF_API vf_status vf_find_backward_all(const vf_op **result, unsigned *taken,
                                      const vf_module *module, const char *name);

/* `args` holds one value per parameter, and `results` and `out` one tensor per result. In the `out`
 * of a backward op, NULL stands for a gradient that is not wanted. */
VF_API vf_status vf_op_call(const vf_op *op, vf_tensor **results, const vf_tensor *self,
                            const vf_value *args);
VF_API vf_status vf_op_call_out(const vf_op *op, vf_tensor *const *out, const vf_tensor *self,
                                const vf_value *args);
VF_API vf_status vf_op_call_inplace(const vf_op *op, vf_tensor *self, const vf_value *args);
VF_API vf_status vf_op_call_list(const vf_op *op, vf_tensor_list *results, const vf_tensor *self,
                                 const vf_value *args);

VF_END_DECLS

#endif
