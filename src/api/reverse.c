/* Going from a view back to its base: the inverse and the adjoint. Each replays the closure on a
 * new base and writes through the view, so no view needs code for either. */
#include "api/add_through.h"
#include "api/gradient.h"
#include "api/replay.h"
#include "backends/placed.h"
#include "core/error.h"
#include "core/tensor/overlap.h"
#include "labels/calls.h"
#include "labels/stored.h"

typedef struct reversal {
  const vf_closure *closure;
  const vf_tensor *base, *values;
  /* Makes the new base, in the shape of `like` and on its back end. */
  vf_status (*start)(vf_tensor **result, const struct reversal *r, const vf_tensor *like);
  /* Writes `values` to `view`, and from there back over the crossings. */
  vf_status (*write)(vf_tensor *view, const vf_crossing *last, const vf_tensor *values);
} reversal;

/* ---- What the two share ---- */

/* Takes over the reference to `fresh`. */
static vf_status write_through(vf_tensor **result, const reversal *r, vf_tensor *fresh) {
  vf_tensor *view = NULL;
  vf_crossing *last = NULL;
  vf_status status = vf_follow_closure(&view, &last, r->closure, fresh);
  if (status == VF_OK) status = r->write(view, last, r->values);
  if (status == VF_OK) status = vf_contiguous(result, fresh);
  vf_release_crossings(last);
  vf_release(view);
  vf_release(fresh);
  return status;
}

static vf_status reverse_row_major(vf_tensor **result, const reversal *r) {
  vf_tensor *fresh;
  VF_TRY(r->start(&fresh, r, r->base));
  vf_share_labels(fresh, r->base);
  return write_through(result, r, fresh);
}

/* The new base has the strides and the offset of the old one, in a storage of the same length. */
static vf_status reverse_in_layout(vf_tensor **result, const reversal *r) {
  vf_geometry g = {1, 0, {r->base->storage->length}, {1}, {0}};
  vf_tensor *whole = NULL, *storage = NULL, *fresh = NULL;
  vf_status status = vf_view_of(&whole, r->base, &g);
  if (status == VF_OK) status = r->start(&storage, r, whole);
  vf_geometry_of(&g, r->base);
  if (status == VF_OK) status = vf_view_of(&fresh, storage, &g);
  vf_release(storage);
  vf_release(whole);
  VF_TRY(status);
  vf_share_labels(fresh, r->base);
  return write_through(result, r, fresh);
}

/* A step such as as_strided depends on the base's strides and offset. An unrecorded view depends
 * only on the strides, since it counts from the base's first element. */
static bool needs_layout(const reversal *r) {
  for (int64_t i = 0; i < r->closure->length; i++)
    if (r->closure->steps[i]->op->view.relative_to_storage) return true;
  return r->closure->unrecorded && !vf_is_contiguous(r->base);
}

/* A row-major base will do, unless the steps rely on how the old one lies in its storage. For some
 * steps only a failure shows that: `view` refuses other strides, and `reshape` may copy repeated
 * elements. */
static vf_status reverse(vf_tensor **result, const reversal *r) {
  const bool fills_storage =
      vf_is_contiguous(r->base) && r->base->numel == r->base->storage->length;
  if (!fills_storage && needs_layout(r)) return reverse_in_layout(result, r);
  const vf_status status = reverse_row_major(result, r);
  const bool may_help = !fills_storage && (status == VF_ERR_SHAPE || status == VF_ERR_OVERLAP);
  return may_help ? reverse_in_layout(result, r) : status;
}

/* ---- The inverse ---- */

static vf_status start_with_copy(vf_tensor **result, const reversal *r, const vf_tensor *like) {
  (void)r;
  return vf_placed_copy(result, like, like->dtype);
}

static vf_status copy_back(vf_tensor *view, const vf_crossing *last, const vf_tensor *values) {
  VF_TRY(vf_copy_(view, values));
  for (const vf_crossing *crossing = last; crossing; crossing = crossing->previous) {
    if (!crossing->copied) continue;
    VF_TRY(vf_check_writable(crossing->from, "the view that a step had to copy"));
    VF_TRY(vf_placed_write(crossing->from, crossing->to->storage->root));
  }
  return VF_OK;
}

vf_status vf_replay_inverse(vf_tensor **result, const vf_closure *closure, const vf_tensor *base,
                            const vf_tensor *values) {
  VF_REQUIRE(result);
  VF_REQUIRE(closure);
  VF_REQUIRE(base);
  VF_REQUIRE(values);
  const reversal r = {closure, base, values, start_with_copy, copy_back};
  return vf_blame("inverse", reverse(result, &r));
}

/* ---- The adjoint ---- */

static bool has_provided_step(const vf_closure *closure) {
  for (int64_t i = 0; i < closure->length; i++)
    if (!closure->steps[i]->op->view.geometry) return true;
  return false;
}

/* A view that the back end provides may depend on the base's elements: the values of a sparse
 * tensor depend on its pattern. So the new base is then a copy, which keeps the pattern. If that
 * copy cannot be filled directly, add_back zeroes it through the view. */
static vf_status start_with_zeros(vf_tensor **result, const reversal *r, const vf_tensor *like) {
  const bool provided = has_provided_step(r->closure);
  const vf_dtype dtype = r->values->dtype;
  vf_tensor *zeros;
  VF_TRY(provided ? vf_placed_copy(&zeros, like, dtype)
                  : vf_placed_empty(&zeros, dtype, vf_all_sizes(like), like));
  vf_status status = vf_fill_(zeros, vf_scalar_int(0));
  if (provided && status == VF_ERR_UNSUPPORTED) status = VF_OK;
  if (status == VF_OK)
    *result = zeros;
  else
    vf_release(zeros);
  return status;
}

/* vf_add_through needs zeros, so each storage between the base and the view is cleared first. */
static vf_status add_back(vf_tensor *view, const vf_crossing *last, const vf_tensor *grad) {
  VF_TRY(vf_check_grad(grad, view, "the view's"));
  for (const vf_crossing *crossing = last; crossing; crossing = crossing->previous)
    VF_TRY(vf_fill_(crossing->to, vf_scalar_int(0)));
  VF_TRY(vf_labelled_write(view, grad, vf_add_through));
  for (const vf_crossing *crossing = last; crossing; crossing = crossing->previous)
    if (crossing->copied) VF_TRY(vf_add_through(crossing->from, crossing->to->storage->root));
  return VF_OK;
}

vf_status vf_replay_adjoint(vf_tensor **result, const vf_closure *closure, const vf_tensor *base,
                            const vf_tensor *grad) {
  VF_REQUIRE(result);
  VF_REQUIRE(closure);
  VF_REQUIRE(base);
  VF_REQUIRE(grad);
  if (grad->dtype == VF_BOOL)
    return vf_error(VF_ERR_DTYPE, "adjoint: grad is bool, but must hold numbers");
  const reversal r = {closure, base, grad, start_with_zeros, add_back};
  return vf_blame("adjoint", reverse(result, &r));
}
