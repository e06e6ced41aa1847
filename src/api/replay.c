/* Replaying a closure on another base, and its inverse. */
#include "api/call.h"
#include "api/closure.h"
#include "backends/placed.h"
#include "core/error.h"
#include "core/text.h"
#include "labels/labels.h"

static bool has_layout(const vf_tensor *tensor, const vf_geometry *g) {
  if (!vf_same_ints(vf_all_sizes(tensor), vf_ints_of(g->sizes, g->rank))) return false;
  for (int i = 0; i < g->rank && tensor->numel > 0; i++)
    if (g->sizes[i] > 1 && g->strides[i] != tensor->strides[i]) return false;
  return true;
}

static vf_status replay_placement(vf_tensor **result, const vf_placement *placement,
                                  const vf_tensor *base) {
  const vf_geometry *root = &placement->root;
  if (base->bound > 0)
    return vf_error(VF_ERR_DIM_BIND, "the view was not recorded, so its closure cannot be looped "
                                     "over dims: make them positional with order first");
  if (!has_layout(base, root))
    return vf_error(
        VF_ERR_SHAPE,
        "the view was not recorded, so its closure needs a base of sizes %s and strides %s; "
        "call vf_record_views on the base before making the view",
        vf_show_ints(vf_ints_of(root->sizes, root->rank)).text,
        vf_show_ints(vf_ints_of(root->strides, root->rank)).text);
  vf_geometry g = placement->view;
  if (!vf_checked_add(&g.offset, g.offset, base->offset)) g.offset = -1;
  return vf_view_of(result, base, &g);
}

static vf_status replay(vf_tensor **result, const vf_closure *closure, const vf_tensor *base) {
  if (closure->placement) return replay_placement(result, closure->placement, base);
  vf_tensor *view = vf_retain(base);
  for (int64_t i = 0; i < closure->length; i++) {
    const vf_step *step = closure->steps[i];
    vf_tensor *parent = view;
    vf_value args[VF_MAX_PARAMS];
    vf_step_arguments(step, args);
    const vf_status status = vf_dispatch_view(&view, step->op, parent, args, step->piece, false);
    vf_release(parent);
    VF_TRY(status);
  }
  *result = view;
  return VF_OK;
}

vf_status vf_replay(vf_tensor **result, const vf_closure *closure, const vf_tensor *base) {
  VF_REQUIRE(result);
  VF_REQUIRE(closure);
  VF_REQUIRE(base);
  return vf_blame("replay", replay(result, closure, base));
}

/* Writes `values` through the closure into `copy`, and takes over the reference to `copy`. */
static vf_status update(vf_tensor **result, const vf_closure *closure, vf_tensor *copy,
                        const vf_tensor *values) {
  vf_tensor *view = NULL;
  vf_status status = replay(&view, closure, copy);
  if (status == VF_OK) status = vf_copy_(view, values);
  if (status == VF_OK) status = vf_contiguous(result, copy);
  vf_release(view);
  vf_release(copy);
  return status;
}

/* A copy of the whole storage, seen as `base` sees its own. */
static vf_status copy_in_place(vf_tensor **result, const vf_tensor *base) {
  vf_geometry g = {1, 0, {base->storage->length}, {1}, {0}};
  vf_tensor *whole = NULL, *copy = NULL;
  vf_status status = vf_view_of(&whole, base, &g);
  if (status == VF_OK) status = vf_placed_copy(&copy, whole, whole->dtype);
  vf_geometry_of(&g, base);
  if (status == VF_OK) status = vf_view_of(result, copy, &g);
  if (status == VF_OK) vf_share_labels(*result, base);
  vf_release(copy);
  vf_release(whole);
  return status;
}

static bool depends_on_storage(const vf_closure *closure) {
  for (int64_t i = 0; i < closure->length; i++)
    if (closure->steps[i]->op->view.relative_to_storage) return true;
  return closure->placement != NULL;
}

/* A row-major copy will do, unless the steps rely on how the base lies in its storage. */
static vf_status invert(vf_tensor **result, const vf_closure *closure, const vf_tensor *base,
                        const vf_tensor *values) {
  vf_tensor *copy;
  const bool plain = vf_is_contiguous(base) && base->numel == base->storage->length;
  if (plain || !depends_on_storage(closure)) {
    VF_TRY(vf_clone(&copy, base));
    const vf_status status = update(result, closure, copy, values);
    if (plain || status != VF_ERR_SHAPE) return status;
  }
  VF_TRY(copy_in_place(&copy, base));
  return update(result, closure, copy, values);
}

vf_status vf_replay_inverse(vf_tensor **result, const vf_closure *closure, const vf_tensor *base,
                            const vf_tensor *values) {
  VF_REQUIRE(result);
  VF_REQUIRE(closure);
  VF_REQUIRE(base);
  VF_REQUIRE(values);
  return vf_blame("inverse", invert(result, closure, base, values));
}
