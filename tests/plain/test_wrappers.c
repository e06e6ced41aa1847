/* The target plain has its own text of each stock view and shape rule. These tests make the same
 * random calls there and in the library, and so keep the two alike. */
#include "support.h"
#include "view_reference.h"
#include "wrapped.h"

enum { TRIALS = 3000, STORAGE = 4096, LONGEST_CHAIN = 4 };

/* One argument, as the target plain takes it. */
typedef struct argument {
  int64_t integer;
  double real;
  own_ints ints;
  own_scalar scalar;
  const own_geometry *tensor;
} argument;

typedef struct outcome {
  own_geometry results[VF_MAX_RESULTS];
  own_closure closure;
  int64_t piece, pieces;
} outcome;

typedef struct twin {
  const char *name;
  int (*thunk)(outcome *out, const own_geometry *self, const argument *a);
} twin;

static int kernel_calls;

#include "wrapped_thunks.h"

/* ---- Random calls ---- */

typedef struct call {
  const vf_op *op;
  const vf_op_info *info;
  const twin *twin;
  vf_tensor *self;
  own_geometry self_g, geometries[VF_MAX_PARAMS];
  vf_value values[VF_MAX_PARAMS];
  vf_axis axes[VF_MAX_PARAMS][OWN_MAX_ITEMS];
  vf_tensor *tensors[VF_MAX_PARAMS];
  argument arguments[VF_MAX_PARAMS];
} call;

/* Zeros are valid in every dtype, and as indices. */
static int64_t zeros[STORAGE];

static vf_tensor *over_zeros(const own_geometry *g, vf_dtype dtype) {
  vf_tensor *tensor;
  assert_ok(vf_wrap(&tensor, dtype == VF_AUTO ? VF_FLOAT64 : dtype, vf_ints_of(g->sizes, g->rank),
                    vf_ints_of(g->strides, g->rank), zeros, sizeof zeros, g->offset, false, NULL,
                    NULL));
  return tensor;
}

static own_geometry random_shape(rng *r) {
  static const int64_t sizes[] = {0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 6};
  own_geometry g = {.rank = (int)rng_between(r, 0, 3) + one_in(r, 8)};
  for (int i = 0; i < g.rank; i++) g.sizes[i] = sizes[rng_between(r, 0, COUNT_OF(sizes) - 1)];
  own_row_major(&g);
  return g;
}

static own_geometry random_layout(rng *r) {
  own_geometry g = random_shape(r);
  for (int i = 0; i < g.rank; i++)
    if (one_in(r, 5)) g.strides[i] = rng_between(r, -9, 9);
  g.offset = STORAGE / 4 + rng_between(r, 0, 9);
  return g;
}

/* A second tensor is seldom of use unless it is nearly like the first. */
static own_geometry shape_near(rng *r, const own_geometry *like) {
  own_geometry g = *like;
  const int64_t way = rng_between(r, 0, 9), axis = rng_between(r, 0, g.rank > 0 ? g.rank - 1 : 0);
  if (way == 0) return random_shape(r);
  if (way == 1 || way == 2) g.sizes[axis] = one_in(r, 2) ? 1 : rng_between(r, 0, 4);
  if (way == 3) g = (own_geometry){.rank = 1, .sizes = {like->rank ? like->sizes[axis] : 1}};
  if ((way == 4 || way == 5) && g.rank > 0)
    memmove(&g.sizes[axis], &g.sizes[axis + 1], (size_t)(--g.rank - axis) * sizeof *g.sizes);
  if (way == 6 && g.rank > 0 && g.rank < 4) {
    g.sizes[g.rank] = g.sizes[g.rank - 1];
    g.rank++;
  }
  own_row_major(&g);
  return g;
}

static int64_t random_integer(rng *r, bool may_be_huge) {
  static const int64_t huge[] = {INT64_MAX, INT64_MIN + 1, INT64_C(1) << 32, INT64_MAX / 2};
  if (may_be_huge && one_in(r, 30)) return huge[rng_between(r, 0, COUNT_OF(huge) - 1)];
  return one_in(r, 4) ? rng_between(r, -4, 6) : rng_between(r, 0, 3);
}

static int64_t random_dim(rng *r, int rank) {
  return one_in(r, 8) || rank == 0 ? rng_between(r, -rank - 2, rank + 1)
                                   : rng_between(r, -rank, rank - 1);
}

static void choose_list(rng *r, call *c, int i, bool of_axes) {
  own_ints *list = &c->arguments[i].ints;
  const own_geometry *g = &c->self_g;
  list->count = one_in(r, 3) ? g->rank : (int)rng_between(r, 0, 3);
  for (int k = 0; k < list->count; k++) {
    int64_t item = one_in(r, 4) ? -1 : random_integer(r, c->info->kind == VF_OP_VIEW);
    if (k < g->rank && one_in(r, 2)) item = g->sizes[k];
    list->items[k] = of_axes ? random_dim(r, g->rank) : item;
    c->axes[i][k] = VF_AXIS(list->items[k]);
  }
  if (one_in(r, 12)) list->count = -1;
  if (of_axes)
    c->values[i].axes = vf_axes_of(c->axes[i], list->count);
  else
    c->values[i].ints = vf_ints_of(list->items, list->count);
}

static void choose_number(rng *r, call *c, int i, const vf_param_info *param) {
  argument *a = &c->arguments[i];
  const bool is_absent = (param->optional || param->type == VF_TYPE_SCALAR) && one_in(r, 5);
  const int64_t integer = random_integer(r, c->info->kind == VF_OP_VIEW);
  a->integer = is_absent ? OWN_NONE : integer;
  a->real = is_absent || one_in(r, 20) ? NAN : (double)integer / 2;
  a->scalar = (own_scalar){is_absent ? OWN_SCALAR_NONE : OWN_SCALAR_INT, integer, 0};
  if (is_absent)
    c->values[i].scalar = VF_NONE;
  else if (param->optional || param->type == VF_TYPE_SCALAR)
    c->values[i].scalar =
        param->type == VF_TYPE_FLOAT ? vf_scalar_float(a->real) : vf_scalar_int(integer);
  else if (param->type == VF_TYPE_FLOAT)
    c->values[i].real = a->real;
  else
    c->values[i].integer = integer;
}

static void choose_tensor(rng *r, call *c, int i, const vf_param_info *param) {
  const bool follows = i > 0 && c->tensors[i - 1] && one_in(r, 3);
  if (one_in(r, param->optional ? 3 : 50)) return;
  c->geometries[i] = shape_near(r, follows ? &c->geometries[i - 1] : &c->self_g);
  c->arguments[i].tensor = &c->geometries[i];
  c->values[i].tensor = c->tensors[i] = over_zeros(&c->geometries[i], param->dtype);
}

static void choose_argument(rng *r, call *c, int i) {
  const vf_param_info *param = vf_op_param(c->op, i);
  argument *a = &c->arguments[i];
  int choices = 0;
  switch (param->type) {
  case VF_TYPE_TENSOR: choose_tensor(r, c, i, param); break;
  case VF_TYPE_INTS:
  case VF_TYPE_DIMS: choose_list(r, c, i, param->type == VF_TYPE_DIMS); break;
  case VF_TYPE_DTYPE: c->values[i].dtype = VF_AUTO; break;
  case VF_TYPE_BOOL: a->integer = c->values[i].boolean = one_in(r, 2); break;
  case VF_TYPE_DIM:
    a->integer = one_in(r, 8) ? OWN_NONE : random_dim(r, c->self_g.rank);
    c->values[i].axis = a->integer == OWN_NONE ? VF_FLATTEN : VF_AXIS(a->integer);
    break;
  case VF_TYPE_STR:
    while (param->choices[choices]) choices++;
    a->integer = rng_between(r, 0, choices);
    c->values[i].text = a->integer < choices ? param->choices[a->integer] : "no choice";
    break;
  default: choose_number(r, c, i, param);
  }
}

static const vf_op *op_of(const twin *of) {
  const vf_op *op;
  if (vf_find_op(&op, &reference_view_reference_module, of->name) != VF_OK)
    assert_ok(vf_find_op(&op, NULL, of->name));
  return op;
}

static void choose_call(rng *r, call *c, const twin *of, vf_tensor *self, const own_geometry *g) {
  *c = (call){.twin = of, .self = self, .self_g = *g};
  c->op = op_of(of);
  c->info = vf_op_describe(c->op);
  for (int i = 0; i < c->info->param_count; i++) choose_argument(r, c, i);
}

/* ---- Comparisons ---- */

static void expect_status(const call *c, int own, vf_status wanted) {
  if (own == (int)wanted) return;
  fail_msg("%s of rank %d gives %d, but the library %d: %s", c->info->name, c->self_g.rank, own,
           (int)wanted, wanted == VF_OK ? "" : vf_last_error());
}

static void expect_ints(const call *c, const char *what, const int64_t *own, int count,
                        vf_ints wanted) {
  if (count != wanted.count || memcmp(own, wanted.items, (size_t)count * sizeof *own) != 0)
    fail_msg("%s gives other %s than the library", c->info->name, what);
}

static bool compare_op(const call *c) {
  vf_tensor *results[VF_MAX_RESULTS] = {NULL};
  outcome out;
  const vf_status status = vf_op_call(c->op, results, c->self, c->values);
  kernel_calls = 0;
  const int own = c->twin->thunk(&out, &c->self_g, c->arguments);
  /* Only the elements show that an index is outside its axis, and those are the kernel's. */
  expect_status(c, own, status == VF_ERR_INDEX ? VF_OK : status);
  assert_int_equal(kernel_calls, own == OWN_OK);
  for (int i = 0; status == VF_OK && i < c->info->result_count; i++) {
    const own_geometry *g = &out.results[i];
    expect_ints(c, "sizes", g->sizes, g->rank, vf_sizes(results[i]));
    assert_int_equal(own_extent(g), vf_numel(results[i]));
  }
  release_each(results, VF_MAX_RESULTS);
  return status == VF_OK;
}

static vf_status take_piece(vf_tensor **view, const call *c, const outcome *out) {
  vf_tensor_list list;
  VF_TRY(vf_op_call_list(c->op, &list, c->self, c->values));
  assert_int_equal(out->pieces, list.count);
  const bool exists = out->piece >= 0 && out->piece < list.count;
  if (exists) *view = vf_retain(list.items[out->piece]);
  vf_tensor_list_release(&list);
  return exists ? VF_OK : VF_ERR_INDEX;
}

/* The library knows the storage, and makes all pieces of a list. Beyond those limits, and the rank
 * of a plain geometry, the two are not meant to agree. */
static bool is_beyond_limits(const outcome *out, int own) {
  return out->pieces > 1000 || (own == OWN_OK && own_extent(out->results) > STORAGE);
}

/* Where the library copies, the target plain tells whether a row-major base would do. */
static vf_status refusal_to_copy(const call *c) {
  own_geometry g = c->self_g;
  own_row_major(&g);
  vf_tensor *base = over_zeros(&g, VF_AUTO), *view;
  assert_ok(vf_op_call(c->op, &view, base, c->values));
  const bool is_view = vf_base_of(view) == base;
  release_all(view, base);
  return is_view ? VF_ERR_UNSUPPORTED : VF_ERR_SHAPE;
}

/* Gives the library's view, or NULL if there is none. */
static vf_tensor *compare_view(rng *r, const call *c, outcome *out) {
  vf_tensor *view = NULL;
  *out = (outcome){.piece = rng_between(r, 0, 2) - one_in(r, 20)};
  const int own = c->twin->thunk(out, &c->self_g, c->arguments);
  if (is_beyond_limits(out, own)) return NULL;
  vf_status status =
      c->info->list ? take_piece(&view, c, out) : vf_op_call(c->op, &view, c->self, c->values);
  if (status == VF_OK && vf_base_of(view) != vf_base_of(c->self)) status = refusal_to_copy(c);
  if (status == VF_OK && vf_rank(view) > OWN_MAX_RANK) status = VF_ERR_SHAPE;
  expect_status(c, own, status);
  if (status != VF_OK) {
    vf_release(view);
    return NULL;
  }
  const own_geometry *g = out->results;
  expect_ints(c, "sizes", g->sizes, g->rank, vf_sizes(view));
  expect_ints(c, "strides", g->strides, g->rank, vf_strides(view));
  expect_ints(c, "offsets", &g->offset, 1, VF_INTS(vf_storage_offset(view)));
  return view;
}

static bool compare_once(rng *r, const twin *of) {
  const own_geometry g = random_layout(r);
  vf_tensor *self = over_zeros(&g, vf_op_describe(op_of(of))->self_dtype), *view = NULL;
  call c;
  outcome out;
  choose_call(r, &c, of, self, &g);
  if (c.info->kind == VF_OP_VIEW) view = compare_view(r, &c, &out);
  const bool succeeded = c.info->kind == VF_OP_VIEW ? view != NULL : compare_op(&c);
  release_each(c.tensors, VF_MAX_PARAMS);
  vf_release(view);
  vf_release(self);
  return succeeded;
}

static void each_agrees_with_the_library(void **state) {
  (void)state;
  rng r = rng_seeded(1);
  for (int i = 0; i < COUNT_OF(twins); i++) {
    int successes = 0;
    for (int trial = 0; trial < TRIALS || (successes < 20 && trial < 100 * TRIALS); trial++)
      successes += compare_once(&r, &twins[i]);
    if (successes < 20) fail_msg("only %d calls of %s succeeded", successes, twins[i].name);
  }
}

static void no_stock_op_is_left_out(void **state) {
  (void)state;
  for (int m = 0; vf_stock_module(m); m++)
    for (int i = 0; i < vf_stock_module(m)->op_count; i++) {
      const char *name = vf_op_describe(vf_stock_module(m)->ops[i])->name;
      bool found = strcmp(name, "values") == 0; /* which has no geometry */
      for (int k = 0; k < COUNT_OF(twins); k++) found |= strcmp(twins[k].name, name) == 0;
      if (!found) fail_msg("add %s to tests/plain/wrapped.lua", name);
    }
}

/* ---- Chains ---- */

typedef struct chain {
  own_closure closures[LONGEST_CHAIN];
  size_t count;
  own_geometry base, last;
  vf_tensor *root, *view;
} chain;

static void lengthen(rng *r, chain *made) {
  const twin *of = &twins[rng_between(r, 0, COUNT_OF(twins) - 1)];
  call c;
  outcome out;
  if (vf_op_describe(op_of(of))->kind != VF_OP_VIEW) return;
  choose_call(r, &c, of, made->view, &made->last);
  vf_tensor *view = compare_view(r, &c, &out);
  if (!view || vf_numel(view) > STORAGE) { /* The library might copy it at the next step. */
    vf_release(view);
    return;
  }
  vf_release(made->view);
  made->view = view;
  made->last = out.results[0];
  made->closures[made->count++] = out.closure;
}

static chain random_chain(rng *r) {
  chain made = {.base = random_layout(r)};
  made.last = made.base;
  made.root = over_zeros(&made.base, VF_INT64);
  assert_ok(vf_record_views(made.root, true));
  made.view = vf_retain(made.root);
  for (size_t count = (size_t)rng_between(r, 1, LONGEST_CHAIN); made.count < count;)
    lengthen(r, &made);
  return made;
}

static void expect_same_view(const own_geometry *g, const vf_tensor *view) {
  assert_int_equal(g->rank, vf_rank(view));
  assert_int_equal(g->offset, vf_storage_offset(view));
  for (int i = 0; i < g->rank; i++) {
    assert_int_equal(g->sizes[i], vf_size(view, i));
    assert_int_equal(g->strides[i], vf_stride(view, i));
  }
}

/* Gives whether there was a view to compare. */
static bool compare_replay(const chain *made, const vf_closure *closure, const own_geometry *base) {
  vf_tensor *other = over_zeros(base, VF_INT64), *view = NULL;
  own_geometry g;
  const int own = own_chain_replay(&g, base, made->closures, made->count);
  const bool is_view = vf_replay(&view, closure, other) == VF_OK && vf_base_of(view) == other;
  if (is_view) assert_int_equal(own, OWN_OK);
  if (is_view) expect_same_view(&g, view);
  vf_release(view);
  vf_release(other);
  return is_view;
}

static void chains_print_and_replay_as_in_the_library(void **state) {
  (void)state;
  rng r = rng_seeded(2);
  int replayed = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    const chain made = random_chain(&r);
    vf_closure *closure;
    char own[1024], wanted[1024];
    assert_ok(vf_closure_of(&closure, made.view));
    assert_int_equal(own_chain_print(own, sizeof own, made.closures, made.count),
                     vf_closure_format(closure, wanted, sizeof wanted));
    assert_string_equal(own, wanted);
    own_geometry other = made.base;
    for (int i = 0; i < other.rank; i++) other.strides[i] *= 2;
    assert_true(compare_replay(&made, closure, &made.base));
    if (!strstr(own, "as_strided")) replayed += compare_replay(&made, closure, &other);
    vf_closure_release(closure);
    vf_release(made.view);
    vf_release(made.root);
  }
  assert_true(replayed > TRIALS / 2);
}

/* By visiting every element, as a scatter would. */
static bool repeats_a_place(const own_geometry *g, int64_t count) {
  bool seen[STORAGE] = {false};
  for (int64_t element = 0; element < count; element++) {
    int64_t place = g->offset, rest = element;
    for (int i = g->rank - 1; i >= 0; rest /= g->sizes[i--])
      place += rest % g->sizes[i] * g->strides[i];
    if (seen[place]) return true;
    seen[place] = true;
  }
  return false;
}

static void a_chain_inverts_unless_it_repeats_a_place(void **state) {
  (void)state;
  rng r = rng_seeded(3);
  int refused = 0;
  for (int trial = 0; trial < 4 * TRIALS; trial++) {
    const chain made = random_chain(&r);
    own_geometry places;
    const bool repeats = repeats_a_place(&made.last, vf_numel(made.view));
    assert_int_equal(own_chain_invert(&places, &made.base, made.closures, made.count),
                     repeats ? OWN_ERR_OVERLAP : OWN_OK);
    if (!repeats) expect_same_view(&places, made.view);
    refused += repeats;
    vf_release(made.view);
    vf_release(made.root);
  }
  assert_in_range(refused, TRIALS / 10, 2 * TRIALS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_stock_op_is_left_out),
      cmocka_unit_test(each_agrees_with_the_library),
      cmocka_unit_test(chains_print_and_replay_as_in_the_library),
      cmocka_unit_test(a_chain_inverts_unless_it_repeats_a_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
