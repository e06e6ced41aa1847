/* Every stock fold and scan against its twin, on seeded random shapes, strides, axes and dtypes. */
#include "awkward.h"
#include "reference.h"

#define CASES_PER_OP 80

/* A twin takes a lane's length for each element of a scan, so long lanes are only sampled. */
#define SAMPLES_PER_LANE 12

typedef struct trial {
  const twin *twin;
  const vf_op *op;
  shape shape;
  vf_tensor *x, *others[2];
  int other_count, integer_count;
  int64_t integers[2];
  unsigned reduced; /* a bit per axis */
  bool keepdim, flatten;
  double real;
  vf_axis axes[AWKWARD_MAX_RANK];
  vf_value args[VF_MAX_PARAMS];
} trial;

static vf_axis spelt(rng *r, int axis, int rank) {
  return vf_axis_at(rng_between(r, 0, 1) ? axis : axis - (rank ? rank : 1));
}

static vf_axis choose_axis(trial *t, rng *r) {
  const int rank = t->shape.rank, axis = rank ? (int)rng_between(r, 0, rank - 1) : 0;
  t->flatten = rng_between(r, 0, 5) == 0;
  t->reduced = t->flatten ? ~0U : 1U << axis;
  return t->flatten ? VF_FLATTEN : spelt(r, axis, rank);
}

static vf_axes choose_axes(trial *t, rng *r) {
  int count = 0;
  t->reduced = (unsigned)rng_bits(r);
  for (int axis = t->shape.rank - 1; axis >= 0; axis--)
    if (t->reduced >> axis & 1) t->axes[count++] = spelt(r, axis, t->shape.rank);
  return count == t->shape.rank ? VF_ALL_AXES : vf_axes_of(t->axes, count);
}

/* A correction, an eps or the order of a norm. */
static vf_value choose_real(trial *t, rng *r, const vf_param_info *param) {
  const double orders[] = {-INFINITY, -2, -1, 0, 0.5, 1, 2, 2, 3, INFINITY};
  t->real = strcmp(param->name, "ord") == 0
                ? orders[rng_between(r, 0, COUNT_OF(orders) - 1)]
                : (double)rng_between(r, strcmp(param->name, "eps") == 0, 4) / 2;
  if (!param->optional) return (vf_value){.real = t->real};
  if (rng_between(r, 0, 1)) return (vf_value){.scalar = vf_scalar_float(t->real)};
  t->real = NAN;
  return param->default_value;
}

/* A window, the least count in one, or how far a number is pushed. */
static vf_value choose_integer(trial *t, rng *r, const vf_param_info *param) {
  const bool is_default = param->default_text && rng_between(r, 0, 2) == 0;
  const int64_t most = param->default_text || rng_between(r, 0, 1) ? 5 : 70;
  t->integers[t->integer_count] =
      is_default ? param->default_value.integer : rng_between(r, 1, most);
  return (vf_value){.integer = t->integers[t->integer_count++]};
}

static vf_tensor *choose_tensor(trial *t, rng *r, const vf_param_info *param) {
  const bool absent = param->optional && rng_between(r, 0, 2) == 0;
  return t->others[t->other_count++] =
             absent ? NULL : awkward_tensor(r, vf_dtype_of(t->x), sizes_of(&t->shape));
}

static vf_value choose_argument(trial *t, rng *r, const vf_param_info *param) {
  switch (param->type) {
  case VF_TYPE_DIM: return (vf_value){.axis = choose_axis(t, r)};
  case VF_TYPE_DIMS: return (vf_value){.axes = choose_axes(t, r)};
  case VF_TYPE_BOOL: return (vf_value){.boolean = t->keepdim = rng_between(r, 0, 1)};
  case VF_TYPE_INT: return choose_integer(t, r, param);
  case VF_TYPE_FLOAT: return choose_real(t, r, param);
  case VF_TYPE_TENSOR: return (vf_value){.tensor = choose_tensor(t, r, param)};
  default: return param->default_value;
  }
}

static void choose_trial(trial *t, rng *r, const twin *twin) {
  *t = (trial){.twin = twin, .shape = awkward_shape(r, twin->most)};
  t->x = awkward_tensor(r, awkward_dtype(r), sizes_of(&t->shape));
  assert_ok(vf_find_op(&t->op, NULL, twin->name));
  for (int i = 0; vf_op_param(t->op, i); i++)
    t->args[i] = choose_argument(t, r, vf_op_param(t->op, i));
}

static int64_t count_where(const trial *t, bool reduced) {
  int64_t count = 1;
  for (int axis = 0; axis < t->shape.rank; axis++)
    if ((t->reduced >> axis & 1) == reduced) count *= t->shape.sizes[axis];
  return count;
}

/* The row-major position of one lane's i-th element. */
static int64_t position(const trial *t, int64_t lane_index, int64_t i) {
  int64_t offset = 0, stride = 1;
  for (int axis = t->shape.rank - 1; axis >= 0; axis--) {
    int64_t *index = t->reduced >> axis & 1 ? &i : &lane_index;
    offset += *index % t->shape.sizes[axis] * stride;
    *index /= t->shape.sizes[axis];
    stride *= t->shape.sizes[axis];
  }
  return offset;
}

static shape result_shape(const trial *t) {
  if (t->twin->form != REDUCES) return t->flatten ? (shape){1, {vf_numel(t->x)}} : t->shape;
  shape s = {0};
  for (int axis = 0; axis < t->shape.rank; axis++) {
    if (!(t->reduced >> axis & 1))
      s.sizes[s.rank++] = t->shape.sizes[axis];
    else if (t->keepdim)
      s.sizes[s.rank++] = 1;
  }
  return s;
}

typedef struct outcome {
  int count;
  vf_tensor *tensors[2];
  number *numbers[2];
} outcome;

static void check_answer(const trial *t, const outcome *got, int64_t at, answer want) {
  for (int k = 0; k < got->count; k++) {
    if (is_acceptable(got->numbers[k][at], want.results[k], want.scale,
                      vf_dtype_of(got->tensors[k])))
      continue;
    vf_print(t->x, stderr);
    fail_msg("%s over axes %#x: result %d at %" PRId64 " is %.20Lg, not %.20Lg", t->twin->name,
             t->reduced % 32, k, at, got->numbers[k][at], want.results[k]);
  }
}

static void check_lane(const trial *t, rng *r, const outcome *got, int64_t index, lane l) {
  if (t->twin->form == REDUCES) {
    check_answer(t, got, index, t->twin->answer(l));
    return;
  }
  for (int64_t left = l.n < SAMPLES_PER_LANE ? l.n : SAMPLES_PER_LANE; left > 0; left--) {
    const int64_t i = left == 1 ? l.n - 1 : rng_between(r, 0, l.n - 1);
    lane seen = l;
    if (t->twin->form == SCANS) seen.n = i + 1;
    seen.at = i;
    answer want = t->twin->answer(seen);
    /* A scan rounds once per element, in float64. */
    if (t->twin->form == SCANS && l.dtype == VF_FLOAT64) want.scale *= sqrtl(seen.n);
    check_answer(t, got, position(t, index, i), want);
  }
}

/* The elements of a tensor, lane after lane; NULL if there is no tensor. */
static number *lanes_of(const trial *t, const vf_tensor *tensor) {
  if (!tensor) return NULL;
  const int64_t n = count_where(t, true);
  number *items = numbers_of(tensor), *lanes = calloc((size_t)vf_numel(tensor) + 1, sizeof *lanes);
  for (int64_t i = 0; i < vf_numel(tensor); i++) lanes[i] = items[position(t, i / n, i % n)];
  free(items);
  return lanes;
}

static void check_lanes(const trial *t, rng *r, const outcome *got) {
  const int64_t n = count_where(t, true);
  number *x = lanes_of(t, t->x), *others[] = {lanes_of(t, t->others[0]), lanes_of(t, t->others[1])};
  for (int64_t index = 0; index < count_where(t, false); index++) {
    lane l = {.x = x + index * n, .n = n, .dtype = vf_dtype_of(got->tensors[0]), .real = t->real};
    for (int k = 0; k < 2; k++) l.others[k] = others[k] ? others[k] + index * n : NULL;
    memcpy(l.integers, t->integers, sizeof l.integers);
    check_lane(t, r, got, index, l);
  }
  free(others[0]);
  free(others[1]);
  free(x);
}

/* Releases the results. */
static void check_outcome(const trial *t, rng *r, outcome *got) {
  const shape expected = result_shape(t);
  assert_int_equal(vf_dtype_of(got->tensors[0]), dtype_by_rule(t->twin->rule, vf_dtype_of(t->x)));
  for (int k = 0; k < got->count; k++) {
    assert_shape(got->tensors[k], sizes_of(&expected));
    got->numbers[k] = numbers_of(got->tensors[k]);
  }
  check_lanes(t, r, got);
  for (int k = 0; k < got->count; k++) free(got->numbers[k]);
  release_each(got->tensors, got->count);
}

/* Checks the plain form or the one that writes into strided tensors. */
static void check_trial(const trial *t, rng *r) {
  outcome got = {.count = vf_op_describe(t->op)->result_count};
  if (t->twin->refuses_empty && count_where(t, true) == 0) {
    assert_fails(VF_ERR_SHAPE, "empty axis", vf_op_call(t->op, got.tensors, t->x, t->args));
    return;
  }
  assert_ok(vf_op_call(t->op, got.tensors, t->x, t->args));
  if (rng_between(r, 0, 2) == 0) {
    const shape sizes = result_shape(t);
    for (int k = 0; k < got.count; k++) {
      vf_tensor *plain = got.tensors[k];
      got.tensors[k] = awkward_tensor(r, vf_dtype_of(plain), sizes_of(&sizes));
      vf_release(plain);
    }
    assert_ok(vf_op_call_out(t->op, got.tensors, t->x, t->args));
  }
  check_outcome(t, r, &got);
}

static void agrees_with_its_twin(void **state) {
  const twin *twin = *state;
  rng r = rng_seeded((uint64_t)(twin - twins));
  for (int i = 0; i < CASES_PER_OP; i++) {
    trial t;
    choose_trial(&t, &r, twin);
    check_trial(&t, &r);
    release_all(t.x, t.others[0], t.others[1]);
  }
}

/* An element of the product is a dot product, so the twin of vecdot serves. */
static void check_product(const vf_tensor *product, const vf_tensor *a, const vf_tensor *b) {
  const twin *dot = twins;
  while (strcmp(dot->name, "vecdot") != 0) dot++;
  vf_tensor *turned;
  assert_ok(vf_transpose(&turned, b, VF_AXIS(0), VF_AXIS(1)));
  number *got = numbers_of(product), *rows = numbers_of(a), *columns = numbers_of(turned);
  const int64_t depth = vf_size(b, 0), width = vf_size(b, 1);
  for (int64_t at = 0; at < vf_numel(product); at++) {
    const lane l = {.x = rows + at / width * depth,
                    .others = {columns + at % width * depth},
                    .n = depth,
                    .dtype = vf_dtype_of(product)};
    const answer want = dot->answer(l);
    assert_true(is_acceptable(got[at], want.results[0], want.scale, l.dtype));
  }
  free(got);
  free(rows);
  free(columns);
  vf_release(turned);
}

static void matmul_agrees_with_dot_products(void **state) {
  (void)state;
  static const vf_dtype dtypes[] = {VF_INT64, VF_BFLOAT16, VF_FLOAT32, VF_FLOAT64};
  rng r = rng_seeded(1);
  for (int i = 0; i < CASES_PER_OP; i++) {
    const int64_t height = rng_between(&r, 0, 21), width = rng_between(&r, 0, 40);
    const int64_t depth = rng_between(&r, 0, i % 5 ? 20 : 300);
    vf_tensor *a = awkward_tensor(&r, dtypes[i % 4], VF_INTS(2, height, depth)), *product;
    vf_tensor *b = awkward_tensor(&r, dtypes[i % 4], VF_INTS(depth, width));
    assert_ok(vf_matmul(&product, a, b));
    assert_shape(product, VF_INTS(2, height, width));
    check_product(product, a, b);
    release_all(a, b, product);
  }
}

static bool has_twin(const char *name) {
  if (strcmp(name, "matmul") == 0) return true; /* It has the test above. */
  for (int i = 0; i < twin_count; i++)
    if (strcmp(twins[i].name, name) == 0) return true;
  return false;
}

static void every_stock_fold_has_a_twin(void **state) {
  (void)state;
  for (int m = 0; vf_stock_module(m); m++) {
    for (int i = 0; i < vf_stock_module(m)->op_count; i++) {
      const vf_op_info *info = vf_op_describe(vf_stock_module(m)->ops[i]);
      if (needs_twin(vf_stock_module(m), i, VF_OP_FOLD) && !has_twin(info->name))
        fail_msg("%s has none", info->name);
    }
  }
}

int main(void) {
  struct CMUnitTest tests[64] = {cmocka_unit_test(every_stock_fold_has_a_twin),
                                 cmocka_unit_test(matmul_agrees_with_dot_products)};
  for (int i = 0; i < twin_count; i++)
    tests[i + 2] =
        (struct CMUnitTest){twins[i].name, agrees_with_its_twin, NULL, NULL, (void *)&twins[i]};
  return _cmocka_run_group_tests("folds", tests, (size_t)twin_count + 2, NULL, NULL);
}
