/* Every op of the module `indexing` against its twin, on seeded random shapes, strides, axes and
 * dtypes, in each of its forms and on each built-in back end. */
#include "reference.h"

#define CASES_PER_OP 130

/* How an op's other tensors and axes must relate to self. */
typedef enum needs { ONE_AXIS, SLICES, ELEMENTS, VECTORS, ANY_TWO, PLANE, NEW_PLANE } needs;

typedef struct twin {
  const char *name;
  twin_fn *answer;
  needs needs;
} twin;

static const twin twins[] = {{"index_select", slow_index_select, SLICES},
                             {"gather", slow_gather, ELEMENTS},
                             {"index_add", slow_index_add, SLICES},
                             {"index_copy", slow_index_copy, SLICES},
                             {"index_fill", slow_index_fill, SLICES},
                             {"scatter", slow_scatter, ELEMENTS},
                             {"scatter_add", slow_scatter_add, ELEMENTS},
                             {"scatter_reduce", slow_scatter_reduce, ELEMENTS},
                             {"cross", slow_cross, VECTORS},
                             {"renorm", slow_renorm, ONE_AXIS},
                             {"diff", slow_diff, ONE_AXIS},
                             {"roll", slow_roll, ANY_TWO},
                             {"rot90", slow_rot90, PLANE},
                             {"diag_embed", slow_diag_embed, NEW_PLANE},
                             {"diagonal_scatter", slow_diagonal_scatter, PLANE}};

typedef struct trial {
  const twin *twin;
  const vf_op *op;
  question q;
  shape shape; /* of self as the op sees it */
  int axes;    /* that the dims count in */
  bool flatten;
  vf_tensor *self, *index, *source;
  int64_t shifts[2];
  vf_axis dims[2];
} trial;

static void choose_shape_and_axes(trial *t, rng *r, int64_t most) {
  const needs needs = t->twin->needs;
  const int least = needs == PLANE ? 2 : needs == VECTORS || needs == NEW_PLANE;
  do t->shape = awkward_shape(r, needs == NEW_PLANE ? 100 : most);
  while (t->shape.rank < least || t->shape.rank + (needs == NEW_PLANE) > AWKWARD_MAX_RANK);
  t->axes = t->shape.rank + (needs == NEW_PLANE || t->shape.rank == 0);
  t->q.dim = rng_between(r, 0, t->axes - 1);
  do t->q.other_dim = rng_between(r, 0, t->axes - 1);
  while (needs >= PLANE && t->q.other_dim == t->q.dim);
  for (int axis = 0; needs == VECTORS && axis < t->axes; axis++)
    if (axis == t->q.dim || one_in(r, 5)) t->shape.sizes[axis] = axis == t->q.dim ? 3 : 1;
  t->self = awkward_tensor(r, t->q.dtype, sizes_of(&t->shape));
  t->flatten = needs <= ELEMENTS && one_in(r, 8);
  if (!t->flatten) return;
  t->shape = (shape){1, {vf_numel(t->self)}};
  t->q.dim = 0;
}

static vf_tensor *random_index(rng *r, const shape *s, int64_t size) {
  const vf_dtype dtypes[] = {VF_INT64, VF_INT64, VF_INT32, VF_UINT64};
  const vf_dtype dtype = dtypes[rng_between(r, 0, COUNT_OF(dtypes) - 1)];
  vf_tensor *wide = NULL, *dense = NULL;
  assert_ok(vf_empty(&wide, VF_INT64, sizes_of(s)));
  for (int64_t i = 0; i < vf_numel(wide); i++)
    ((int64_t *)vf_data(wide))[i] = rng_between(r, dtype == VF_UINT64 ? 0 : -size, size - 1);
  assert_ok(vf_cast(&dense, wide, dtype));
  vf_tensor *index = awkward_layout(r, dense);
  release_all(wide, dense);
  return index;
}

/* Few entries share an element, so that products of floats stay in range. */
static shape choose_index(trial *t, rng *r) {
  const int64_t dim = t->q.dim, size = t->shape.rank ? t->shape.sizes[dim] : 1;
  const int64_t count = t->shape.rank == 0 ? 1 : size ? rng_between(r, 0, size + 4) : 0;
  shape source = t->shape, index = {.rank = count != 1 || one_in(r, 2), .sizes = {count}};
  source.sizes[dim] = count;
  if (t->twin->needs == ELEMENTS) {
    index = source;
    for (int axis = 0; axis < index.rank; axis++)
      if (one_in(r, 4)) index.sizes[axis] = rng_between(r, 0, index.sizes[axis]);
  }
  t->index = random_index(r, &index, size);
  return source;
}

static void choose_tensors(trial *t, rng *r) {
  shape source = t->shape;
  if (t->twin->needs == SLICES || t->twin->needs == ELEMENTS) source = choose_index(t, r);
  if (t->twin->needs == PLANE)
    source = diagonal_shape(&t->shape, t->q.amount, t->q.dim, t->q.other_dim);
  for (int axis = 0; t->twin->needs == VECTORS && axis < source.rank; axis++)
    if (axis != t->q.dim && (source.sizes[axis] == 1 || one_in(r, 4)))
      source.sizes[axis] = source.sizes[axis] == 1 ? 2 : 1;
  t->source = awkward_tensor(r, t->q.dtype, sizes_of(&source));
}

static void choose_numbers(trial *t, rng *r) {
  const char *const reductions[] = {"sum", "prod", "mean", "amax", "amin"};
  const double powers[] = {2, 2, 1, 3, 0.5, INFINITY}, limits[] = {0, 0.5, 20, 1000, INFINITY};
  twin_fn *const op = t->twin->answer;
  question *q = &t->q;
  q->amount = rng_between(r, op == slow_diff ? 0 : -3, 3);
  if (op == slow_index_fill) q->amount = rng_between(r, 0, 1);
  if ((op == slow_roll || op == slow_rot90) && one_in(r, 2)) q->amount = (int64_t)rng_bits(r);
  q->other_amount = one_in(r, 4) ? INT64_MIN : rng_between(r, -9, 9);
  q->p = powers[rng_between(r, 0, COUNT_OF(powers) - 1)];
  q->maxnorm = limits[rng_between(r, 0, COUNT_OF(limits) - 1)];
  q->reduce = reductions[rng_between(r, 0, COUNT_OF(reductions) - 1)];
  q->include_self = one_in(r, 2);
}

static void choose_trial(trial *t, rng *r, const twin *twin, int serial) {
  *t = (trial){.twin = twin, .q.dtype = VF_BOOL + serial % VF_FLOAT64};
  assert_ok(vf_find_op(&t->op, NULL, twin->name));
  choose_shape_and_axes(t, r, serial % 64 == 63 ? 90000 : 1000);
  choose_numbers(t, r);
  choose_tensors(t, r);
  t->shifts[0] = t->q.amount;
  t->shifts[1] = t->q.other_amount;
  t->dims[0] = t->flatten ? VF_FLATTEN : vf_axis_at(t->q.dim - t->axes * rng_between(r, 0, 1));
  t->dims[1] = vf_axis_at(t->q.other_dim - t->axes * rng_between(r, 0, 1));
}

static vf_value argument(const trial *t, const vf_param_info *param) {
  const question *q = &t->q;
  switch (param->type) {
  case VF_TYPE_DIM: return (vf_value){.axis = t->dims[strcmp(param->name, "dim2") == 0]};
  case VF_TYPE_DIMS: return (vf_value){.axes = vf_axes_of(t->dims, 2)};
  case VF_TYPE_INTS: return (vf_value){.ints = vf_ints_of(t->shifts, 2)};
  case VF_TYPE_INT: return (vf_value){.integer = q->amount};
  case VF_TYPE_SCALAR: return (vf_value){.scalar = vf_scalar_int(q->amount)};
  case VF_TYPE_FLOAT: return (vf_value){.real = strcmp(param->name, "p") == 0 ? q->p : q->maxnorm};
  case VF_TYPE_STR: return (vf_value){.text = q->reduce};
  case VF_TYPE_BOOL: return (vf_value){.boolean = q->include_self};
  default: return (vf_value){.tensor = param->dtype == VF_INT64 ? t->index : t->source};
  }
}

static answer ask_twin(const trial *t) {
  question q = t->q;
  q.self = grid_of(t->self);
  q.self.shape = t->shape;
  q.source = grid_of(t->source);
  if (t->index) q.index = grid_of(t->index);
  const answer expected = t->twin->answer(&q);
  free(q.self.items);
  free(q.source.items);
  free(q.index.items);
  return expected;
}

static vf_dtype result_dtype(const trial *t) {
  return t->twin->answer == slow_renorm && t->q.dtype < VF_FLOAT16 ? VF_FLOAT64 : t->q.dtype;
}

static void check_numbers(const trial *t, const vf_tensor *result, const answer *expected) {
  const vf_dtype dtype = result_dtype(t);
  vf_tensor *rounded = tensor_of_numbers(dtype, vf_sizes(result), expected->values.items);
  if (dtype < VF_FLOAT16) assert_same(result, rounded);
  number *actual = numbers_of(result);
  for (int64_t i = 0; i < expected->values.count && dtype >= VF_FLOAT16; i++)
    if (!is_acceptable(actual[i], expected->values.items[i], expected->scales.items[i], dtype))
      fail_msg("%s of %s: element %" PRId64 " is %.20Lg, not %.20Lg", t->twin->name,
               vf_dtype_name(t->q.dtype), i, actual[i], expected->values.items[i]);
  free(actual);
  vf_release(rounded);
}

static void move_tensors(trial *t, const char *backend) {
  vf_tensor **const all[] = {&t->self, &t->index, &t->source};
  for (int i = 0; i < COUNT_OF(all); i++) {
    vf_tensor *before = *all[i];
    if (before) *all[i] = copy_to_backend(before, backend);
    vf_release(before);
  }
}

typedef enum form { PLAIN, OUT, IN_PLACE, PACKED, META, FORMS } form;

static vf_tensor *call(trial *t, rng *r, form form, vf_ints sizes) {
  vf_value args[VF_MAX_PARAMS];
  if (form >= PACKED) move_tensors(t, form == META ? "meta" : "packed");
  for (int i = 0; vf_op_param(t->op, i); i++) args[i] = argument(t, vf_op_param(t->op, i));
  vf_tensor *result = NULL;
  if (form == OUT) {
    result = awkward_tensor(r, result_dtype(t), sizes);
    assert_ok(vf_op_call_out(t->op, &result, t->self, args));
  } else if (form == IN_PLACE && vf_op_describe(t->op)->inplace) {
    assert_ok(vf_op_call_inplace(t->op, t->self, args));
    assert_ok(vf_reshape(&result, t->self, sizes));
  } else {
    assert_ok(vf_op_call(t->op, &result, t->self, args));
  }
  return result;
}

static void agrees_with_its_twin(void **state) {
  const twin *twin = *state;
  rng r = rng_seeded((uint64_t)(twin - twins));
  for (int serial = 0; serial < CASES_PER_OP; serial++) {
    trial t;
    choose_trial(&t, &r, twin, serial);
    const answer expected = ask_twin(&t);
    const form form = serial % FORMS;
    vf_tensor *result = call(&t, &r, form, sizes_of(&expected.values.shape));
    assert_shape(result, sizes_of(&expected.values.shape));
    assert_int_equal(vf_dtype_of(result), result_dtype(&t));
    if (form != META) check_numbers(&t, result, &expected);
    free(expected.values.items);
    free(expected.scales.items);
    release_all(result, t.self, t.index, t.source);
  }
}

static void every_op_of_the_module_has_a_twin(void **state) {
  (void)state;
  assert_int_equal(vf_indexing_module.op_count, COUNT_OF(twins));
}

int main(void) {
  struct CMUnitTest tests[1 + COUNT_OF(twins)] = {
      cmocka_unit_test(every_op_of_the_module_has_a_twin)};
  for (int i = 0; i < COUNT_OF(twins); i++)
    tests[i + 1] =
        (struct CMUnitTest){twins[i].name, agrees_with_its_twin, NULL, NULL, (void *)&twins[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
