#include "labels/loop.h"

#include <viewfold/pointwise.h>

#include "backends/place.h"
#include "backends/placed.h"
#include "core/memory.h"
#include "core/tensor/overlap.h"
#include "core/tensor/scalar.h"
#include "engine/library/backward.h"

/* The request of one iteration, and the views that it owns. */
typedef struct iteration {
  int looped;
  const int64_t *index; /* NULL for an iteration that is only planned */
  vf_request request;
  vf_value args[VF_MAX_PARAMS];
  vf_tensor *out[VF_MAX_RESULTS];
  int owned_count;
  vf_tensor *owned[1 + VF_MAX_PARAMS + VF_MAX_RESULTS];
} iteration;

/* A tensor with the shape of a slice and no data of its own. Planning reads no elements, and an
 * empty loop has no real slice to plan with. */
static vf_status dummy_slice(vf_tensor **result, const vf_tensor *whole, int looped) {
  static const int64_t strides[VF_MAX_RANK];
  static const vf_cell element;
  const int rank = whole->rank - looped;
  return vf_wrap(result, whole->dtype, vf_ints_of(whole->sizes + looped, rank),
                 vf_ints_of(strides, rank), (void *)&element, sizeof element, 0, true, NULL, NULL);
}

static vf_status slice_at(vf_tensor **result, const vf_tensor *whole, int looped,
                          const int64_t *index) {
  vf_geometry g;
  g.rank = whole->rank - looped;
  g.offset = whole->offset;
  for (int axis = 0; axis < looped && whole->numel > 0; axis++)
    if (whole->sizes[axis] > 1) g.offset += index[axis] * whole->strides[axis];
  for (int axis = 0; axis < g.rank; axis++) {
    g.sizes[axis] = whole->sizes[looped + axis];
    g.strides[axis] = whole->strides[looped + axis];
  }
  return vf_view_of(result, whole, &g);
}

/* Replaces a whole tensor by its slice in this iteration. */
static vf_status slice_tensor(iteration *it, const vf_tensor **tensor) {
  vf_tensor **slice = &it->owned[it->owned_count];
  VF_TRY(it->index ? slice_at(slice, *tensor, it->looped, it->index)
                   : dummy_slice(slice, *tensor, it->looped));
  it->owned_count++;
  *tensor = *slice;
  return VF_OK;
}

static vf_status slice_request(iteration *it, const vf_request *whole) {
  const vf_op *op = whole->op;
  it->owned_count = 0;
  it->request = *whole;
  it->request.args = it->args;
  it->request.out = it->index ? it->out : NULL;
  VF_TRY(slice_tensor(it, &it->request.self));
  for (int p = 0; p < op->info.param_count; p++) {
    it->args[p] = whole->args[p];
    if (op->params[p].info.type == VF_TYPE_TENSOR && it->args[p].tensor)
      VF_TRY(slice_tensor(it, &it->args[p].tensor));
  }
  for (int i = 0; it->index && i < op->info.result_count; i++) {
    const vf_tensor *out = whole->inplace ? it->request.self : whole->out[i];
    if (out && !whole->inplace) VF_TRY(slice_tensor(it, &out));
    it->out[i] = (vf_tensor *)out;
  }
  return VF_OK;
}

vf_status vf_plan_iteration(vf_plan *plan, const vf_request *request, int looped) {
  iteration it = {.looped = looped};
  vf_status status = slice_request(&it, request);
  if (status == VF_OK) status = vf_plan_request(plan, &it.request);
  vf_release_all(it.owned, it.owned_count);
  return status;
}

/* Steps in row-major order. False after the last index. */
static bool advance(int64_t *index, vf_ints loop) {
  for (int64_t axis = loop.count - 1; axis >= 0; axis--) {
    if (++index[axis] < loop.items[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

static vf_status add_term(const vf_tensor *totals, const iteration *it, int result) {
  vf_tensor *total;
  VF_TRY(slice_at(&total, totals, it->looped, it->index));
  const vf_status status = vf_add_out(total, total, it->out[result]);
  vf_release(total);
  return status;
}

/* A result that has `totals` holds the term of one iteration, which is then added to them. Nothing
 * runs if the loop or the results are empty, or on meta: planning has already checked the call. */
static vf_status run_iterations(const vf_request *request, vf_tensor *const *totals, vf_ints loop) {
  const int count = request->op->info.result_count;
  int64_t index[VF_MAX_RANK] = {0};
  iteration it = {.looped = (int)loop.count, .index = index};
  vf_status status;
  bool empty = true;
  for (int i = 0; i < count; i++) empty &= vf_numel(request->out[i]) == 0;
  for (int axis = 0; axis < loop.count; axis++) empty |= loop.items[axis] == 0;
  if (empty || vf_backend_of(request->self) == &vf_meta_backend) return VF_OK;
  vf_plan *plan = vf_allocate(sizeof *plan);
  if (!plan) return VF_ERR_NOMEM;
  do {
    status = slice_request(&it, request);
    if (status == VF_OK) status = vf_placed_op(NULL, plan, &it.request);
    for (int i = 0; totals && i < count && status == VF_OK; i++)
      if (totals[i]) status = add_term(totals[i], &it, i);
    vf_release_all(it.owned, it.owned_count);
  } while (status == VF_OK && advance(index, loop));
  vf_free(plan);
  return status;
}

/* Works on a copy, so that a failure in a late iteration leaves self unchanged. */
static vf_status loop_in_place(const vf_request *request, vf_ints loop) {
  vf_tensor *self = request->out[0], *copy;
  VF_TRY(vf_check_writable(self, "self"));
  VF_TRY(vf_placed_copy(&copy, self, self->dtype));
  vf_status status =
      run_iterations(&(vf_request){request->op, copy, request->args, &copy, true, 0}, NULL, loop);
  if (status == VF_OK) status = vf_placed_write(self, copy);
  vf_release(copy);
  return status;
}

static int64_t looped_size(const vf_plan *plan, const vf_request *request, int result, vf_ints loop,
                           int axis) {
  if (!plan->results[result].shape_of) return loop.items[axis];
  const vf_tensor *tensor = vf_tensor_at(request, vf_differentiated_param(plan, result));
  return tensor ? tensor->sizes[axis] : 1;
}

/* Makes results that have the looped axes in front of those of one iteration's. */
static VF_NOINLINE vf_status make_results(vf_tensor **fresh, const vf_plan *plan,
                                          const vf_request *request, vf_ints loop) {
  vf_plan whole;
  vf_copy_plan(&whole, plan);
  for (int r = 0; r < plan->result_count; r++) {
    vf_geometry g;
    vf_get_result_geometry(&g, &plan->results[r]);
    for (int axis = 0; axis < loop.count; axis++)
      VF_TRY(vf_geometry_insert(NULL, &g, axis, looped_size(plan, request, r, loop, axis), 0));
    vf_set_result_geometry(&whole.results[r], &g);
  }
  VF_TRY(vf_check_outs(&whole, request->out));
  for (int r = 0; r < plan->result_count; r++)
    if (vf_is_wanted(request, r))
      VF_TRY(vf_placed_empty(&fresh[r], whole.results[r].dtype, vf_result_sizes(&whole.results[r]),
                             request->self));
  return VF_OK;
}

/* Makes float64 zeros in the shape of a result, if several iterations meet in one of its slices or
 * none reaches it. */
static vf_status start_totals(vf_tensor **totals, const vf_tensor *result, vf_ints loop) {
  if (vf_same_ints(vf_ints_of(result->sizes, loop.count), loop)) return VF_OK;
  VF_TRY(vf_placed_empty(totals, VF_FLOAT64, vf_all_sizes(result), result));
  return vf_fill_(*totals, vf_scalar_int(0));
}

static vf_status run_into_fresh(vf_tensor *const *fresh, const vf_request *request, vf_ints loop) {
  const int count = request->op->info.result_count;
  vf_tensor *totals[VF_MAX_RESULTS] = {NULL};
  vf_status status = VF_OK;
  for (int i = 0; i < count && status == VF_OK; i++)
    if (fresh[i]) status = start_totals(&totals[i], fresh[i], loop);
  vf_request into_fresh = *request;
  into_fresh.out = fresh;
  if (status == VF_OK) status = run_iterations(&into_fresh, totals, loop);
  for (int i = 0; i < count && status == VF_OK; i++)
    if (totals[i]) status = vf_placed_write(fresh[i], totals[i]);
  vf_release_all(totals, count);
  return status;
}

vf_status vf_looped_op(vf_tensor **results, vf_plan *plan, const vf_request *request,
                       vf_ints loop) {
  VF_TRY(vf_check_one_backend(request));
  VF_TRY(vf_plan_iteration(plan, request, (int)loop.count));
  if (request->inplace) return loop_in_place(request, loop);
  const int count = request->op->info.result_count;
  vf_tensor *fresh[VF_MAX_RESULTS] = {NULL};
  vf_status status = make_results(fresh, plan, request, loop);
  if (status == VF_OK) status = run_into_fresh(fresh, request, loop);
  for (int i = 0; i < count && status == VF_OK; i++) {
    if (!request->out)
      results[i] = vf_retain(fresh[i]);
    else if (fresh[i])
      status = vf_placed_write(request->out[i], fresh[i]);
  }
  vf_release_all(fresh, count);
  return status;
}
