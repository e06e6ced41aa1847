/* The interface between generated code and the runtime. It is not for handwritten code, and may
 * change in any release that changes VF_ENGINE_VERSION. */
#ifndef VIEWFOLD_ENGINE_H
#define VIEWFOLD_ENGINE_H

#include <viewfold/detail/device_code.h>
#include <viewfold/detail/isa.h>
#include <viewfold/detail/loops.h>
#include <viewfold/detail/plan.h>

#define VF_ENGINE_VERSION 3

VF_BEGIN_DECLS

/* ---- Wrappers of ops ---- */

/* Where a call's results go. Each list has an item per result. */
typedef struct vf_targets {
  vf_tensor **const *fresh; /* the places for new tensors, or else */
  vf_tensor *const *out;    /* the tensors to write into */
  bool inplace;             /* out[0] is self */
} vf_targets;

#define VF_NEW(...) (&(vf_targets){.fresh = (vf_tensor * *const[]){__VA_ARGS__}})
#define VF_INTO(...) (&(vf_targets){.out = (vf_tensor *const[]){__VA_ARGS__}})
#define VF_IN_PLACE(self) (&(vf_targets){.out = &(self), .inplace = true})

#define VF_TENSORS(...)                    \
  (const vf_tensor *const[]){__VA_ARGS__}, \
      (int)(sizeof((const vf_tensor *const[]){__VA_ARGS__}) / sizeof(vf_tensor *))

/* A plan is larger than the page that guards the end of a stack, and a wrapper is compiled with its
 * user's flags. Touching the plan from the top down keeps it from stepping over that page. */
VF_ALWAYS_INLINE void vf_touch_stack(void *frame, size_t bytes) {
  for (; bytes > 2048; bytes -= 2048) ((volatile char *)frame)[bytes - 2048] = 0;
}

/* Starts the plan of a plain call: one whose tensors are on the host and have no names or dims.
 * For any other call it gives false. */
VF_API bool vf_plan_start(vf_plan *plan, const vf_op *op, const vf_targets *targets,
                          const vf_tensor *const *inputs, int input_count);

/* Makes the results and runs the kernel, unless `planned` is a failure. */
VF_API vf_status vf_plan_run(vf_plan *plan, const vf_targets *targets, vf_status planned);

/* Any other call goes by the op's table. That resolves names and dims, or finds the back end, and
 * arrives at the same plan. */
VF_API vf_status vf_engine_call(const vf_op *op, const vf_targets *targets, const vf_tensor *self,
                                const vf_value *args);

/* ---- Wrappers of views ---- */

typedef struct vf_view_plan {
  vf_call call;
  const vf_op *op;
  vf_geometry *g; /* the input's, which the kernel turns into the view's */
  int64_t pieces; /* of a view that returns a list */
  vf_arguments args;
  vf_lengths lengths; /* of a view with a formula */
  bool keeps_apart;   /* such a view is to leave out its joins */
  vf_geometry room;   /* for `g`, where the caller has none of its own */
} vf_view_plan;

/* As vf_plan_start and vf_plan_run. A view that must be recorded is no plain call. */
VF_API bool vf_view_start(vf_view_plan *plan, const vf_op *op, vf_tensor **result,
                          const vf_tensor *self);
VF_API vf_status vf_view_finish(vf_view_plan *plan, vf_tensor **result, const vf_tensor *self,
                                vf_status planned);

/* The steps of a view with a formula. The first two are as vf_plan_axes and vf_plan_entry. The last
 * makes the geometry, from the positions of the formula's subscript. */
VF_API vf_status vf_view_axes(vf_view_plan *plan);
VF_API vf_status vf_view_entry(vf_view_plan *plan, int entry);
VF_API vf_status vf_view_at(vf_view_plan *plan, const vf_linear_position *positions, int count);

/* One piece of a list. */
VF_API vf_status vf_engine_piece(vf_tensor **result, const vf_op *op, const vf_tensor *self,
                                 const vf_value *args, int64_t piece);

/* A closure owns copies of its lists and its text. */
VF_API vf_status vf_engine_capture_ints(vf_ints *copy, vf_ints list);
VF_API vf_status vf_engine_capture_floats(vf_floats *copy, vf_floats list);
VF_API vf_status vf_engine_capture_axes(vf_axes *copy, vf_axes list);
VF_API vf_status vf_engine_capture_text(const char **copy, const char *text);
VF_API void vf_engine_free_captured(const void *memory);

typedef struct vf_view_spec {
  /* Checks the arguments. It then runs the kernel or, for a list, counts the pieces. */
  vf_status (*plan)(vf_view_plan *plan, const vf_value *args);
  vf_status (*piece)(vf_call *call, vf_geometry *g, int64_t piece, const vf_value *args);
  bool geometry; /* without one, only a back end can provide the view */
  bool relative_to_storage;
  bool may_copy;
  /* The closure. A view without parameters has only `replay`, and `free` is for those that own
   * memory. `capture` gets zeroed memory, which `free` accepts even if the capture failed. */
  size_t closure_bytes;
  vf_status (*capture)(void *closure, const vf_value *args);
  vf_status (*replay)(vf_tensor **view, const void *closure, int64_t piece, const vf_tensor *base);
  void (*arguments)(const void *closure, vf_value *args);
  void (*free)(void *closure);
} vf_view_spec;

/* ---- Back ends ---- */

struct vf_buffer;
typedef void (*vf_native_fn)(void);

/* Calls a back end's typed kernel. `inputs` has self and then the tensor arguments, NULL where one
 * is absent. For a view, results[0] is the view and inputs[0] its base, also in the inverse. */
typedef vf_status vf_native_caller(vf_native_fn kernel, vf_call *call, void *context,
                                   const struct vf_buffer *results,
                                   const struct vf_buffer *const *inputs, int64_t piece,
                                   const vf_value *args);

/* ---- The table ---- */

/* What names, dims and the test kit need to know about a parameter. */
typedef struct vf_param {
  vf_param_info info;
  vf_role role;       /* of a tensor */
  bool is_own_dim;    /* the op's own `dim` */
  bool is_keepdim;    /* the op's own `keepdim` */
  unsigned seeds;     /* in a backward op, the bit of the result whose gradient this tensor is */
  vf_scalar min, max; /* inclusive; VF_SCALAR_NONE for no bound, and for a computed one */
  int added_axes;     /* a dim counts in a tensor with this many more axes than self */
} vf_param;

/* `inputs` are self and the tensor arguments. */
typedef vf_status vf_tensor_fn(vf_call *call, vf_tensor *const *results,
                               const vf_tensor *const *inputs, const vf_value *args);

struct vf_op {
  vf_op_info info;
  const vf_param *params;
  vf_status (*plan)(vf_plan *plan, const vf_tensor *self, const vf_value *args);
  int kernel_count; /* those for the dtypes that the description lists */
  const vf_kernel *kernels;
  vf_tensor_fn *tensor;
  const vf_named_axes *axes; /* of a kernel that is nests of loops, or of a view's formula */
  const char *backward;      /* the name of its backward op, if that is in the same module */
  const char *gradient_of;   /* the name of an op whose backward op this is */
  vf_view_spec view;
  vf_native_caller *call_native;
  const vf_device_code *device_code; /* NULL if no device can run it */
  const char *shapes; /* its shape rules, as a Python literal for viewfold.torch; NULL in a view */
  const struct vf_graph *graph;
};

typedef struct vf_registration {
  const vf_module *module;
  struct vf_registration *next;
} vf_registration;

/* The name carries VF_ENGINE_VERSION, so a module built for another engine fails to load. */
VF_API void vf_engine_3_register(vf_registration *registration);
VF_API void vf_engine_unregister(vf_registration *registration);

#ifdef __GNUC__
#define VF_REGISTER_MODULE(module)                                                                \
  static vf_registration registration = {&(module), NULL};                                        \
  __attribute__((constructor)) static void on_load(void) { vf_engine_3_register(&registration); } \
  __attribute__((destructor)) static void on_unload(void) { vf_engine_unregister(&registration); }
#else
#define VF_REGISTER_MODULE(module)
#endif

VF_END_DECLS

#endif
