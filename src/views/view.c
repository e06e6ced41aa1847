#include "views/view.h"

#include <inttypes.h>

#include "core/call.h"
#include "core/error.h"
#include "views/step.h"

static VF_NOINLINE vf_status check_piece(vf_call *call, const vf_geometry *g, const vf_op *op,
                                         const vf_value *args, int64_t piece) {
  int64_t count = 0;
  VF_TRY(op->view.count(call, &count, g, args));
  if (piece < count) return VF_OK;
  return vf_error(VF_ERR_INDEX, "there is no piece %" PRId64 " among %" PRId64, piece, count);
}

VF_ALWAYS_INLINE vf_status apply(vf_geometry *g, const vf_op *op, const vf_value *args,
                                 int64_t piece) {
  vf_arguments resolved;
  VF_TRY(vf_resolve_arguments(&resolved, op, args, g->rank));
  if (!op->view.geometry)
    return vf_error(VF_ERR_UNSUPPORTED,
                    "this view has no geometry, and the tensor's back end does not provide it");
  vf_call call = {.name = op->info.name};
  vf_status status = op->info.list ? check_piece(&call, g, op, resolved.values, piece) : VF_OK;
  if (status == VF_OK) status = op->view.geometry(&call, g, piece, resolved.values);
  vf_call_end(&call);
  if (g->rank == 0) g->sizes[0] = g->strides[0] = 1;
  return status;
}

vf_status vf_apply_view(vf_geometry *g, const vf_op *op, const vf_value *args, int64_t piece) {
  return apply(g, op, args, piece);
}

vf_status vf_count_pieces(int64_t *count, const vf_op *op, const vf_geometry *g,
                          const vf_value *args) {
  vf_arguments resolved;
  VF_TRY(vf_resolve_arguments(&resolved, op, args, g->rank));
  vf_call call = {.name = op->info.name};
  const vf_status status = op->view.count(&call, count, g, resolved.values);
  vf_call_end(&call);
  if (status != VF_OK || (*count >= 0 && *count <= VF_MAX_PIECES)) return status;
  return vf_error(VF_ERR_SHAPE, "there would be %" PRId64 " pieces, but the limit is %" PRId64,
                  *count, VF_MAX_PIECES);
}

static VF_NOINLINE vf_status make_recorded(vf_tensor **result, const vf_geometry *g,
                                           const vf_op *op, const vf_tensor *self,
                                           const vf_value *args, int64_t piece) {
  vf_tensor *view;
  VF_TRY(vf_view_of(&view, self, g));
  const vf_status status = vf_record_step(view, self, op, args, piece);
  if (status == VF_OK)
    *result = view;
  else
    vf_release(view);
  return status;
}

vf_status vf_make_view(vf_tensor **result, vf_geometry *g, const vf_op *op, const vf_tensor *self,
                       const vf_value *args, int64_t piece) {
  vf_geometry_of(g, self);
  VF_TRY(apply(g, op, args, piece));
  return self->records ? make_recorded(result, g, op, self, args, piece)
                       : vf_view_of(result, self, g);
}
