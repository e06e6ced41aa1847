/* Ops on tensors with labels. An op acts as if it ran once for each index of its operands' dims.
 *
 * Most ops treat alike all axes that they are not told to work along. For those a dim is just one
 * more leading axis, and a single call on bare tensors does the whole loop:
 *
 *   sum(x(i)[N, C], dim="C")   becomes   sum(x[i, N, C], dim=2)
 *
 * For the rest (see needs_loop), loop.h runs the op once per index. Either way a call has four
 * steps:
 *
 *   1. choose_axes    finds the frame (frame.h), and turns names and dims into positions
 *   2. align_inputs   makes bare views of the inputs, with their axes in the frame's order
 *   3. run_bare       runs the op
 *   4. result_labels  gives each axis of a result the label of the input axis that it came from */
#include "backends/placed.h"
#include "core/error.h"
#include "labels/calls.h"
#include "labels/frame.h"
#include "labels/loop.h"
#include "labels/resolve.h"

typedef struct labelled_call {
  const vf_request *request;
  vf_labels frame;  /* the operands' dims, and the positional axes of the op's input */
  vf_labels looped; /* the frame's dims that loop.h iterates over; none for a single call */
  vf_labels inner;  /* the rest of the frame, which is what the op sees */
  vf_positional_args args;
  vf_request bare; /* the same request, on the bare views */
  vf_tensor *out[VF_MAX_RESULTS];
  int owned_count;
  vf_tensor *owned[1 + VF_MAX_PARAMS + VF_MAX_RESULTS]; /* the bare views */
} labelled_call;

/* Whether a tensor argument has the input's axes, counted from the right. */
static bool broadcasts(const vf_op *op, int p) {
  return op->params[p].role == VF_PER_ELEMENT || op->params[p].role == VF_LIKE_RESULT;
}

static const vf_tensor *tensor_argument(const vf_request *request, int p) {
  return request->op->params[p].info.type == VF_TYPE_TENSOR ? request->args[p].tensor : NULL;
}

/* ---- Deciding how to run ---- */

/* The shapes are broadcast here only so that a mismatch is reported in the caller's terms. */
static vf_status build_frame(vf_labels *frame, const vf_request *request) {
  vf_shape shape;
  vf_labels_of(frame, request->self);
  VF_TRY(vf_hold_ints(&shape, vf_sizes(request->self), "self"));
  for (int p = 0; p < request->op->info.param_count; p++) {
    const vf_tensor *argument = tensor_argument(request, p);
    vf_labels labels;
    if (!argument) continue;
    vf_labels_of(&labels, argument);
    VF_TRY(vf_add_missing_dims(frame, &labels));
    if (request->op->params[p].role != VF_PER_ELEMENT) continue;
    VF_TRY(vf_unify_names(frame, &labels));
    VF_TRY(vf_broadcast_with(&shape, vf_sizes(argument)));
  }
  return VF_OK;
}

static vf_status check_in_place(const vf_labels *frame, const vf_tensor *self) {
  if (vf_count_dims(frame) > self->bound)
    return vf_error(VF_ERR_DIM_BIND, "it cannot be looped in place over %.64s, which self lacks",
                    frame->items[self->bound].dim->name);
  if (frame->rank == self->rank) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "self has rank %d, but the result has rank %d", vf_rank(self),
                  vf_count_positions(frame));
}

static vf_status check_keepdim(const vf_op *op, const vf_value *args) {
  const vf_dim *reduced = NULL;
  bool keepdim = false;
  for (int p = 0; p < op->info.param_count; p++) {
    const vf_param *param = &op->params[p];
    const vf_axes axes = param->is_own_dim ? vf_axes_given(param, &args[p]) : VF_NO_AXES;
    for (int64_t i = 0; i < axes.count; i++)
      if (axes.items[i].kind == VF_AXIS_DIM) reduced = axes.items[i].dim;
    if (param->is_keepdim) keepdim = args[p].boolean;
  }
  if (!keepdim || !reduced) return VF_OK;
  return vf_error(VF_ERR_DIM_BIND, "keepdim cannot keep the dim %.64s, whose size is fixed",
                  reduced->name);
}

/* Whether dims as leading axes would change what an argument means. They would for:
 *   - a tensor that does not broadcast with the input, which the kernel would get with more axes;
 *   - an axis other than the one that the op works along, which the kernel would get shifted;
 *   - VF_FLATTEN, which would flatten the dims too, unless it stands for one positional axis;
 *   - a position on an input without positional axes, where 0 and -1 are allowed and mean none. */
static bool argument_needs_loop(const vf_param *param, const vf_value *value, int positions) {
  const vf_type type = param->info.type;
  if (type == VF_TYPE_TENSOR) return param->role != VF_PER_ELEMENT;
  if (type != VF_TYPE_DIM && type != VF_TYPE_DIMS) return false;
  if (!param->is_own_dim) return true;
  if (type == VF_TYPE_DIM && value->axis.kind == VF_AXIS_FLATTEN) return positions != 1;
  const vf_axes axes = vf_axes_given(param, value);
  return positions == 0 && axes.count > 0 && axes.items[0].kind == VF_AXIS_POSITION;
}

/* A kernel on whole tensors gives a meaning to every axis, so it always needs the loop. So does a
 * gradient, which is summed over the axes that its operand lacks, but must not be summed over dims.
 */
static bool needs_loop(const vf_op *op, const vf_value *args, int positions) {
  for (int p = 0; p < op->info.param_count; p++)
    if (argument_needs_loop(&op->params[p], &args[p], positions)) return true;
  return op->info.kind == VF_OP_TENSOR || op->gradient_of;
}

static vf_status choose_axes(labelled_call *c) {
  const vf_op *op = c->request->op;
  const vf_value *args = c->request->args;
  vf_labels own, given;
  VF_TRY(build_frame(&c->frame, c->request));
  if (c->request->inplace) VF_TRY(check_in_place(&c->frame, c->request->self));
  vf_labels_of(&own, c->request->self);
  VF_TRY(vf_dims_given(&given, op->info.kind == VF_OP_TENSOR ? &own : &c->frame, op, args));
  VF_TRY(check_keepdim(op, args));
  if (needs_loop(op, args, vf_count_positions(&c->frame))) {
    vf_split_frame(&c->looped, &c->inner, &c->frame, &given);
  } else {
    c->looped.rank = 0;
    c->inner = c->frame;
  }
  return vf_resolve_labels(&c->args, &c->inner, op, args);
}

/* ---- Making the call on bare tensors ---- */

/* Replaces a tensor by a bare one whose axes are the looped dims and then `axes`. */
static vf_status align_to_axes(labelled_call *c, const vf_tensor **tensor, const vf_labels *axes) {
  vf_labels frame = c->looped;
  for (int axis = 0; axis < axes->rank; axis++)
    VF_TRY(vf_insert_label(&frame, frame.rank, axes->items[axis]));
  VF_TRY(vf_align(&c->owned[c->owned_count], *tensor, &frame));
  *tensor = c->owned[c->owned_count++];
  return VF_OK;
}

/* Makes the bare view of an input. It gets as few axes as it can, because its gradient will have
 * the same rank: the inner dims that it is bound to, then its own positional axes. But broadcasting
 * lines axes up from the right, so an input that broadcasts and has an inner dim gets all inner
 * axes. */
static vf_status align_input(labelled_call *c, const vf_tensor **input, bool broadcast) {
  vf_labels own, axes = {0};
  vf_labels_of(&own, *input);
  for (int axis = 0; axis < c->inner.rank; axis++)
    if (vf_find_dim(&own, c->inner.items[axis].dim) != VF_NOT_FOUND)
      axes.items[axes.rank++] = c->inner.items[axis];
  if (broadcast && axes.rank > 0) return align_to_axes(c, input, &c->inner);
  axes.rank += vf_rank(*input);
  return align_to_axes(c, input, &axes);
}

static vf_status align_inputs(labelled_call *c) {
  const vf_request *request = c->request;
  c->bare = (vf_request){request->op, request->self, c->args.values, NULL, request->inplace};
  VF_TRY(request->inplace ? align_to_axes(c, &c->bare.self, &c->inner)
                          : align_input(c, &c->bare.self, true));
  for (int p = 0; p < request->op->info.param_count; p++)
    if (tensor_argument(request, p))
      VF_TRY(align_input(c, &c->args.values[p].tensor, broadcasts(request->op, p)));
  return VF_OK;
}

static vf_status run_bare(vf_tensor **results, vf_plan *plan, const labelled_call *c) {
  int64_t loop[VF_MAX_RANK];
  for (int i = 0; i < c->looped.rank; i++) loop[i] = c->looped.items[i].dim->size;
  const vf_status status =
      c->looped.rank == 0 ? vf_placed_op(results, plan, &c->bare)
                          : vf_looped_op(results, plan, &c->bare, vf_ints_of(loop, c->looped.rank));
  return vf_explain_dims(status, &c->inner);
}

/* The labels of a result: the looped dims, then those that its axes inherit. An axis whose length
 * the op chooses, as topk does, becomes positional even if that length happens to be its dim's. */
static vf_status result_labels(vf_labels *labels, const labelled_call *c, const vf_plan *plan,
                               int index) {
  const vf_result *result = &plan->results[index];
  const vf_geometry *g = &result->shape;
  vf_inherit_labels(labels, &c->inner, g);
  for (int axis = 0; axis < g->rank; axis++) {
    vf_label *label = &labels->items[axis];
    if (!label->dim) continue;
    const bool resized =
        plan->resized && !result->shape_of && vf_has_axis(plan->axes, g->origin[axis]);
    if (resized || g->sizes[axis] != label->dim->size) label->dim = NULL;
  }
  for (int axis = 0; axis < c->looped.rank; axis++)
    VF_TRY(vf_insert_label(labels, axis, c->looped.items[axis]));
  return VF_OK;
}

/* ---- The three forms of a call ---- */

static vf_status run_new_results(vf_tensor **results, const labelled_call *c) {
  const int count = c->request->op->info.result_count;
  vf_tensor *bare[VF_MAX_RESULTS], *made[VF_MAX_RESULTS] = {NULL};
  vf_plan plan;
  vf_labels labels;
  VF_TRY(run_bare(bare, &plan, c));
  vf_status status = VF_OK;
  for (int i = 0; i < count; i++) {
    if (status == VF_OK) status = result_labels(&labels, c, &plan, i);
    if (status == VF_OK)
      status = vf_label_result(&made[i], bare[i], &labels);
    else
      vf_release(bare[i]);
  }
  if (status != VF_OK) vf_release_all(made, count);
  for (int i = 0; i < count && status == VF_OK; i++) results[i] = made[i];
  return status;
}

static vf_status run_in_place(labelled_call *c) {
  vf_plan plan;
  c->out[0] = (vf_tensor *)c->bare.self;
  c->bare.out = c->out;
  VF_TRY(run_bare(NULL, &plan, c));
  return vf_adopt_names(c->request->out[0], &c->frame);
}

/* Checks that `out` has the result's dims, in any order, and gives the labels that it will have
 * after the call. */
static vf_status match_out(vf_labels *labels, const vf_tensor *out, const vf_labels *result) {
  int order[VF_MAX_RANK];
  vf_labels wanted;
  vf_order_dims_first(order, result);
  vf_permute_labels(&wanted, result, order, result->rank);
  vf_labels_of(labels, out);
  VF_TRY(vf_check_has_dims(labels, "out", &wanted, "the result"));
  VF_TRY(vf_check_has_dims(&wanted, "the result", labels, "out"));
  if (labels->rank != wanted.rank)
    return vf_error(VF_ERR_SHAPE, "out has rank %d, but the result has rank %d", vf_rank(out),
                    vf_count_positions(&wanted));
  return vf_unify_names(labels, &wanted);
}

static vf_status run_out(labelled_call *c) {
  const int count = c->request->op->info.result_count;
  vf_tensor *const *out = c->request->out;
  vf_plan plan;
  vf_labels result, labels[VF_MAX_RESULTS];
  VF_TRY(vf_explain_dims(vf_plan_iteration(&plan, &c->bare, c->looped.rank), &c->inner));
  for (int i = 0; i < count; i++) {
    VF_TRY(result_labels(&result, c, &plan, i));
    VF_TRY(match_out(&labels[i], out[i], &result));
    VF_TRY(vf_align(&c->owned[c->owned_count], out[i], &result));
    c->out[i] = c->owned[c->owned_count++];
  }
  c->bare.out = c->out;
  VF_TRY(run_bare(NULL, &plan, c));
  for (int i = 0; i < count; i++) VF_TRY(vf_adopt_names(out[i], &labels[i]));
  return VF_OK;
}

static vf_status run(vf_tensor **results, labelled_call *c) {
  VF_TRY(choose_axes(c));
  VF_TRY(align_inputs(c));
  if (!c->request->out) return run_new_results(results, c);
  return c->request->inplace ? run_in_place(c) : run_out(c);
}

vf_status vf_labelled_op(vf_tensor **results, const vf_request *request) {
  labelled_call c;
  c.request = request;
  c.owned_count = 0;
  const vf_status status = run(results, &c);
  vf_release_all(c.owned, c.owned_count);
  return status;
}
