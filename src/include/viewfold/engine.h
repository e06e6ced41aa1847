/* The interface between generated code and the runtime. It is not for handwritten code, and may
 * change in any release that changes VF_ENGINE_VERSION. Its functions all start with vf_engine_. */
#ifndef VIEWFOLD_ENGINE_H
#define VIEWFOLD_ENGINE_H

#include <viewfold/detail/isa.h>
#include <viewfold/kernel.h>
#include <viewfold/table.h>

#define VF_ENGINE_VERSION 1

/* Tensors that one fold or pointwise op reads, self included. */
#define VF_MAX_OPERANDS 4

/* Parameters of type dim[] in one description. */
#define VF_MAX_AXIS_LISTS 4

VF_BEGIN_DECLS

/* ---- Parameters ---- */

typedef enum vf_role {
  VF_ROLE_PLAIN,
  VF_ROLE_AXES,    /* the op's own `dim` */
  VF_ROLE_KEEPDIM, /* the op's own `keepdim` */
  VF_ROLE_DTYPE    /* the dtype to compute in and to return */
} vf_role;

typedef struct vf_param {
  vf_param_info info;
  vf_role role;
  vf_scalar min, max; /* inclusive; VF_SCALAR_NONE for no bound */
  bool max_is_size;   /* at most the length of the op's axis */
  int added_axes;     /* a dim counts in a tensor with this many more axes than self */
  bool repeats;       /* a dim[] may name an axis twice */
} vf_param;

/* ---- Kernels ----
 * All `args` here are resolved: a dim is in `integer` (in `scalar` if it is optional), a dim[] in
 * `ints`, and a choice is its index in `integer`. */

typedef vf_status vf_lane_fn(vf_call *call, void *const *results, const void *x, int64_t n,
                             const vf_value *args);
typedef vf_status vf_tensor_fn(vf_call *call, vf_tensor *const *results, const vf_tensor *self,
                               const vf_value *args);
typedef vf_status vf_shape_fn(vf_call *call, vf_geometry *g, const vf_tensor *self,
                              const vf_value *args);

/* A rectangle of elements in the kernel's dtypes: `rows` runs of `columns` adjacent elements.
 * Along the axis, a row is a lane. Across it, a column is a lane. */
typedef struct vf_block {
  const void *operands[VF_MAX_OPERANDS];
  void *results[VF_MAX_RESULTS];
  int64_t operand_pitch[VF_MAX_OPERANDS], result_pitch[VF_MAX_RESULTS]; /* from row to row */
  int64_t rows, columns;
  int64_t index, index_step; /* the first element's position in its lane, and the next one's lead */
  int64_t seen;              /* elements that each state has absorbed; 0 starts afresh */
  int64_t n;                 /* the length of a whole lane */
  const vf_value *args;
} vf_block;

typedef void vf_block_fn(void *states, const vf_block *block);

/* A fold's or pointwise op's loops for one dtype and instruction set. A state is a struct of
 * vectors, and so serves `width` lanes, or `width` interleaved parts of one. */
typedef struct vf_loops {
  int width;
  int state_bytes;
  vf_dtype integers; /* the dtype of a result that the kernel gives as a vf_ivec */
  bool scans_along;  /* a scan whose `finish_along` is about as quick as its `finish` */
  bool regroups;     /* a scan whose `finish_along` takes a vector of elements at a time */
  /* Row r into state r. There are at least `width` columns. */
  vf_block_fn *along;
  /* Each `width` columns into a state. There are at least that many, and the last state takes the
   * last ones, even if the state before it has some of them. */
  vf_block_fn *across;
  /* Turns the states that `along` left into those that `across` would have, in place. */
  vf_block_fn *collapse;
  void (*merge)(void *states, const void *others, int64_t count, const vf_block *block);
  /* A result per column, or per element when the op keeps its input's shape. */
  vf_block_fn *finish;
  /* A result per element, where a row is a lane. A scan has a state per row, and any other fold
   * has them as `collapse` left them. */
  vf_block_fn *finish_along;
} vf_loops;

typedef struct vf_kernel {
  vf_dtype dtype;
  vf_lane_fn *lane;
  const vf_loops *loops[VF_ISA_COUNT];
} vf_kernel;

/* ---- Views ---- */

typedef struct vf_text vf_text;

typedef struct vf_view_spec {
  vf_status (*geometry)(vf_call *call, vf_geometry *g, int64_t piece, const vf_value *args);
  vf_status (*count)(vf_call *call, int64_t *count, const vf_geometry *g, const vf_value *args);
  bool relative_to_storage;
  bool may_copy;
  /* The closure. A view without parameters has none of these, and `free` is for those that own
   * memory. `capture` gets zeroed memory, which `free` accepts even if the capture failed. */
  size_t closure_bytes;
  vf_status (*capture)(void *closure, const vf_value *args);
  void (*replay)(const void *closure, vf_value *args);
  void (*print)(const void *closure, vf_text *text);
  void (*free)(void *closure);
} vf_view_spec;

VF_API vf_status vf_engine_capture_ints(vf_ints *copy, vf_ints list);
VF_API vf_status vf_engine_capture_axes(vf_axes *copy, vf_axes list);
VF_API vf_status vf_engine_capture_text(const char **copy, const char *text);
VF_API void vf_engine_free_captured(const void *memory);
VF_API void vf_engine_print_argument(vf_text *text, const char *label, vf_type type,
                                     vf_value value);

/* ---- Back ends ---- */

struct vf_buffer;
typedef void (*vf_native_fn)(void);

/* Calls a back end's typed kernel. For a view, results[0] is the view and `self` its base, in the
 * forward and in the inverse. A tensor argument arrives in `buffers`, at its parameter's index. */
typedef vf_status vf_native_caller(vf_native_fn kernel, vf_call *call, void *context,
                                   const struct vf_buffer *results, const struct vf_buffer *self,
                                   const struct vf_buffer *const *buffers, int64_t piece,
                                   const vf_value *args);

VF_API vf_status vf_engine_set_native(vf_backend *backend, const vf_op *op, vf_native_fn forward,
                                      vf_native_fn inverse);

/* ---- Ops and modules ---- */

typedef enum vf_integer_rule {
  VF_INTEGERS_KEEP,
  VF_INTEGERS_WIDEN /* results are int64, or uint64 from uint64 */
} vf_integer_rule;

typedef enum vf_length_rule {
  VF_LENGTH_SAME,
  VF_LENGTH_PARAM,
  VF_LENGTH_SIZE_MINUS_PARAM,
  VF_LENGTH_SIZE_PLUS_PARAM
} vf_length_rule;

struct vf_op {
  vf_op_info info;
  const vf_param *params;
  vf_dtype result_dtypes[VF_MAX_RESULTS]; /* VF_AUTO follows the input */
  bool reduce, scan, indexed, refuse_empty, refuse_bool;
  vf_integer_rule integers;
  vf_length_rule length;
  int length_param;
  int kernel_count;
  const vf_kernel *kernels;
  const vf_loops *extended; /* a fold in long double, for when float64 runs out of range */
  vf_tensor_fn *tensor;
  vf_shape_fn *shape;
  vf_view_spec view;
  vf_native_caller *call_native;
};

/* vf_op_call, for a wrapper that has a pointer per result. */
VF_API vf_status vf_engine_call(const vf_op *op, vf_tensor **const *results, const vf_tensor *self,
                                const vf_value *args);

typedef struct vf_registration {
  const vf_module *module;
  struct vf_registration *next;
} vf_registration;

/* The name carries VF_ENGINE_VERSION, so a module built for another engine fails to load. */
VF_API void vf_engine_1_register(vf_registration *registration);
VF_API void vf_engine_unregister(vf_registration *registration);

#ifdef __GNUC__
#define VF_REGISTER_MODULE(module)                                                                \
  static vf_registration registration = {&(module), NULL};                                        \
  __attribute__((constructor)) static void on_load(void) { vf_engine_1_register(&registration); } \
  __attribute__((destructor)) static void on_unload(void) { vf_engine_unregister(&registration); }
#else
#define VF_REGISTER_MODULE(module)
#endif

VF_END_DECLS

#endif
