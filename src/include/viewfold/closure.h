/* View closures: the way from a base to its view, as a value that holds no tensor data. */
#ifndef VIEWFOLD_CLOSURE_H
#define VIEWFOLD_CLOSURE_H

#include <viewfold/table.h>

VF_BEGIN_DECLS

typedef struct vf_closure vf_closure;

/* Makes later views of `base`, and their views, record their steps. Off the host that is the
 * default, and a back end without strides always records. */
VF_API vf_status vf_record_views(vf_tensor *base, bool record);

/* The tensor at which recording began or, with no recording, the one that owns the memory. That
 * may be `view` itself. The reference is borrowed from `view`. */
VF_API const vf_tensor *vf_base_of(const vf_tensor *view);

/* The closure from vf_base_of(view) to `view`. That of an unrecorded view is its geometry, which
 * replays only on a base of the same sizes and strides. It is VF_ERR_UNSUPPORTED if a recorded step
 * such as reshape had to copy. */
VF_API vf_status vf_closure_of(vf_closure **result, const vf_tensor *view);
VF_API void vf_closure_release(vf_closure *closure);

/* The same view of another base. A step such as reshape copies if it must. */
VF_API vf_status vf_replay(vf_tensor **result, const vf_closure *closure, const vf_tensor *base);

/* A copy of `base` in which the view's elements are `values`. */
VF_API vf_status vf_replay_inverse(vf_tensor **result, const vf_closure *closure,
                                   const vf_tensor *base, const vf_tensor *values);

/* The view's gradient: a tensor of the shape of `base` and the dtype of `grad`, in which each
 * element is the sum of `grad` over the view's elements that are that one. */
VF_API vf_status vf_replay_adjoint(vf_tensor **result, const vf_closure *closure,
                                   const vf_tensor *base, const vf_tensor *grad);

/* Writes text such as "slice(dim=0, start=2, end=None, step=1).t()" as snprintf does, and returns
 * its full length. */
VF_API size_t vf_closure_format(const vf_closure *closure, char *buffer, size_t capacity);

/* The number of recorded steps; 0 for the closure of an unrecorded view. */
VF_API int64_t vf_closure_length(const vf_closure *closure);

/* One step, counted from the base: its view, its arguments (room for VF_MAX_PARAMS; lists point
 * into the closure), and which piece it takes of a list. */
VF_API vf_status vf_closure_step(const vf_op **op, vf_value *args, int64_t *piece,
                                 const vf_closure *closure, int64_t index);

VF_END_DECLS

#endif
