#include "api/replay.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "views/view.h"

static bool has_layout(const vf_tensor *tensor, const vf_geometry *g) {
  if (!vf_same_ints(vf_all_sizes(tensor), vf_ints_of(g->sizes, g->rank))) return false;
  for (int i = 0; i < g->rank && tensor->numel > 0; i++)
    if (g->sizes[i] > 1 && g->strides[i] != tensor->strides[i]) return false;
  return true;
}

static vf_status replay_unrecorded(vf_tensor **result, const vf_unrecorded *unrecorded,
                                   const vf_tensor *base) {
  const vf_geometry *root = &unrecorded->root;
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
  vf_geometry g = unrecorded->view;
  if (!vf_checked_add(&g.offset, g.offset, base->offset)) g.offset = -1;
  return vf_view_of(result, base, &g);
}

/* The tensor that a copying step has copied. That is its input, except for a view with a formula,
 * which copies the view as it is before any axes are joined. */
static VF_NOINLINE vf_status find_origin(vf_tensor **origin, const vf_step *step,
                                         const vf_tensor *input) {
  if (!step->op->axes) {
    *origin = vf_retain(input);
    return VF_OK;
  }
  vf_geometry g;
  vf_value args[VF_MAX_PARAMS];
  vf_step_arguments(step, args);
  return vf_make_view_apart(origin, &g, step->op, input, args);
}

static vf_status note_crossing(vf_crossing **last, const vf_step *step, const vf_tensor *input,
                               const vf_tensor *to) {
  vf_crossing *crossing = vf_allocate(sizeof *crossing);
  if (!crossing) return VF_ERR_NOMEM;
  *crossing = (vf_crossing){*last, NULL, vf_retain(to), step->op->view.may_copy};
  *last = crossing;
  return find_origin(&crossing->from, step, input);
}

void vf_release_crossings(vf_crossing *last) {
  while (last) {
    vf_crossing *previous = last->previous;
    vf_release(last->from);
    vf_release(last->to);
    vf_free(last);
    last = previous;
  }
}

vf_status vf_follow_closure(vf_tensor **result, vf_crossing **last, const vf_closure *closure,
                            const vf_tensor *base) {
  if (closure->unrecorded) return replay_unrecorded(result, closure->unrecorded, base);
  vf_tensor *view = vf_retain(base);
  vf_status status = VF_OK;
  for (int64_t i = 0; i < closure->length && status == VF_OK; i++) {
    vf_tensor *parent = view;
    view = NULL;
    const vf_step *step = closure->steps[i];
    status = step->op->view.replay(&view, step->closure, step->piece, parent);
    if (status == VF_OK && last && view->storage != parent->storage)
      status = note_crossing(last, step, parent, view);
    vf_release(parent);
  }
  if (status == VF_OK)
    *result = view;
  else
    vf_release(view);
  return status;
}

vf_status vf_replay(vf_tensor **result, const vf_closure *closure, const vf_tensor *base) {
  VF_REQUIRE(result);
  VF_REQUIRE(closure);
  VF_REQUIRE(base);
  return vf_blame("replay", vf_follow_closure(result, NULL, closure, base));
}
