#include "labels/loop.h"

#include "backends/place.h"
#include "backends/placed.h"
#include "core/tensor/overlap.h"
#include "core/tensor/scalar.h"

/* The request of one turn, and the tensors that were made for it. */
typedef struct turn {
  int looped;
  const int64_t *index; /* NULL for a turn that is only planned */
  vf_request request;
  vf_value args[VF_MAX_PARAMS];
  vf_tensor *out[VF_MAX_RESULTS];
  int made_count;
  vf_tensor *made[1 + VF_MAX_PARAMS + VF_MAX_RESULTS];
} turn;

/* An empty loop has no slice to plan with, and planning reads no elements. */
static vf_status stand_in(vf_tensor **result, const vf_tensor *whole, int looped) {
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
    g.offset += index[axis] * whole->strides[axis];
  for (int axis = 0; axis < g.rank; axis++) {
    g.sizes[axis] = whole->sizes[looped + axis];
    g.strides[axis] = whole->strides[looped + axis];
  }
  return vf_view_of(result, whole, &g);
}

/* Replaces a whole tensor by its part in this turn. */
static vf_status narrow(turn *t, const vf_tensor **tensor) {
  vf_tensor **part = &t->made[t->made_count];
  VF_TRY(t->index ? slice_at(part, *tensor, t->looped, t->index)
                  : stand_in(part, *tensor, t->looped));
  t->made_count++;
  *tensor = *part;
  return VF_OK;
}

static vf_status narrow_request(turn *t, const vf_request *whole) {
  const vf_op *op = whole->op;
  t->made_count = 0;
  t->request = (vf_request){op, whole->self, t->args, t->index ? t->out : NULL, whole->inplace};
  VF_TRY(narrow(t, &t->request.self));
  for (int p = 0; p < op->info.param_count; p++) {
    t->args[p] = whole->args[p];
    if (op->params[p].info.type == VF_TYPE_TENSOR && t->args[p].tensor)
      VF_TRY(narrow(t, &t->args[p].tensor));
  }
  for (int i = 0; t->index && i < op->info.result_count; i++) {
    const vf_tensor *out = whole->inplace ? t->request.self : whole->out[i];
    if (!whole->inplace) VF_TRY(narrow(t, &out));
    t->out[i] = (vf_tensor *)out;
  }
  return VF_OK;
}

vf_status vf_plan_turn(vf_plan *plan, const vf_request *request, int looped) {
  turn t = {.looped = looped};
  vf_status status = narrow_request(&t, request);
  if (status == VF_OK) status = vf_plan_request(plan, &t.request);
  vf_release_all(t.made, t.made_count);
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

/* With no element to compute, the plan has said all there is to say. */
static vf_status run_turns(const vf_request *request, vf_ints loop) {
  int64_t index[VF_MAX_RANK] = {0};
  turn t = {.looped = (int)loop.count, .index = index};
  vf_plan plan;
  vf_status status;
  bool empty = true;
  for (int i = 0; i < request->op->info.result_count; i++) empty &= request->out[i]->numel == 0;
  if (empty || vf_backend_of(request->self) == &vf_meta_backend) return VF_OK;
  do {
    status = narrow_request(&t, request);
    if (status == VF_OK) status = vf_placed_op(NULL, &plan, &t.request);
    vf_release_all(t.made, t.made_count);
  } while (status == VF_OK && advance(index, loop));
  return status;
}

static vf_status loop_in_place(const vf_request *request, vf_ints loop) {
  vf_tensor *self = request->out[0], *copy;
  VF_TRY(vf_check_writable(self, "self"));
  VF_TRY(vf_placed_copy(&copy, self, self->dtype));
  vf_status status = run_turns(&(vf_request){request->op, copy, request->args, &copy, true}, loop);
  if (status == VF_OK) status = vf_placed_write(self, copy);
  vf_release(copy);
  return status;
}

/* The plan of one turn, with the looped axes in front of its results. */
static vf_status plan_whole(vf_plan *whole, const vf_plan *plan, vf_ints loop) {
  *whole = *plan;
  for (int r = 0; r < plan->result_count; r++)
    for (int axis = 0; axis < loop.count; axis++)
      VF_TRY(vf_geometry_insert(NULL, &whole->results[r].shape, axis, loop.items[axis], 0));
  return VF_OK;
}

vf_status vf_looped_op(vf_tensor **results, vf_plan *plan, const vf_request *request,
                       vf_ints loop) {
  VF_TRY(vf_check_one_backend(request));
  VF_TRY(vf_plan_turn(plan, request, (int)loop.count));
  if (request->inplace) return loop_in_place(request, loop);
  vf_plan whole;
  VF_TRY(plan_whole(&whole, plan, loop));
  VF_TRY(vf_check_outs(&whole, request->out));

  const int count = request->op->info.result_count;
  vf_tensor *made[VF_MAX_RESULTS] = {NULL};
  vf_status status = vf_new_results(made, &whole, request->self->storage->backend);
  if (status == VF_OK)
    status = run_turns(&(vf_request){request->op, request->self, request->args, made, false}, loop);
  for (int i = 0; i < count && status == VF_OK; i++) {
    if (request->out)
      status = vf_placed_write(request->out[i], made[i]);
    else
      results[i] = vf_retain(made[i]);
  }
  vf_release_all(made, count);
  return status;
}
