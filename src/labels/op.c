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
 *   1. choose_axes    finds the frame (frame.h), orders it (arrange.h), and resolves names and dims
 *   2. align_inputs   makes bare views of the inputs, with their axes in the frame's order
 *   3. run_bare       runs the op
 *   4. result_labels  gives each axis of a result the label of the input axis that it came from
 *
 * An op with brackets lines up only its leading axes in the frame. entries.h has the rest.
 *
 * A gradient instead has the dims and the shape of its tensor. The aligned tensor has size 1 along
 * the dims that it lacks, so its gradient is summed over them as over any broadcast axis. */
#include "backends/placed.h"
#include "core/error.h"
#include "core/memory.h"
#include "engine/library/backward.h"
#include "engine/nests/brackets.h"
#include "labels/arrange.h"
#include "labels/calls.h"
#include "labels/entries.h"
#include "labels/frame.h"
#include "labels/loop.h"
#include "labels/resolve.h"

typedef struct labelled_call {
  const vf_request *request;
  vf_labels frame;    /* the operands' dims, and the positional axes of the op's input */
  vf_labels looped;   /* the frame's dims that loop.h iterates over; none for a single call */
  vf_labels inner;    /* the rest of the frame, which is what the op sees */
  vf_labels listed;   /* the dims, in the order in which a result lists them */
  vf_entries entries; /* if the op has brackets */
  vf_positional_args args;
  vf_request bare; /* the same request, on the bare views */
  vf_plan plan;    /* of that */
  vf_tensor *out[VF_MAX_RESULTS];
  vf_labels out_labels[VF_MAX_RESULTS]; /* that the caller's `out` get once the op has run */
  int owned_count;
  vf_tensor *owned[1 + VF_MAX_PARAMS + VF_MAX_RESULTS]; /* the bare views */
} labelled_call;

/* Whether a tensor has the input's axes, counted from the right, besides any entries. */
static bool broadcasts(const vf_op *op, int p) {
  if (p == VF_SELF || op->params[p].role == VF_PER_ELEMENT) return true;
  return op->params[p].role == VF_BRACKETED && !vf_is_like_result(op, p);
}

/* ---- Deciding how to run ---- */

/* The shapes are broadcast here only so that a mismatch is reported in the caller's terms. */
static vf_status build_frame(vf_labels *frame, const vf_request *request) {
  vf_shape shape;
  vf_labels_of(frame, request->self);
  VF_TRY(vf_hold_ints(&shape, vf_sizes(request->self), "self"));
  for (int p = 0; p < request->op->info.param_count; p++) {
    const vf_tensor *argument = vf_tensor_at(request, p);
    vf_labels labels;
    if (!argument) continue;
    vf_labels_of(&labels, argument);
    VF_TRY(vf_add_missing_dims(frame, &labels));
    if (!broadcasts(request->op, p)) continue;
    VF_TRY(vf_unify_names(frame, &labels));
    VF_TRY(vf_broadcast_with(&shape, vf_sizes(argument)));
  }
  return VF_OK;
}

/* A tensor kernel gives its own meaning to the axes of its other tensors. */
static vf_status check_name_orders(const vf_labels *frame, const vf_request *request) {
  for (int p = 0; p < request->op->info.param_count; p++) {
    const vf_param *param = &request->op->params[p];
    const vf_tensor *argument = vf_tensor_at(request, p);
    vf_labels labels;
    if (!argument || param->role == VF_PER_ELEMENT || param->role == VF_ANY_SHAPE) continue;
    vf_labels_of(&labels, argument);
    VF_TRY(vf_check_name_order(frame, &labels, param->info.name));
  }
  return VF_OK;
}

static vf_status find_frame(labelled_call *c) {
  if (vf_has_brackets(c->request->op)) return vf_find_entries(&c->entries, &c->frame, c->request);
  VF_TRY(build_frame(&c->frame, c->request));
  return check_name_orders(&c->frame, c->request);
}

/* With brackets the result does not have the frame's axes, so self is checked as any `out` is. */
static bool works_in_frame(const vf_request *request) {
  return request->inplace && !vf_has_brackets(request->op);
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
 *   - a tensor with a length of its own, whose axes would no longer line up with the input's;
 *   - an axis other than the one that the op works along, which the kernel would get shifted;
 *   - VF_FLATTEN, which would flatten the dims too, unless it stands for one positional axis;
 *   - a position on an input without positional axes, where 0 and -1 are allowed and mean none. */
static bool argument_needs_loop(const vf_param *param, const vf_value *value, int positions) {
  const vf_type type = param->info.type;
  if (type == VF_TYPE_TENSOR) return param->role == VF_OWN_LENGTH;
  if (type != VF_TYPE_DIM && type != VF_TYPE_DIMS) return false;
  if (!param->is_own_dim) return true;
  if (type == VF_TYPE_DIM && value->axis.kind == VF_AXIS_FLATTEN) return positions != 1;
  const vf_axes axes = vf_axes_given(param, value);
  return positions == 0 && axes.count > 0 && axes.items[0].kind == VF_AXIS_POSITION;
}

static bool has_dim(const vf_tensor *tensor, const vf_dim *dim) {
  const vf_dims dims = vf_bound_dims(tensor);
  for (int64_t i = 0; i < dims.count; i++)
    if (dims.items[i] == dim) return true;
  return false;
}

/* A tensor that does not broadcast, such as one per lane, must have exactly the input's axes. So a
 * dim can be one of them only if the input and all such tensors have it. */
static bool dim_needs_loop(const vf_request *request, const vf_dim *dim) {
  bool in_input = false;
  for (int p = VF_SELF; p < request->op->info.param_count; p++) {
    const vf_tensor *tensor = vf_tensor_at(request, p);
    if (!tensor) continue;
    if (broadcasts(request->op, p))
      in_input |= has_dim(tensor, dim);
    else if (!has_dim(tensor, dim))
      return true;
  }
  return !in_input;
}

/* A kernel on whole tensors gives a meaning to every axis, so it always needs the loop. */
static bool needs_loop(const labelled_call *c) {
  const vf_op *op = c->request->op;
  const int positions = vf_count_positions(&c->frame);
  for (int p = 0; p < op->info.param_count; p++)
    if (argument_needs_loop(&op->params[p], &c->request->args[p], positions)) return true;
  for (int axis = 0; axis < c->looped.rank; axis++)
    if (dim_needs_loop(c->request, c->looped.items[axis].dim)) return true;
  return op->info.kind == VF_OP_TENSOR;
}

static bool all_broadcast(const vf_op *op) {
  for (int p = 0; p < op->info.param_count; p++)
    if (!broadcasts(op, p)) return false;
  return true;
}

/* Turns the looped dims into axes of one call. A tensor that does not broadcast may have a position
 * in the place of a dim that the op is given, so there those dims must stay next to the positions.
 */
static void join_loop(labelled_call *c) {
  const int count = c->looped.rank;
  const vf_labels inner = c->inner;
  c->inner = all_broadcast(c->request->op) ? c->frame : c->looped;
  for (; c->inner.rank < c->frame.rank; c->inner.rank++)
    c->inner.items[c->inner.rank] = inner.items[c->inner.rank - count];
  c->looped.rank = 0;
}

static vf_status choose_axes(labelled_call *c) {
  const vf_op *op = c->request->op;
  const vf_value *args = c->request->args;
  vf_labels own, given;
  VF_TRY(find_frame(c));
  if (works_in_frame(c->request)) VF_TRY(check_in_place(&c->frame, c->request->self));
  vf_labels_of(&own, c->request->self);
  VF_TRY(vf_dims_given(&given, op->info.kind == VF_OP_TENSOR ? &own : &c->frame, op, args));
  VF_TRY(check_keepdim(op, args));
  vf_split_frame(&c->looped, &c->inner, &c->frame, &given);
  const bool joins = !needs_loop(c);
  if (joins) join_loop(c);
  c->listed = c->looped;
  for (int axis = 0; axis < c->inner.rank; axis++)
    c->listed.items[c->listed.rank++] = c->inner.items[axis];
  if (joins) vf_follow_memory(&c->inner, c->request, &given);
  return vf_resolve_labels(&c->args, &c->inner, op, args);
}

/* ---- The axes of inputs and results ---- */

/* The axes of an input's bare view: the looped dims, the inner dims that it is bound to, and its
 * own positional axes. But broadcasting lines axes up from the right, so an input that broadcasts
 * and has an inner dim, or positions that a dim follows, gets all inner axes. An absent input has
 * only the looped dims. */
static vf_status input_axes(vf_labels *axes, const labelled_call *c, int p) {
  const vf_tensor *input = vf_tensor_at(c->request, p);
  *axes = c->looped;
  if (!input) return VF_OK;
  if (vf_has_brackets(c->request->op) && broadcasts(c->request->op, p))
    return vf_add_entry_axes(axes, &c->entries, &c->inner, p);
  bool whole = p == VF_SELF && c->request->inplace;
  whole |=
      broadcasts(c->request->op, p) && vf_rank(input) > 0 && c->inner.items[c->inner.rank - 1].dim;
  for (int axis = 0; axis < c->inner.rank; axis++)
    whole |= broadcasts(c->request->op, p) && has_dim(input, c->inner.items[axis].dim);
  for (int axis = 0; axis < c->inner.rank; axis++)
    if (whole || has_dim(input, c->inner.items[axis].dim))
      VF_TRY(vf_insert_label(axes, axes->rank, c->inner.items[axis]));
  for (int position = 0; !whole && position < vf_rank(input); position++)
    VF_TRY(vf_insert_label(axes, axes->rank, VF_NO_LABEL));
  return VF_OK;
}

/* Not inlined, so that the large vf_geometry is off the stack before the kernel runs. */
static VF_NOINLINE void inherit_labels(vf_labels *labels, const labelled_call *c,
                                       const vf_result *result) {
  vf_geometry g;
  vf_get_result_geometry(&g, result);
  vf_inherit_labels(labels, &c->inner, &g);
}

/* The labels of a result: the looped dims, then those that its axes inherit. An axis whose length
 * the op chooses, as topk does, becomes positional even if that length happens to be its dim's. */
static vf_status result_labels(vf_labels *labels, const labelled_call *c, const vf_plan *plan,
                               int index) {
  const vf_result *result = &plan->results[index];
  const vf_result_shape *shape = &result->shape;
  inherit_labels(labels, c, result);
  if (vf_has_brackets(c->request->op)) VF_TRY(vf_label_entries(labels, &c->entries, plan, index));
  for (int axis = 0; axis < shape->rank; axis++) {
    vf_label *label = &labels->items[axis];
    if (!label->dim) continue;
    const bool resized = plan->resized && vf_has_axis(plan->axes, shape->origin[axis]);
    if (resized || shape->sizes[axis] != label->dim->size) label->dim = NULL;
  }
  for (int axis = 0; axis < c->looped.rank; axis++)
    VF_TRY(vf_insert_label(labels, axis, c->looped.items[axis]));
  return VF_OK;
}

/* A gradient has the labels of its tensor. An axis without a name takes that of the input's axis
 * that it lines up with. */
static void gradient_labels(vf_labels *labels, const labelled_call *c, const vf_plan *plan,
                            int index) {
  const int p = vf_differentiated_param(plan, index);
  const vf_tensor *tensor = vf_tensor_at(c->request, p);
  vf_labels inherited;
  labels->rank = 0;
  if (!tensor) return;
  vf_labels_of(labels, tensor);
  if (vf_has_brackets(c->request->op)) {
    vf_name_gradient(labels, &c->entries, p);
    return;
  }
  inherit_labels(&inherited, c, &plan->results[index]);
  for (int from_right = 1; from_right <= vf_rank(tensor); from_right++) {
    vf_label *label = &labels->items[labels->rank - from_right];
    const char *name = inherited.items[inherited.rank - from_right].name;
    if (!label->name && vf_find_name(labels, name) == VF_NOT_FOUND) label->name = name;
  }
}

/* `axes` are those of the bare result, and `labels` those that the caller sees. */
static vf_status describe_result(vf_labels *axes, vf_labels *labels, const labelled_call *c,
                                 const vf_plan *plan, int index) {
  if (plan->results[index].shape_of) {
    gradient_labels(labels, c, plan, index);
    return input_axes(axes, c, vf_differentiated_param(plan, index));
  }
  VF_TRY(result_labels(axes, c, plan, index));
  *labels = *axes;
  vf_list_dims_as(labels, &c->listed);
  return VF_OK;
}

/* ---- Making the call on bare tensors ---- */

/* Makes a bare view, which lasts until the end of the call. */
static vf_status align(const vf_tensor **bare, labelled_call *c, const vf_tensor *tensor,
                       const vf_labels *axes) {
  VF_TRY(vf_align(&c->owned[c->owned_count], tensor, axes));
  *bare = c->owned[c->owned_count++];
  return VF_OK;
}

/* A tensor kernel may move a dim that it is given, as a quarter turn does. Its backward op expects
 * the result's gradient with the dim in that new place. If the gradient does not fit there, `axes`
 * stay as they are, and the backward op judges its shape. */
static VF_NOINLINE void follow_result(vf_labels *axes, const labelled_call *c, int seed) {
  const vf_request forward = vf_forward_request(&c->bare);
  const vf_tensor *grad = vf_tensor_at(c->request, seed);
  vf_labels result, own;
  vf_labels_of(&own, grad);
  vf_plan plan;
  if (forward.op && vf_plan_iteration(&plan, &forward, c->looped.rank) == VF_OK &&
      result_labels(&result, c, &plan, vf_seeded_result(&c->bare.op->params[seed])) == VF_OK &&
      vf_count_positions(&result) == vf_rank(grad) &&
      vf_check_has_dims(&result, "the result", &own, "grad") == VF_OK)
    *axes = result;
}

static vf_status align_input(const vf_tensor **bare, labelled_call *c, int p) {
  const vf_op *op = c->request->op;
  const vf_tensor *input = vf_tensor_at(c->request, p);
  vf_labels axes;
  if (!input) return VF_OK;
  VF_TRY(input_axes(&axes, c, p));
  if (op->info.kind == VF_OP_TENSOR && p != VF_SELF && op->params[p].seeds &&
      vf_count_dims(&c->inner) > 0)
    follow_result(&axes, c, p);
  return align(bare, c, input, &axes);
}

/* The parameters go from last to first, since follow_result needs those after the seeds. */
static vf_status align_inputs(labelled_call *c) {
  const vf_request *request = c->request;
  c->bare = *request;
  c->bare.args = c->args.values;
  c->bare.out = NULL;
  VF_TRY(align_input(&c->bare.self, c, VF_SELF));
  for (int p = request->op->info.param_count - 1; p >= 0; p--)
    VF_TRY(align_input(&c->args.values[p].tensor, c, p));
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

/* ---- The three forms of a call ---- */

static vf_status run_new_results(vf_tensor **results, labelled_call *c) {
  const int count = c->request->op->info.result_count;
  vf_tensor *bare[VF_MAX_RESULTS], *made[VF_MAX_RESULTS] = {NULL};
  vf_labels axes, labels;
  VF_TRY(run_bare(bare, &c->plan, c));
  vf_status status = VF_OK;
  for (int i = 0; i < count; i++) {
    const bool is_wanted = vf_is_wanted(c->request, i);
    if (status == VF_OK && is_wanted) status = describe_result(&axes, &labels, c, &c->plan, i);
    if (status != VF_OK || !is_wanted)
      vf_release(bare[i]);
    else
      status = vf_unalign(&made[i], bare[i], &axes, &labels);
  }
  if (status != VF_OK) vf_release_all(made, count);
  for (int i = 0; i < count && status == VF_OK; i++) results[i] = made[i];
  return status;
}

static vf_status run_in_place(labelled_call *c) {
  c->out[0] = (vf_tensor *)c->bare.self;
  c->bare.out = c->out;
  VF_TRY(run_bare(NULL, &c->plan, c));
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
  vf_labels axes, result;
  VF_TRY(vf_explain_dims(vf_plan_iteration(&c->plan, &c->bare, c->looped.rank), &c->inner));
  for (int i = 0; i < count; i++) {
    c->out[i] = NULL;
    if (!out[i]) continue;
    VF_TRY(describe_result(&axes, &result, c, &c->plan, i));
    VF_TRY(match_out(&c->out_labels[i], out[i], &result));
    VF_TRY(align((const vf_tensor **)&c->out[i], c, out[i], &axes));
  }
  c->bare.out = c->out;
  VF_TRY(run_bare(NULL, &c->plan, c));
  for (int i = 0; i < count; i++)
    if (out[i]) VF_TRY(vf_adopt_names(out[i], &c->out_labels[i]));
  return VF_OK;
}

static vf_status run(vf_tensor **results, labelled_call *c) {
  VF_TRY(choose_axes(c));
  VF_TRY(align_inputs(c));
  if (!c->request->out) return run_new_results(results, c);
  return works_in_frame(c->request) ? run_in_place(c) : run_out(c);
}

/* The call is on the heap, since the kernel may need most of a small stack. */
vf_status vf_labelled_op(vf_tensor **results, const vf_request *request) {
  labelled_call *c = vf_allocate(sizeof *c);
  if (!c) return VF_ERR_NOMEM;
  c->request = request;
  c->owned_count = 0;
  const vf_status status = run(results, c);
  vf_release_all(c->owned, c->owned_count);
  vf_free(c);
  return status;
}
