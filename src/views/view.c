#include "views/view.h"

#include <inttypes.h>

#include "core/call.h"
#include "core/error.h"
#include "views/step.h"

static inline void begin_plan(vf_view_plan *plan, vf_geometry *g, const vf_op *op) {
  plan->call = (vf_call){.name = op->info.name};
  plan->op = op;
  plan->g = g;
  plan->pieces = 1;
  plan->keeps_apart = false;
}

static inline vf_status end_plan(vf_view_plan *plan, vf_status status) {
  vf_call_end(&plan->call);
  if (plan->g->rank == 0) plan->g->sizes[0] = plan->g->strides[0] = 1;
  return status;
}

bool vf_view_start(vf_view_plan *plan, const vf_op *op, vf_tensor **result, const vf_tensor *self) {
  if (!result || !self || self->labels || self->records || self->storage->backend) return false;
  vf_geometry_of(&plan->room, self);
  begin_plan(plan, &plan->room, op);
  return true;
}

vf_status vf_view_finish(vf_view_plan *plan, vf_tensor **result, const vf_tensor *self,
                         vf_status planned) {
  const vf_status status = end_plan(plan, planned);
  return vf_blame(plan->op->info.name,
                  status == VF_OK ? vf_view_of(result, self, plan->g) : status);
}

vf_status vf_plan_view(vf_view_plan *plan, vf_geometry *g, const vf_op *op, const vf_value *args) {
  begin_plan(plan, g, op);
  return end_plan(plan, op->view.plan(plan, args));
}

vf_status vf_apply_view(vf_geometry *g, const vf_op *op, const vf_value *args, int64_t piece) {
  vf_view_plan plan;
  VF_TRY(vf_plan_view(&plan, g, op, args));
  if (!op->view.geometry)
    return vf_error(VF_ERR_UNSUPPORTED,
                    "this view has no geometry, and the tensor's back end does not provide it");
  if (!op->info.list) return VF_OK;
  if (piece < 0 || piece >= plan.pieces)
    return vf_error(VF_ERR_INDEX, "there is no piece %" PRId64 " among %" PRId64, piece,
                    plan.pieces);
  return end_plan(&plan, op->view.piece(&plan.call, g, piece, plan.args.values));
}

vf_status vf_apply_view_apart(vf_geometry *g, const vf_op *op, const vf_value *args) {
  vf_view_plan plan;
  begin_plan(&plan, g, op);
  plan.keeps_apart = true;
  return end_plan(&plan, op->view.plan(&plan, args));
}

vf_status vf_make_view_apart(vf_tensor **result, vf_geometry *g, const vf_op *op,
                             const vf_tensor *self, const vf_value *args) {
  vf_geometry_of(g, self);
  VF_TRY(vf_apply_view_apart(g, op, args));
  return vf_view_of(result, self, g);
}

vf_status vf_plan_list(vf_view_plan *plan, vf_geometry *g, const vf_op *op, const vf_value *args) {
  VF_TRY(vf_plan_view(plan, g, op, args));
  if (plan->pieces >= 0 && plan->pieces <= VF_MAX_PIECES) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "there would be %" PRId64 " pieces, but the limit is %" PRId64,
                  plan->pieces, VF_MAX_PIECES);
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
  VF_TRY(vf_apply_view(g, op, args, piece));
  return self->records ? make_recorded(result, g, op, self, args, piece)
                       : vf_view_of(result, self, g);
}
