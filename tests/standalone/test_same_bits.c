/* The same seeded calls through the library and through a module that stands alone, whole and in
 * parts, must give the same shapes, statuses, messages and bits. */
#include "awkward.h"
#include "twin.h"

enum { SMALL_TRIALS = 150, LARGE_TRIALS = 6, VIEW_TRIALS = 100 };

typedef union twin_value {
  int64_t integer, axis;
  double real;
  bool boolean;
  const char *text;
  twin_scalar scalar;
  twin_dtype dtype;
  const twin_tensor *tensor;
  twin_ints ints, axes;
  twin_floats floats;
} twin_value;

/* A vf_sample in the module's types. It points into itself. */
typedef struct twin_call {
  twin_tensor self, tensors[VF_MAX_PARAMS];
  twin_value args[VF_MAX_PARAMS];
  int64_t axes[VF_MAX_PARAMS][VF_SAMPLE_LIST];
  int64_t piece;
} twin_call;

typedef enum form { RUN, SHAPE, COUNT, REPLAY, INVERT } form;

typedef struct twin {
  const char *name;
  twin_status (*thunk)(form how, twin_context *context, twin_tensor *results, const twin_call *c);
} twin;

#define HOLD(member, list)       \
  (member).count = (list).count; \
  for (int i = 0; i < (list).count; i++) (member).items[i] = (list).items[i]

#include "twin_thunks.h"

static char scratch[32 << 20];

/* ---- From the library's types ---- */

static twin_tensor plain(const vf_tensor *tensor) {
  twin_tensor own = {vf_data(tensor), (twin_dtype)vf_dtype_of(tensor), vf_rank(tensor), {0}, {0}};
  for (int axis = 0; axis < own.rank; axis++) {
    own.sizes[axis] = vf_size(tensor, axis);
    own.strides[axis] = vf_stride(tensor, axis);
  }
  return own;
}

static twin_value translate(twin_call *c, int i, const vf_param_info *param, vf_value value) {
  const bool is_number = param->type <= VF_TYPE_BOOL;
  switch (is_number && param->optional ? VF_TYPE_SCALAR : param->type) {
  case VF_TYPE_INT: return (twin_value){.integer = value.integer};
  case VF_TYPE_FLOAT: return (twin_value){.real = value.real};
  case VF_TYPE_BOOL: return (twin_value){.boolean = value.boolean};
  case VF_TYPE_STR: return (twin_value){.text = value.text};
  case VF_TYPE_DTYPE: return (twin_value){.dtype = (twin_dtype)value.dtype};
  case VF_TYPE_INTS: return (twin_value){.ints = {value.ints.items, value.ints.count}};
  case VF_TYPE_FLOATS: return (twin_value){.floats = {value.floats.items, value.floats.count}};
  case VF_TYPE_SCALAR:
    return (twin_value){
        .scalar = {(twin_scalar_kind)value.scalar.kind, value.scalar.integer, value.scalar.real}};
  case VF_TYPE_DIM:
    return (twin_value){.axis = value.axis.kind == VF_AXIS_FLATTEN ? TWIN_FLATTEN
                                                                   : value.axis.position};
  case VF_TYPE_DIMS:
    for (int k = 0; k < value.axes.count; k++) c->axes[i][k] = value.axes.items[k].position;
    return (twin_value){.axes = {c->axes[i], value.axes.count}};
  default:
    if (value.tensor) c->tensors[i] = plain(value.tensor);
    return (twin_value){.tensor = value.tensor ? &c->tensors[i] : NULL};
  }
}

static void translate_call(twin_call *c, const vf_sample *sample) {
  c->self = plain(sample->self);
  c->piece = 0;
  for (int i = 0; vf_op_param(sample->op, i); i++)
    c->args[i] = translate(c, i, vf_op_param(sample->op, i), sample->args[i]);
}

/* ---- Calls ---- */

static void make_awkward(vf_tensor **tensor, rng *r, bool other_values) {
  vf_tensor *old = *tensor;
  const vf_dtype dtype = rng_between(r, 0, 1) ? awkward_dtype(r) : vf_dtype_of(old);
  *tensor = other_values ? awkward_tensor(r, dtype, vf_sizes(old)) : awkward_layout(r, old);
  vf_release(old);
}

/* Most of these calls are good. The others have a dtype or an axis that the op refuses. */
static void draw_call(vf_sample *sample, const vf_op *op, uint64_t seed, bool large) {
  rng r = {seed};
  draw_sample(sample, op, &r, large);
  /* The module knows no more of a storage than the tensor spans. */
  const bool awkward = rng_between(&r, 0, 3) && strcmp(vf_op_describe(op)->name, "as_strided") != 0;
  if (awkward) make_awkward(&sample->self, &r, rng_between(&r, 0, 1));
  for (int i = 0; vf_op_param(op, i); i++) {
    vf_value *value = &sample->args[i];
    const vf_type type = vf_op_param(op, i)->type;
    if (type == VF_TYPE_TENSOR && value->tensor && awkward)
      make_awkward((vf_tensor **)&value->tensor, &r, rng_between(&r, 0, 3) == 0);
    if (type == VF_TYPE_DIM && rng_between(&r, 0, 15) == 0) value->axis = vf_axis_at(9);
  }
}

static void assert_same_failure(twin_status actual, const twin_context *context,
                                vf_status expected) {
  assert_int_equal(actual, expected);
  if (expected != VF_OK) assert_string_equal(context->message, vf_last_error());
}

/* Which of two NaNs an operation passes on is the compiler's choice, so any NaN equals any other.
 */
static void assert_same_bits(const vf_tensor *actual, const vf_tensor *expected) {
  const size_t count = (size_t)vf_numel(expected), item = vf_dtype_size(vf_dtype_of(expected));
  char *a = malloc(2 * count * item + 1), *b = a + count * item;
  assert_ok(vf_to_array(actual, a, count * item));
  assert_ok(vf_to_array(expected, b, count * item));
  double *x = values_of(actual), *y = values_of(expected);
  size_t differing = 0;
  for (size_t i = 0; i < count; i++)
    differing += memcmp(a + i * item, b + i * item, item) != 0 && !(isnan(x[i]) && isnan(y[i]));
  free(a);
  free(x);
  free(y);
  assert_int_equal(differing, 0);
}

/* ---- Ops ---- */

/* One call and its results, which are made afresh from the seed for each way of running it. */
typedef struct trial {
  vf_sample sample;
  twin_call call;
  int count;
  vf_tensor *out[VF_MAX_RESULTS];
  twin_tensor results[VF_MAX_RESULTS];
} trial;

/* False if the module refuses the call. A result may be `self`, or have a wider dtype. */
static bool set_up(trial *t, const twin *own, const vf_op *op, uint64_t seed, bool large) {
  rng r = {~seed};
  twin_context context = {0};
  draw_call(&t->sample, op, seed, large);
  translate_call(&t->call, &t->sample);
  t->count = 0;
  const twin_status status = own->thunk(SHAPE, &context, t->results, &t->call);
  if (status != TWIN_OK) {
    assert_same_failure(status, &context, vf_op_call(op, t->out, t->sample.self, t->sample.args));
    return false;
  }
  for (twin_tensor *result = t->results; t->count < vf_op_describe(op)->result_count; result++) {
    const vf_ints sizes = vf_ints_of(result->sizes, result->rank);
    const vf_dtype dtype = rng_between(&r, 0, 5) ? (vf_dtype)result->dtype : VF_FLOAT64;
    const bool in_place = t->count == 0 && rng_between(&r, 0, 3) == 0;
    t->out[t->count] = in_place ? vf_retain(t->sample.self) : awkward_tensor(&r, dtype, sizes);
    *result = plain(t->out[t->count++]);
  }
  return true;
}

static void tear_down(trial *t) {
  release_each(t->out, t->count);
  vf_engine_release_sample(&t->sample);
}

static void compare_shapes(const twin *own, const trial *t) {
  vf_tensor *made[VF_MAX_RESULTS];
  twin_tensor shapes[VF_MAX_RESULTS];
  if (vf_op_call(t->sample.op, made, t->sample.self, t->sample.args) != VF_OK) return;
  assert_int_equal(own->thunk(SHAPE, NULL, shapes, &t->call), TWIN_OK);
  for (int i = 0; i < t->count; i++) {
    assert_int_equal(shapes[i].dtype, vf_dtype_of(made[i]));
    assert_ints(vf_ints_of(shapes[i].sizes, shapes[i].rank), vf_sizes(made[i]));
    assert_ints(vf_ints_of(shapes[i].strides, shapes[i].rank), vf_strides(made[i]));
  }
  release_each(made, t->count);
}

/* The last part runs first, so that none can rely on an earlier one. */
static twin_status run_in_parts(const twin *own, twin_context *context, trial *t, int parts) {
  twin_status status = TWIN_OK;
  for (int part = parts - 1; part >= 0 && status == TWIN_OK; part--) {
    *context = (twin_context){part, parts, scratch + part, sizeof scratch - 8, 0, ""};
    status = own->thunk(RUN, context, t->results, &t->call);
  }
  return status;
}

/* Gives whether the call was a good one. */
static bool compare_op_call(const twin *own, const vf_op *op, uint64_t seed, bool large) {
  trial library, alone;
  vf_status status = VF_ERR_ARGUMENT;
  if (set_up(&library, own, op, seed, large)) {
    compare_shapes(own, &library);
    status = vf_op_call_out(op, library.out, library.sample.self, library.sample.args);
    char message[256];
    (void)snprintf(message, sizeof message, "%s", vf_last_error());
    const int parts[] = {1, 2 + (int)(seed % 6)};
    for (int way = 0; way < COUNT_OF(parts); way++) {
      twin_context context;
      assert_true(set_up(&alone, own, op, seed, large));
      assert_int_equal(run_in_parts(own, &context, &alone, parts[way]), status);
      if (status != VF_OK) assert_string_equal(context.message, message);
      for (int i = 0; i < alone.count; i++) assert_same_bits(alone.out[i], library.out[i]);
      tear_down(&alone);
    }
  }
  tear_down(&library);
  return status == VF_OK;
}

/* ---- Views ---- */

static void assert_same_view(const twin_tensor *actual, const vf_tensor *expected) {
  assert_ints(vf_ints_of(actual->sizes, actual->rank), vf_sizes(expected));
  if (vf_numel(expected) == 0) return;
  assert_ints(vf_ints_of(actual->strides, actual->rank), vf_strides(expected));
  assert_ptr_equal(actual->data, vf_data(expected));
}

/* The piece that the call asks for, after a check of the count. */
static vf_status library_view(vf_tensor **view, const twin *own, const vf_sample *sample,
                              const vf_tensor *self, const twin_call *c) {
  if (!vf_op_describe(sample->op)->list) return vf_op_call(sample->op, view, self, sample->args);
  vf_tensor_list list;
  twin_tensor count;
  VF_TRY(vf_op_call_list(sample->op, &list, self, sample->args));
  assert_int_equal(own->thunk(COUNT, NULL, &count, c), TWIN_OK);
  assert_int_equal(count.sizes[0], list.count);
  *view = c->piece < list.count ? vf_retain(list.items[c->piece]) : NULL;
  vf_tensor_list_release(&list);
  return VF_OK;
}

static void compare_inverse(const twin *own, const vf_sample *sample, const twin_call *c, rng *r) {
  vf_tensor *expected, *view = NULL;
  assert_ok(vf_clone(&expected, sample->self));
  assert_ok(library_view(&view, own, sample, expected, c));
  const bool copies = vf_base_of(view) != expected; /* as a formula may, even of a row-major base */
  vf_tensor *values = awkward_tensor(r, awkward_dtype(r), vf_sizes(view));
  vf_tensor *actual = awkward_values(r, vf_dtype_of(expected), vf_sizes(expected));
  twin_context context = {.scratch = scratch, .scratch_bytes = sizeof scratch};
  const twin_status status =
      own->thunk(INVERT, &context, (twin_tensor[]){plain(actual), plain(values)}, c);
  assert_int_equal(status, copies ? VF_ERR_UNSUPPORTED : vf_copy_(view, values));
  if (status == TWIN_OK) assert_same_bits(actual, expected);
  release_all(expected, view, values, actual);
}

static bool compare_view_call(const twin *own, const vf_op *op, uint64_t seed) {
  rng r = {~seed};
  vf_sample sample;
  twin_call c;
  twin_context context = {0};
  twin_tensor direct, replayed;
  vf_tensor *view = NULL;
  draw_call(&sample, op, seed, false);
  translate_call(&c, &sample);
  c.piece = vf_op_describe(op)->list ? rng_between(&r, 0, 2) : 0;
  const vf_status expected = library_view(&view, own, &sample, sample.self, &c);
  const twin_status status = own->thunk(RUN, &context, &direct, &c);
  if (expected == VF_OK && !view) {
    assert_int_equal(status, TWIN_ERR_INDEX);
  } else if (view && vf_base_of(view) != vf_base_of(sample.self)) {
    assert_int_equal(status, TWIN_ERR_UNSUPPORTED);
  } else {
    assert_same_failure(status, &context, expected);
  }
  assert_int_equal(own->thunk(REPLAY, NULL, &replayed, &c), status);
  if (status == TWIN_OK) {
    assert_same_view(&direct, view);
    assert_same_view(&replayed, view);
    compare_inverse(own, &sample, &c, &r);
  }
  vf_release(view);
  vf_engine_release_sample(&sample);
  return status == TWIN_OK;
}

static void behaves_as_in_the_library(void **state) {
  const twin *own = *state;
  const vf_op *op = loaded_op(own->name);
  const bool is_view = vf_op_describe(op)->kind == VF_OP_VIEW;
  const int trials = is_view ? VIEW_TRIALS : SMALL_TRIALS + LARGE_TRIALS;
  rng r = rng_seeded(14);
  int good = 0;
  for (int i = 0; i < trials; i++)
    good += is_view ? compare_view_call(own, op, rng_bits(&r))
                    : compare_op_call(own, op, rng_bits(&r), i >= SMALL_TRIALS);
  assert_in_range(good, trials / 5, trials);
}

int main(void) {
  unsetenv("VIEWFOLD_ISA"); /* which only the library would heed */
  struct CMUnitTest tests[COUNT_OF(twins)];
  for (int i = 0; i < COUNT_OF(twins); i++)
    tests[i] = (struct CMUnitTest){twins[i].name, behaves_as_in_the_library, NULL, NULL,
                                   (void *)&twins[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
