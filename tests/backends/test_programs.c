/* Random programs of views and writes, run in step on the host and on each kind of device. */
#include "mock.h"

enum { PROGRAMS = 300, STEPS = 24, MOST_ELEMENTS = 6000, LIST = 12 };

static const int features[] = {FOUR_FUNCTIONS, WITH_GATHER, WITH_NATIVES,
                               WITH_GATHER | WITH_NATIVES, ALL_FEATURES};

/* World 0 is the host, and world 1 is packed. */
enum { MOCKS = COUNT_OF(features), WORLDS = 2 + MOCKS };

typedef struct program {
  rng r;
  vf_backend *backends[WORLDS];
  vf_tensor *pool[STEPS + 1][WORLDS]; /* the base, and then its views */
  int count;
  int64_t views_made, writes_made, writes_refused;
} program;

static vf_tensor **any_tensor(program *p) {
  return p->pool[rng_between(&p->r, 0, 1) ? p->count - 1 : rng_between(&p->r, 0, p->count - 1)];
}

static vf_axis any_axis(rng *r, const vf_tensor *self) {
  return vf_axis_at(rng_between(r, -vf_rank(self), vf_rank(self) - (vf_rank(self) > 0)));
}

/* Small integers, on which every order of arithmetic agrees. */
static vf_tensor *any_values(rng *r, vf_dtype dtype, vf_ints sizes) {
  vf_tensor *drawn, *values;
  assert_ok(vf_empty(&drawn, VF_INT64, sizes));
  int64_t *items = vf_data(drawn);
  for (int64_t i = vf_numel(drawn); i-- > 0;) items[i] = rng_between(r, 0, 120);
  assert_ok(vf_cast(&values, drawn, dtype));
  vf_release(drawn);
  return values;
}

/* The host goes first, and every other world must then end as it did. */
static void check_agreement(int world, vf_status status) {
  static vf_status expected;
  static char message[256];
  if (world > 0) {
    check_status(expected, expected == VF_OK ? NULL : message, status, "the step", __FILE__,
                 __LINE__);
    return;
  }
  expected = status;
  if (status != VF_OK) (void)snprintf(message, sizeof message, "%s", vf_last_error());
}

/* ---- Views ---- */

typedef struct step {
  const vf_op *op;
  vf_value args[VF_MAX_PARAMS];
  int64_t ints[VF_MAX_PARAMS][LIST];
  vf_axis axes[LIST];
} step;

/* A shape to expand to, one to view as, the parts of an axis, or small sizes and strides. */
static vf_ints any_ints(rng *r, int64_t *items, const vf_tensor *self, int64_t style) {
  const int rank = vf_rank(self);
  if (style == 0) {
    items[0] = rng_between(r, 1, 2);
    for (int i = 0; i < rank; i++) items[i + 1] = vf_size(self, i) == 1 ? 3 : -1;
    return vf_ints_of(items, rank + 1);
  }
  items[0] = rng_between(r, style == 3 ? -1 : 1, 4);
  items[1] = style == 1 ? -1 : style == 2 ? vf_size(self, 0) - items[0] : rng_between(r, 0, 3);
  return vf_ints_of(items, 2);
}

static vf_axes any_order(rng *r, vf_axis *items, int rank) {
  for (int i = 0; i < rank; i++) {
    const int64_t other = rng_between(r, 0, i);
    items[i] = items[other];
    items[other] = vf_axis_at(i);
  }
  return vf_axes_of(items, rank);
}

static void draw_step(step *s, rng *r, const vf_tensor *self) {
  const int64_t style = rng_between(r, 0, 3);
  const vf_param_info *param;
  *s = (step){.op = vf_views_module.ops[rng_between(r, 0, vf_views_module.op_count - 1)]};
  if (rng_between(r, 0, 4) == 0) s->op = stock_op(rng_between(r, 0, 2) ? "slice" : "transpose");
  for (int i = 0; (param = vf_op_param(s->op, i)); i++) {
    if (param->type == VF_TYPE_DIM)
      s->args[i].axis = any_axis(r, self);
    else if (param->type == VF_TYPE_DIMS)
      s->args[i].axes = any_order(r, s->axes, vf_rank(self));
    else if (param->type == VF_TYPE_INTS)
      s->args[i].ints = any_ints(r, s->ints[i], self, style);
    else if (!param->optional)
      s->args[i].integer = rng_between(r, -2, 3);
    else
      s->args[i].scalar = rng_between(r, 0, 1) ? VF_NONE : VF_SCALAR(rng_between(r, -5, 7));
  }
}

static vf_status take_step(vf_tensor **view, const step *s, vf_tensor *self, int64_t piece) {
  vf_sample call = {.op = s->op, .self = self};
  outcome results;
  memcpy(call.args, s->args, sizeof call.args);
  const vf_status status = run_sample(&results, &call);
  *view = results.count > 0 ? vf_retain(results.items[piece % results.count]) : NULL;
  release_each(results.items, results.count);
  return status;
}

static void add_view(program *p) {
  vf_tensor **parent = any_tensor(p), **view = p->pool[p->count];
  const int64_t piece = rng_between(&p->r, 0, VF_MAX_RESULTS);
  step s;
  draw_step(&s, &p->r, parent[0]);
  for (int w = 0; w < WORLDS; w++) check_agreement(w, take_step(&view[w], &s, parent[w], piece));
  if (!view[0] || vf_rank(view[0]) >= LIST || vf_numel(view[0]) > 4 * MOST_ELEMENTS) {
    release_each(view, WORLDS);
    return;
  }
  for (int w = 1; w < WORLDS; w++) {
    assert_ints(vf_strides(view[w]), vf_strides(view[0]));
    assert_int_equal(vf_storage_offset(view[w]), vf_storage_offset(view[0]));
  }
  p->count++;
  p->views_made++;
}

/* ---- Writes ---- */

typedef enum write_kind {
  FILL,
  COPY_NEW,
  COPY_VIEW,
  COPY_REVERSED,
  SCAN,
  ADD_OUT,
  WRITE_KINDS
} write_kind;

static vf_status copy_reversed(vf_tensor *target, vf_axis axis) {
  vf_tensor *reversed = NULL;
  vf_status status = vf_slice(&reversed, target, axis, VF_NONE, VF_NONE, -1);
  if (status == VF_OK) status = vf_copy_(target, reversed);
  vf_release(reversed);
  return status;
}

static vf_status write_to(vf_tensor *target, write_kind kind, const vf_tensor *source,
                          const vf_tensor *values, vf_axis axis) {
  switch (kind) {
  case FILL: return vf_fill_(target, VF_SCALAR(axis.position + 100));
  case COPY_NEW: return vf_copy_(target, values);
  case COPY_VIEW: return vf_copy_(target, source);
  case COPY_REVERSED: return copy_reversed(target, axis);
  default: break;
  }
  return kind == SCAN ? vf_cumsum_(target, axis, VF_AUTO) : vf_add_out(target, source, values);
}

static void write_somewhere(program *p) {
  vf_tensor **target = any_tensor(p), **source = any_tensor(p);
  const write_kind kind = (write_kind)rng_between(&p->r, 0, WRITE_KINDS - 1);
  const vf_axis axis = any_axis(&p->r, target[0]);
  const vf_ints sizes = vf_sizes(target[0]);
  const int64_t broadcast = sizes.count > 0 && rng_between(&p->r, 0, 3) == 0;
  vf_tensor *drawn = any_values(&p->r, rng_between(&p->r, 0, 3) ? vf_dtype_of(target[0]) : VF_UINT8,
                                vf_ints_of(sizes.items + broadcast, sizes.count - broadcast));
  for (int w = 0; w < WORLDS; w++) {
    vf_tensor *values = onto(p->backends[w], vf_retain(drawn));
    const vf_status status = write_to(target[w], kind, source[w], values, axis);
    check_agreement(w, status);
    if (w == 0) ++*(status == VF_OK ? &p->writes_made : &p->writes_refused);
    vf_release(values);
  }
  vf_release(drawn);
}

/* ---- Reads ---- */

static void check_read(vf_tensor *const *tensor, bool within_device) {
  for (int w = 1; w < WORLDS; w++) {
    vf_tensor *read = NULL;
    assert_ok(within_device ? vf_clone(&read, tensor[w])
                            : vf_to_backend(&read, tensor[w], built_in("host")));
    assert_same(read, tensor[0]);
    vf_release(read);
  }
}

/* The host's closure replays, and inverts, on every other world's base. */
static void check_closure(program *p) {
  vf_tensor *view = any_tensor(p)[0], *replayed[WORLDS] = {NULL}, *inverted[WORLDS] = {NULL};
  if (vf_base_of(view) != p->pool[0][0]) return;
  vf_tensor *drawn = any_values(&p->r, vf_dtype_of(view), vf_sizes(view));
  vf_closure *closure;
  assert_ok(vf_closure_of(&closure, view));
  for (int w = 0; w < WORLDS; w++) {
    vf_tensor *values = onto(p->backends[w], vf_retain(drawn));
    assert_ok(vf_replay(&replayed[w], closure, p->pool[0][w]));
    check_agreement(w, vf_replay_inverse(&inverted[w], closure, p->pool[0][w], values));
    assert_same(replayed[w], view);
    vf_release(values);
  }
  if (inverted[0]) check_read(inverted, false);
  release_each(replayed, WORLDS);
  release_each(inverted, WORLDS);
  vf_closure_release(closure);
  vf_release(drawn);
}

/* ---- Programs ---- */

/* A long axis makes gaps that are skipped, and detours that are not worth taking. */
static void make_base(program *p) {
  static const vf_dtype dtypes[] = {VF_UINT8, VF_INT16, VF_INT32, VF_INT64};
  int64_t sizes[4], numel = 1;
  const int64_t rank = rng_between(&p->r, 1, 4);
  for (int i = 0; i < rank; i++) numel *= sizes[i] = rng_between(&p->r, 1, 6);
  if (rng_between(&p->r, 0, 7) == 0)
    sizes[rng_between(&p->r, 0, rank - 1)] *= MOST_ELEMENTS / numel;
  vf_tensor *base = any_values(&p->r, dtypes[rng_between(&p->r, 0, COUNT_OF(dtypes) - 1)],
                               vf_ints_of(sizes, rank));
  assert_ok(vf_record_views(base, true));
  for (int w = 0; w < WORLDS; w++) p->pool[0][w] = onto(p->backends[w], vf_retain(base));
  vf_release(base);
  p->count = 1;
}

static void run_program(program *p) {
  make_base(p);
  for (int i = 0; i < STEPS; i++) {
    if (rng_between(&p->r, 0, 2))
      add_view(p);
    else
      write_somewhere(p);
    check_read(any_tensor(p), rng_between(&p->r, 0, 1));
  }
  check_closure(p);
  for (int i = 0; i < p->count; i++) check_read(p->pool[i], false);
  for (int i = 0; i < p->count; i++) release_each(p->pool[i], WORLDS);
}

static void every_device_agrees_with_the_host(void **state) {
  (void)state;
  mock mocks[MOCKS];
  program p = {.r = rng_seeded(4), .backends = {built_in("host"), built_in("packed")}};
  for (int i = 0; i < MOCKS; i++) {
    mock_start(&mocks[i], features[i]);
    p.backends[2 + i] = mocks[i].backend;
  }
  for (int i = 0; i < PROGRAMS; i++) run_program(&p);

  assert_true(p.views_made > 8 * PROGRAMS && p.writes_made > 4 * PROGRAMS && p.writes_refused > 0);
  const traffic *seen = &mocks[MOCKS - 1].seen;
  assert_true(seen->gathers > 0 && seen->scatters > 0 && seen->forwards > 0 && seen->inverses > 0 &&
              seen->kernels > 0);
  for (int i = 0; i < MOCKS; i++) mock_stop(&mocks[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_device_agrees_with_the_host)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
