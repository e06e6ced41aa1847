/* Every op and view in the table, by name and by dim, against the same one by position. */
#include <viewfold/detail/check.h>
#include <viewfold/engine.h>

#include "awkward.h"
#include "kept.h"

enum { SAMPLES = 24, MAX_TENSORS = 1 + VF_MAX_PARAMS };

typedef enum form { FRESH, OUT, IN_PLACE } form;

/* A call whose tensors and axes can be replaced. Tensor 0 is self, and p + 1 is argument p. */
typedef struct call {
  const vf_op *op;
  vf_tensor *tensors[MAX_TENSORS];
  vf_value args[VF_MAX_PARAMS];
  vf_axis lists[VF_MAX_PARAMS][VF_SAMPLE_LIST];
} call;

#define FOR_EACH_TENSOR(t, c)                \
  for (int(t) = 0; (t) < MAX_TENSORS; (t)++) \
    if ((c)->tensors[t])

static void copy_call(call *copy, const call *c) {
  *copy = *c;
  for (int p = 0; p < c->op->info.param_count; p++) {
    if (c->op->params[p].info.type != VF_TYPE_DIMS) continue;
    for (int i = 0; i < c->args[p].axes.count; i++) copy->lists[p][i] = c->args[p].axes.items[i];
    copy->args[p].axes.items = copy->lists[p];
  }
}

/* The axes that a copied call gives by position among its input's own, in order. */
static int axes_given(vf_axis **axes, call *c) {
  int count = 0;
  for (int p = 0; p < c->op->info.param_count; p++) {
    const vf_param *param = &c->op->params[p];
    if (param->added_axes > 0) continue;
    if (param->info.type == VF_TYPE_DIM && c->args[p].axis.kind == VF_AXIS_POSITION)
      axes[count++] = &c->args[p].axis;
    for (int i = 0; param->info.type == VF_TYPE_DIMS && i < c->args[p].axes.count; i++)
      axes[count++] = &c->lists[p][i];
  }
  return count;
}

static bool broadcasts(const call *c, int tensor) {
  const vf_op_kind kind = c->op->info.kind;
  return (kind == VF_OP_FOLD || kind == VF_OP_POINTWISE) &&
         (tensor == 0 || c->op->params[tensor - 1].role == VF_PER_ELEMENT);
}

static void gather_args(vf_value *args, const call *c) {
  for (int p = 0; p < c->op->info.param_count; p++)
    args[p] = c->tensors[p + 1] ? (vf_value){.tensor = c->tensors[p + 1]} : c->args[p];
}

/* What becomes of the lanes' axes in one result of a call by position. */
typedef enum fate { KEPT, REDUCED, RESIZED, ABSENT, AS_ITS_TENSOR } fate;

static void plan_call(vf_plan *plan, const call *c) {
  vf_value args[VF_MAX_PARAMS];
  vf_tensor *made, **places[VF_MAX_RESULTS];
  for (int i = 0; i < VF_MAX_RESULTS; i++) places[i] = &made;
  gather_args(args, c);
  assert_true(vf_plan_start(plan, c->op, &(vf_targets){.fresh = places}, NULL, 0));
  assert_ok(c->op->plan(plan, c->tensors[0], args));
}

static bool has_brackets(const vf_op *op) { return op->axes && op->axes->tensors; }

/* With brackets and `dim`, an entry stays the axis that it was only if it is the same as self's. */
static fate fate_of_entry(const vf_plan *plan, int result) {
  const vf_brackets *all = plan->op->axes->tensors, *own = &all[plan->operand_count + result];
  if (own->rank == 0) return REDUCED;
  return strcmp(own->text, all[0].text) == 0 ? KEPT : RESIZED;
}

static fate fate_of(const call *c, int result) {
  vf_plan plan;
  plan_call(&plan, c);
  const vf_result *planned = &plan.results[result];
  if (has_brackets(c->op) && (!planned->shape_of || planned->shape_of->tensor))
    return fate_of_entry(&plan, result);
  if (planned->shape_of && planned->shape_of->tensor && planned->role == VF_PER_LANE)
    return AS_ITS_TENSOR;
  if (planned->shape_of) return planned->shape_of->tensor ? KEPT : ABSENT;
  return planned->role == VF_PER_LANE ? REDUCED : plan.resized ? RESIZED : KEPT;
}

static bool keeps_dims(const call *c) {
  for (int p = 0; p < c->op->info.param_count; p++)
    if (c->op->params[p].is_keepdim) return c->args[p].boolean;
  return false;
}

typedef struct outcome {
  vf_status status;
  int count;
  vf_tensor *items[128];
} outcome;

/* The out form writes to copies of what the fresh form gave, once they are cleared. */
static outcome run(const call *c, form how) {
  const vf_op *op = c->op;
  vf_value args[VF_MAX_PARAMS];
  gather_args(args, c);
  outcome o = {.count = op->info.result_count};
  if (op->info.list) {
    vf_tensor_list list = {NULL, 0};
    o.status = vf_op_call_list(op, &list, c->tensors[0], args);
    assert_true(list.count <= COUNT_OF(o.items));
    for (o.count = 0; o.count < list.count; o.count++)
      o.items[o.count] = vf_retain(list.items[o.count]);
    vf_tensor_list_release(&list);
  } else if (how == IN_PLACE) {
    assert_ok(vf_clone(&o.items[0], c->tensors[0]));
    o.status = vf_op_call_inplace(op, o.items[0], args);
  } else {
    o.status = vf_op_call(op, o.items, c->tensors[0], args);
  }
  for (int i = 0; i < o.count; i++) kept(o.items[i]);
  if (how != OUT || o.status != VF_OK) return o;
  for (int i = 0; i < o.count; i++) assert_ok(vf_fill_(o.items[i], VF_SCALAR(1)));
  o.status = vf_op_call_out(op, o.items, c->tensors[0], args);
  return o;
}

/* Whether there are results to compare. */
static bool same_status(const outcome *actual, const outcome *expected) {
  if (actual->status != expected->status)
    fail_msg("status %d, but %d by position: %s", actual->status, expected->status,
             vf_last_error());
  if (actual->status == VF_OK) assert_int_equal(actual->count, expected->count);
  return actual->status == VF_OK;
}

/* Sums may be taken in another order, when there are more axes to vectorise across. */
static void assert_close(const vf_tensor *actual, const vf_tensor *expected) {
  const size_t bytes = vf_dtype_size(vf_dtype_of(expected));
  assert_near(actual, expected, bytes == 2 ? 1e-2 : 1e-4);
}

/* The dims that the tensor has become its first axes, in the order of `axes`. */
static vf_tensor *all_positional(const vf_tensor *tensor, vf_dim *const *dims, vf_axes axes) {
  vf_subscript order[VF_MAX_RANK];
  const vf_dims own = vf_bound_dims(tensor);
  int count = 0;
  for (int i = 0; i < axes.count; i++)
    for (int k = 0; k < own.count; k++)
      if (own.items[k] == dims[axes.items[i].position])
        order[count++] = vf_subscript_dim(own.items[k]);
  assert_int_equal(count, own.count);
  return CALL(vf_order, tensor, vf_subscripts_of(order, count));
}

/* Gives the operands that broadcast one shape, so that an axis is the same in all. */
static void broadcast_operands(call *c) {
  vf_shape shape = {0}, widened;
  FOR_EACH_TENSOR(t, c) {
    if (!broadcasts(c, t)) continue;
    assert_ok(vf_broadcast_shapes(&widened, vf_ints_of(shape.items, shape.rank),
                                  vf_sizes(c->tensors[t])));
    shape = widened;
  }
  FOR_EACH_TENSOR(t, c) {
    if (broadcasts(c, t))
      c->tensors[t] = CALL(vf_expand, c->tensors[t], vf_ints_of(shape.items, shape.rank));
  }
}

/* ---- By name ---- */

static const char *const NAMES[VF_SAMPLE_LIST] = {"a", "b", "c", "d", "e", "f"};

/* A reduction drops the names of its axes, and the others stay in order. */
static void check_reduced_names(const vf_tensor *result, int rank, unsigned dropped) {
  for (int axis = 0, own = 0; axis < rank; axis++)
    if (!(dropped >> axis & 1)) assert_string_equal(vf_name(result, own++), NAMES[axis]);
}

/* Along an axis that kept its name, a view steps through the axis of that name, unless it is a
 * formula's copy. */
static void check_view_names(const vf_tensor *view, const vf_tensor *self, const vf_op *op) {
  if (op->axes && op->view.may_copy && vf_base_of(view) != vf_base_of(self)) return;
  for (int axis = 0; axis < vf_rank(view); axis++) {
    const char *name = vf_name(view, axis);
    if (!name || vf_size(view, axis) < 2 || vf_numel(view) == 0) continue;
    const int64_t from = name[0] - 'a', stride = vf_stride(self, from);
    assert_int_equal(vf_stride(view, axis) % stride, 0);
    assert_true(llabs(vf_stride(view, axis) / stride) < vf_size(self, from));
  }
}

/* Each leading axis of a result has the name of the one of self that it lines up with. */
static void check_leading_names(const vf_tensor *result, const call *c, int index) {
  vf_plan plan;
  plan_call(&plan, c);
  const vf_brackets *all = c->op->axes->tensors, *own = &all[plan.operand_count + index];
  int in_self = vf_rank(c->tensors[0]), in_result = vf_rank(result);
  for (int after = 0; in_self > 0 && in_result > 0; after++) {
    const bool at_entries =
        !plan.axes ? after == 0 : plan.axes >> (plan.input.rank - 1 - after) & 1;
    if (at_entries) in_self -= all[0].rank, in_result -= own->rank;
    const bool lies_along_dim = plan.axes && own->rank > 0 && vf_rank(result) == 1;
    if (in_self > 0 && in_self <= VF_SAMPLE_LIST && in_result > 0 && !lies_along_dim)
      assert_string_equal(vf_name(result, in_result - 1), NAMES[in_self - 1]);
    in_self--, in_result--;
  }
}

static bool by_name(call *plain, form how, rng *r) {
  (void)r;
  broadcast_operands(plain);
  const int rank = vf_rank(plain->tensors[0]);
  call named;
  copy_call(&named, plain);
  FOR_EACH_TENSOR(t, plain) {
    /* The same names would be wrong for tensors with other brackets than self's. */
    if (vf_rank(plain->tensors[t]) == rank && (t == 0 || !has_brackets(plain->op)))
      named.tensors[t] = CALL(vf_rename, plain->tensors[t], vf_names_of(NAMES, rank));
  }
  vf_axis *axes[VF_MAX_RANK];
  const int count = rank > 0 ? axes_given(axes, &named) : 0;
  unsigned given = 0;
  for (int i = 0; i < count; i++) {
    const int64_t axis = (axes[i]->position + rank) % rank;
    given |= 1U << axis;
    *axes[i] = vf_axis_named(NAMES[axis]);
  }
  const outcome expected = run(plain, how), actual = run(&named, how);
  if (!same_status(&actual, &expected)) return false;
  const vf_op *op = plain->op;
  for (int i = 0; i < actual.count; i++) {
    assert_same(actual.items[i], expected.items[i]);
    if (op->info.kind == VF_OP_VIEW)
      check_view_names(actual.items[i], named.tensors[0], op);
    else if (fate_of(plain, i) == ABSENT)
      assert_int_equal(vf_rank(actual.items[i]), 0);
    else if (fate_of(plain, i) == AS_ITS_TENSOR && count > 0)
      check_reduced_names(actual.items[i], rank, vf_rank(actual.items[i]) < rank ? given : 0);
    else if (has_brackets(op))
      check_leading_names(actual.items[i], plain, i);
    else if (op->info.kind == VF_OP_POINTWISE || (op->info.kind != VF_OP_TENSOR && count > 0))
      check_reduced_names(actual.items[i], rank,
                          fate_of(plain, i) == REDUCED && !keeps_dims(plain) ? given : 0);
  }
  return true;
}

/* ---- Given its axes as dims ---- */

/* Binds the axes that `dims` has a dim for, if the tensor has self's rank and their sizes. By
 * position the same axes come first, in `order`. */
static void bind_given(vf_tensor **bound, vf_tensor **plain, vf_dim *const *dims, vf_axes order) {
  vf_subscript at[VF_SAMPLE_LIST];
  if (vf_rank(*plain) != order.count) return;
  bool fits = true;
  for (int axis = 0; axis < order.count; axis++) {
    at[axis] = dims[axis] ? vf_subscript_dim(dims[axis]) : VF_WHOLE;
    fits &= !dims[axis] || vf_dim_size(dims[axis]) == vf_size(*plain, axis);
  }
  vf_tensor *permuted = CALL(vf_permute, *plain, order);
  *bound = fits ? CALL(vf_index, *plain, vf_subscripts_of(at, order.count)) : permuted;
  *plain = permuted;
}

/* A dim stays with its axis, also where the op moves that axis, as a quarter turn does. */
static vf_tensor *in_input_order(const vf_tensor *result, const call *c, int index) {
  if (c->op->info.kind != VF_OP_TENSOR) return (vf_tensor *)result;
  vf_plan plan;
  plan_call(&plan, c);
  const vf_result_shape *g = &plan.results[index].shape;
  vf_axis order[VF_MAX_RANK];
  for (int axis = 0; axis < g->rank; axis++) {
    if (g->origin[axis] == VF_NEW_AXIS || g->origin[axis] >= g->rank) return (vf_tensor *)result;
    order[g->origin[axis]] = vf_axis_at(axis);
  }
  return CALL(vf_permute, result, vf_axes_of(order, g->rank));
}

/* So by position, the backward op of such an op takes a grad with dims in the order of the result.
 */
static void order_grad_as_result(call *plain, const call *bound) {
  const vf_op *op = plain->op;
  if (op->info.kind != VF_OP_TENSOR || !op->gradient_of) return;
  vf_value args[VF_MAX_PARAMS];
  vf_tensor *made, **places[] = {&made};
  vf_plan plan;
  const vf_op *forward;
  vf_axis order[VF_MAX_RANK];
  gather_args(args, plain);
  assert_ok(vf_find_op(&forward, NULL, op->gradient_of));
  assert_true(vf_plan_start(&plan, forward, &(vf_targets){.fresh = places}, NULL, 0));
  if (forward->plan(&plan, plain->tensors[0], args + 1) != VF_OK) return;
  const vf_result_shape *g = &plan.results[0].shape;
  if (vf_bound_dims(bound->tensors[1]).count == 0 || g->rank != vf_rank(plain->tensors[1])) return;
  for (int axis = 0; axis < g->rank; axis++) {
    if (g->origin[axis] == VF_NEW_AXIS) return;
    order[axis] = vf_axis_at(g->origin[axis]);
  }
  plain->tensors[1] = CALL(vf_permute, plain->tensors[1], vf_axes_of(order, g->rank));
}

/* The tensor of `c` whose gradient a result is. `plain` is the same call without dims. */
static const vf_tensor *differentiated(const call *c, const call *plain, int result) {
  vf_plan plan;
  plan_call(&plan, plain);
  const char *name = plan.results[result].shape_of->name;
  for (int p = 0; p < c->op->info.param_count; p++)
    if (strcmp(c->op->params[p].info.name, name) == 0) return c->tensors[p + 1];
  return c->tensors[0];
}

static void assert_same_dims(const vf_tensor *actual, const vf_tensor *expected) {
  const vf_dims own = vf_bound_dims(actual), wanted = vf_bound_dims(expected);
  assert_int_equal(own.count, wanted.count);
  for (int i = 0; i < own.count; i++) assert_ptr_equal(own.items[i], wanted.items[i]);
}

static bool by_dim(call *plain, form how, rng *r) {
  (void)r;
  const vf_op *op = plain->op;
  broadcast_operands(plain);
  const int rank = vf_rank(plain->tensors[0]);
  call bound;
  copy_call(&bound, plain);
  vf_axis *positions[VF_MAX_RANK], *axes[VF_MAX_RANK], order[VF_SAMPLE_LIST];
  const int count = axes_given(positions, plain);
  if (axes_given(axes, &bound) == 0 || rank == 0) return false;

  vf_dim *dims[VF_SAMPLE_LIST] = {NULL};
  int places[VF_SAMPLE_LIST] = {0}, given = 0;
  for (int i = 0; i < count; i++) {
    const int64_t axis = (axes[i]->position + rank) % rank;
    if (!dims[axis]) {
      dims[axis] = sized_dim(NAMES[axis], vf_size(plain->tensors[0], axis));
      order[places[axis] = given++] = vf_axis_at(axis);
    }
    *axes[i] = vf_axis_bound(dims[axis]);
    *positions[i] = vf_axis_at(places[axis]);
  }
  for (int axis = 0, place = given; axis < rank; axis++)
    if (!dims[axis]) order[place++] = vf_axis_at(axis);
  FOR_EACH_TENSOR(t, plain) {
    bind_given(&bound.tensors[t], &plain->tensors[t], dims, vf_axes_of(order, rank));
  }
  order_grad_as_result(plain, &bound);

  const outcome actual = run(&bound, how);
  const outcome expected =
      keeps_dims(plain) ? (outcome){.status = VF_ERR_DIM_BIND} : run(plain, how);
  if (!same_status(&actual, &expected)) return false;
  for (int i = 0; i < actual.count; i++) {
    vf_tensor *result = actual.items[i];
    const bool dims_stay = op->info.kind != VF_OP_VIEW && fate_of(plain, i) == KEPT;
    if (op->gradient_of && (has_brackets(op) || fate_of(plain, i) == AS_ITS_TENSOR))
      assert_same_dims(result, differentiated(&bound, plain, i));
    else if (op->info.kind != VF_OP_TENSOR)
      assert_int_equal(vf_bound_dims(result).count, dims_stay ? given : 0);
    assert_close(all_positional(result, dims, vf_axes_of(order, given)),
                 in_input_order(expected.items[i], plain, i));
  }
  return true;
}

/* ---- Looped over dims that it is not given ---- */

/* The same elements in other places, so that an index tensor stays valid. */
static vf_tensor *rotated(const vf_tensor *tensor, int64_t by) {
  vf_tensor *line = CALL(vf_reshape, tensor, VF_INTS(vf_numel(tensor)));
  return CALL(vf_view, CALL(vf_roll, line, VF_INTS(by), VF_AXES(0)), vf_sizes(tensor));
}

/* Two more leading axes, with other elements at each of their indices. */
static vf_tensor *batch_of(const vf_tensor *tensor, int64_t rows, int64_t columns) {
  int64_t sizes[VF_SAMPLE_LIST + 2] = {rows, columns};
  for (int axis = 0; axis < vf_rank(tensor); axis++) sizes[axis + 2] = vf_size(tensor, axis);
  vf_tensor *batch = CALL(vf_empty, vf_dtype_of(tensor), vf_ints_of(sizes, vf_rank(tensor) + 2));
  for (int64_t n = 0; n < rows * columns; n++)
    assert_ok(vf_assign_(batch, VF_AT(n / columns, n % columns), rotated(tensor, n)));
  return batch;
}

static vf_tensor *turn_of(const vf_tensor *tensor, vf_dim *dim, int64_t index) {
  const vf_dims own = vf_bound_dims(tensor);
  for (int i = 0; i < own.count; i++)
    if (own.items[i] == dim) return CALL(vf_index_along, tensor, VF_AT(dim), VF_AT(index));
  return (vf_tensor *)tensor;
}

/* Each tensor has some of two dims, in either order. Self has at least one, and in place both. */
static vf_tensor *bind_some(const vf_tensor *tensor, vf_dim *const *dims, int least, bool awkward,
                            rng *r) {
  const int64_t count = rng_between(r, least, 2), first = rng_between(r, 0, 1);
  vf_dim *a = dims[first], *b = dims[1 - first];
  vf_tensor *batch =
      batch_of(tensor, count > 0 ? vf_dim_size(a) : 1, count > 1 ? vf_dim_size(b) : 1);
  if (awkward && vf_rank(batch) <= AWKWARD_MAX_RANK) batch = kept(awkward_layout(r, batch));
  if (count == 2) return AT(batch, a, b);
  return count == 1 ? AT(batch, a, 0) : AT(batch, 0, 0);
}

static call turn_of_call(const call *looped, vf_dim *const *dims, int64_t row, int64_t column) {
  call turn = *looped;
  FOR_EACH_TENSOR(t, looped) {
    turn.tensors[t] = turn_of(turn_of(looped->tensors[t], dims[0], row), dims[1], column);
  }
  return turn;
}

/* A dim that none of the tensors has is not looped over. */
static int64_t count_turns(const call *looped, const vf_dim *dim) {
  FOR_EACH_TENSOR(t, looped) {
    const vf_dims own = vf_bound_dims(looped->tensors[t]);
    for (int i = 0; i < own.count; i++)
      if (own.items[i] == dim) return vf_dim_size(dim);
  }
  return 1;
}

/* A gradient has the dims of its tensor, and each turn adds to its slice of it. */
static void check_gradient(const call *looped, const vf_tensor *actual, int result,
                           vf_dim *const *dims) {
  vf_tensor *totals = CALL(vf_clone, CALL(vf_cast, actual, VF_FLOAT64));
  assert_ok(vf_fill_(totals, VF_SCALAR(0)));
  const int64_t rows = count_turns(looped, dims[0]), columns = count_turns(looped, dims[1]);
  for (int64_t n = 0; n < rows * columns; n++) {
    const int64_t row = n / columns, column = n % columns;
    const call turn = turn_of_call(looped, dims, row, column);
    vf_tensor *total = turn_of(turn_of(totals, dims[0], row), dims[1], column);
    assert_ok(vf_add_out(total, total, run(&turn, FRESH).items[result]));
  }
  const vf_axes both = VF_AXES(0, 1);
  assert_close(all_positional(actual, dims, both),
               CALL(vf_cast, all_positional(totals, dims, both), vf_dtype_of(actual)));
}

static void check_turns(const call *looped, const outcome *actual, form how, vf_dim *const *dims) {
  for (int64_t n = 0; n < vf_dim_size(dims[0]) * vf_dim_size(dims[1]); n++) {
    const int64_t row = n / vf_dim_size(dims[1]), column = n % vf_dim_size(dims[1]);
    const call turn = turn_of_call(looped, dims, row, column);
    const outcome expected = run(&turn, how);
    assert_true(same_status(actual, &expected));
    for (int i = 0; i < actual->count; i++)
      assert_close(turn_of(turn_of(actual->items[i], dims[0], row), dims[1], column),
                   expected.items[i]);
  }
}

static bool looped(call *plain, form how, rng *r) {
  const vf_op *op = plain->op;
  const outcome once = run(plain, how);
  /* Where a turn lies in the storage has no counterpart by position. */
  if (once.status != VF_OK || op->view.relative_to_storage) return false;
  vf_dim *const dims[] = {sized_dim("i", rng_between(r, 0, 7) ? 3 : 0),
                          sized_dim("j", rng_between(r, 1, 2))};
  const bool awkward = op->info.kind != VF_OP_VIEW || op->view.may_copy;
  const char *backend = rng_between(r, 0, 3) ? "host" : "packed";
  call c = *plain;
  FOR_EACH_TENSOR(t, plain) {
    const int least = t > 0 ? 0 : how == IN_PLACE ? 2 : 1;
    c.tensors[t] = moved_to(backend, bind_some(plain->tensors[t], dims, least, awkward, r));
  }
  const outcome actual = run(&c, how);
  assert_true(same_status(&actual, &once));
  for (int i = 0; i < actual.count; i++) {
    assert_shape(actual.items[i], vf_sizes(once.items[i]));
    assert_int_equal(vf_dtype_of(actual.items[i]), vf_dtype_of(once.items[i]));
    if (!op->gradient_of) continue;
    assert_same_dims(actual.items[i], differentiated(&c, plain, i));
    check_gradient(&c, actual.items[i], i, dims);
  }
  if (!op->gradient_of) check_turns(&c, &actual, how, dims);
  return true;
}

/* ---- Over the table ---- */

/* False if the sample gave nothing to compare. */
typedef bool law(call *plain, form how, rng *r);

static bool try_sample(law *holds, const vf_sample *sample, rng *r) {
  const vf_op *op = sample->op;
  call given = {.op = op, .tensors = {sample->self}}, plain;
  for (int p = 0; p < op->info.param_count; p++) {
    given.args[p] = sample->args[p];
    if (op->params[p].info.type == VF_TYPE_TENSOR)
      given.tensors[p + 1] = (vf_tensor *)sample->args[p].tensor;
  }
  copy_call(&plain, &given);
  const int64_t last = op->info.inplace ? IN_PLACE : op->info.kind == VF_OP_VIEW ? FRESH : OUT;
  return holds(&plain, (form)rng_between(r, FRESH, last), r);
}

static const char *current_op;

static int try_op(law *holds, const vf_op *op, rng *r) {
  int compared = 0;
  current_op = op->info.name;
  for (int n = 0; n < SAMPLES; n++) {
    vf_sample sample;
    assert_ok(vf_engine_sample(&sample, op, rng_bits(r), false));
    compared += try_sample(holds, &sample, r);
    release_kept(NULL);
    vf_engine_release_sample(&sample);
  }
  current_op = NULL;
  return compared;
}

/* Returns how many ops had something to compare. A view without a geometry has no dense input. */
static int try_table(law *holds, int *total) {
  rng r = rng_seeded(5);
  int compared = 0;
  *total = 0;
  for (int m = 0; vf_loaded_module(m); m++) {
    const vf_module *module = vf_loaded_module(m);
    for (int i = 0; i < module->op_count; i++) {
      const vf_op *op = module->ops[i];
      if (op->info.kind == VF_OP_VIEW && !op->view.geometry) continue;
      compared += try_op(holds, op, &r) > 0;
      ++*total;
    }
  }
  return compared;
}

static void every_op_takes_names(void **state) {
  (void)state;
  int total;
  const int compared = try_table(by_name, &total);
  assert_int_equal(compared, total);
}

static bool takes_an_axis(const vf_op *op) {
  for (int p = 0; p < op->info.param_count; p++) {
    const vf_type type = op->params[p].info.type;
    if ((type == VF_TYPE_DIM || type == VF_TYPE_DIMS) && op->params[p].added_axes == 0) return true;
  }
  return false;
}

/* The pointwise ops, and some views, take no axis. */
static void every_op_takes_dims(void **state) {
  (void)state;
  int total, with_axes = 0;
  for (int m = 0; vf_loaded_module(m); m++)
    for (int i = 0; i < vf_loaded_module(m)->op_count; i++)
      with_axes += takes_an_axis(vf_loaded_module(m)->ops[i]);
  assert_int_equal(try_table(by_dim, &total), with_axes);
}

/* All but as_strided, which test_dims.c has. */
static void every_op_loops_over_dims(void **state) {
  (void)state;
  int total;
  const int compared = try_table(looped, &total);
  assert_int_equal(compared, total - 1);
}

static int name_the_culprit(void **state) {
  if (current_op) print_error("The op was %s.\n", current_op);
  return release_kept(state);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(every_op_takes_names, name_the_culprit),
      cmocka_unit_test_teardown(every_op_takes_dims, name_the_culprit),
      cmocka_unit_test_teardown(every_op_loops_over_dims, name_the_culprit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
