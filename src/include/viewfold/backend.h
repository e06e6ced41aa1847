/* Back ends: where a tensor's elements are kept, and how to add a place of your own.
 *
 * A back end of your own holds buffers. Four functions are enough for every op and view, and the
 * rest of this header keeps more of the work on the device. */
#ifndef VIEWFOLD_BACKEND_H
#define VIEWFOLD_BACKEND_H

#include <viewfold/graph.h>
#include <viewfold/kernel.h>

VF_BEGIN_DECLS

/* ---- Using one ---- */

/* A built-in back end: "host", "packed", "meta", "sparse" or "opencl". These last as long as the
 * process. Where there is no OpenCL device, "opencl" is VF_ERR_BACKEND. */
VF_API vf_status vf_find_backend(vf_backend **result, const char *name);

/* The reference is borrowed from `tensor`. Both functions give NULL for NULL. */
VF_API vf_backend *vf_backend_of(const vf_tensor *tensor);
VF_API const char *vf_backend_name(const vf_backend *backend);

/* `self` if it is on `backend` already, and otherwise a row-major copy with its names and dims. */
VF_API vf_status vf_to_backend(vf_tensor **result, const vf_tensor *self, vf_backend *backend);

/* vf_empty, on any back end. */
VF_API vf_status vf_empty_on(vf_tensor **result, vf_backend *backend, vf_dtype dtype,
                             vf_ints sizes);

/* Waits for the work that the back end has queued. */
VF_API vf_status vf_backend_sync(vf_backend *backend);

/* How many calls of `op` have run on the host for want of a kernel. With NULL, it is those of any
 * op, and every other trip that elements have made through the host, as for a cast. While such
 * fallbacks are forbidden they fail with VF_ERR_UNSUPPORTED. */
VF_API int64_t vf_backend_fallbacks(const vf_backend *backend, const vf_op *op);
VF_API vf_status vf_backend_forbid_fallbacks(vf_backend *backend, bool forbid);

/* ---- Sparse tensors ----
 * vf_to_backend converts from and to dense, and vf_values is a view of the stored elements. */

/* Copies `values` [count] and int64 `indices` [rank, count], which list each element at most once
 * and in row-major order. */
VF_API vf_status vf_sparse_coo(vf_tensor **result, vf_ints sizes, const vf_tensor *indices,
                               const vf_tensor *values);

/* A copy of the indices, on the host. */
VF_API vf_status vf_sparse_indices(vf_tensor **result, const vf_tensor *self);

/* ---- Writing one ---- */

/* A whole buffer, seen as a row-major array, unless vf_buffer_geometry says otherwise. It is never
 * empty. At rank 0, sizes[0] reads as 1. */
typedef struct vf_buffer {
  void *handle;
  vf_dtype dtype;
  int rank;
  const int64_t *sizes;
  int64_t numel;
} vf_buffer;

/* Where the elements lie in the handle's memory, for the buffers that an op's kernel, `run` or
 * `copy` is given. Without `strided` that is row-major from its start, except that an input of
 * `run` or `copy` has the stride 0 along an axis on which it repeats. */
VF_API const vf_geometry *vf_buffer_geometry(const vf_buffer *buffer);

/* In a call, an axis of a graph is any number of parts, in row-major order. The leading axes are
 * the parts of axis 0, and a lane has one for each of its dims. Sizes below 2 are left out. */
typedef struct vf_axis_part {
  int axis;
  int64_t size;
} vf_axis_part;

/* A tensor of such a call. Without a buffer, an input is `number` throughout, and a result is not
 * wanted. A result with the stride 0 along a part of one of its axes takes the sum along that. */
typedef struct vf_graph_tensor {
  const vf_buffer *buffer;
  vf_scalar number;
  int64_t offset;
  const int64_t *strides; /* one for each part */
} vf_graph_tensor;

/* What a graph's leaves and axes are in one call. Later releases may add members. */
typedef struct vf_graph_call {
  const vf_graph *graph;
  vf_dtype numbers;        /* the dtype of VF_VALUE_NUMBER */
  const int64_t *lengths;  /* of the axes; one that no tensor has may be 0 */
  const vf_scalar *params; /* the op's, and then epsilon and the two ends of the result's dtype */
  int part_count;
  const vf_axis_part *parts;
  const vf_graph_tensor *inputs, *results;
} vf_graph_call;

/* One call of any op. Later releases may add members. */
typedef struct vf_op_run {
  const vf_op *op;
  const vf_value *args; /* one for each parameter, as a typed kernel gets it, but for the tensors */
  int input_count;
  const vf_buffer *const
      *inputs; /* self, and then the tensor arguments; NULL where one is absent */
  const vf_buffer *results;
  const vf_graph_call *formula; /* NULL if the op has no graph, or that does not cover this call */
} vf_op_run;

/* One run of a compiled program, in one dimension. The kernel's first argument points at a copy of
 * `data` on the device, and the others are the buffers. Later releases may add members. */
typedef struct vf_launch {
  void *program;
  size_t groups, group_size;
  const void *data;
  size_t bytes;
  void *const *buffers; /* handles; one may come more than once */
  int buffer_count;
} vf_launch;

/* A function fails by `return vf_fail(call, VF_ERR_BACKEND, ...)`, or with VF_ERR_NOMEM. Work may
 * be queued if it takes effect in order, but `data` is only valid until the function returns.
 * Several threads may call at once, though never to write one buffer. No size is ever 0. */
typedef struct vf_backend_table {
  size_t size; /* sizeof(vf_backend_table) */
  const char *name;
  void *context;

  vf_status (*allocate)(vf_call *call, void *context, void **handle, size_t bytes);
  void (*free)(void *context, void *handle);
  vf_status (*upload)(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                      size_t bytes);
  vf_status (*download)(vf_call *call, void *context, void *handle, size_t offset, void *data,
                        size_t bytes);

  /* The rest may be NULL. */

  /* Element (i, j, ...) of `view` is element g->offset + i * g->strides[0] + j * g->strides[1] +
   * ... of `base`. A gather fills `view`. A scatter writes those elements of `base`, which are all
   * different, and leaves the others alone. Strides may be negative, and in a gather zero. */
  vf_status (*gather)(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                      const vf_geometry *g);
  vf_status (*scatter)(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                       const vf_geometry *g);
  vf_status (*sync)(vf_call *call, void *context);
  /* Called once, after the back end's last buffer is freed; not if vf_backend_new fails. */
  void (*destroy)(void *context);

  /* Its kernels for ops take strided and broadcast operands, and it has none for views. */
  bool strided;

  /* With these three, a strided back end runs the library's own kernels. `source` is both OpenCL C
   * 1.2 and CUDA, and has one kernel, vf_run. `compile` may lower *group_size to what that kernel
   * allows. If the source is at fault, it fails with VF_ERR_BACKEND and the compiler's log. */
  vf_status (*compile)(vf_call *call, void *context, void **program, size_t *group_size,
                       const char *source);
  vf_status (*launch)(vf_call *call, void *context, const vf_launch *launch);
  void (*free_program)(void *context, void *program);
  size_t group_size, local_bytes; /* the most work items, and local memory, of a group */
  bool has_float64;               /* an adjoint, too, takes its sums in float64 only with this */

  /* Casts, fills and copies. It converts `source` as vf_cast does, into the elements of `target`.
   * The two have one shape and different handles. A fill's source is one element, repeated. */
  vf_status (*copy)(vf_call *call, void *context, const vf_buffer *target, const vf_buffer *source);
  /* Takes any op that has no typed kernel, or whose kernel declines. */
  vf_status (*run)(vf_call *call, void *context, const vf_op_run *run);
} vf_backend_table;

/* Copies the table and its name. Give it native kernels, with the generated vf_backend_set_sum and
 * so on, before other threads use it. */
VF_API vf_status vf_backend_new(vf_backend **result, const vf_backend_table *table);

/* What those setters call, once they have checked the kernels' types. */
#ifdef __cplusplus
#define VF_ANY_KERNEL(kernel) reinterpret_cast<void (*)()>(kernel)
#else
#define VF_ANY_KERNEL(kernel) ((void (*)(void))(kernel))
#endif
VF_API vf_status vf_backend_set_native(vf_backend *backend, const vf_module *module, const char *op,
                                       void (*forward)(void), void (*inverse)(void));

/* Each of a back end's tensors keeps it alive. NULL and the built-in ones are accepted. */
VF_API void vf_backend_release(vf_backend *backend);

/* `return vf_decline(call)` from `gather`, `scatter`, `copy`, `run` or a native kernel that has
 * written nothing makes the library do the work as if that function were missing. */
VF_API vf_status vf_decline(vf_call *call);

/* The forward kernel of a view with `geometry = false` ends in `return vf_provide(call, tensor)`.
 * The view is then all of `tensor`, which it retains, and which must keep its own memory alive. */
VF_API vf_status vf_provide(vf_call *call, const vf_tensor *tensor);

/* A tensor over a buffer that is already on the back end, and is large enough. On success the
 * tensor owns `handle`, which goes to the table's `free` unless it is handed back. */
VF_API vf_status vf_adopt_buffer(vf_tensor **result, vf_backend *backend, vf_dtype dtype,
                                 vf_ints sizes, void *handle);

/* Syncs, releases `tensor` and gives its buffer to the caller. It must be the only reference to a
 * tensor that is no view and has none. A tensor that was made empty gives NULL. */
VF_API vf_status vf_hand_back_buffer(void **handle, vf_tensor *tensor);

/* The conformance suite. It runs every op and view of every loaded module on `backend` and on the
 * host, and fails with a message that names the first call in which they differ. */
VF_API vf_status vf_backend_check(vf_backend *backend);

VF_END_DECLS

#endif
