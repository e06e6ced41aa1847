/* The conformance suite passes sound back ends, and names what is wrong with flawed ones. */
#include "mock.h"

static void check_tried(const vf_op *op, void *backend) {
  if (vf_op_describe(op)->kind != VF_OP_VIEW) assert_true(vf_backend_fallbacks(backend, op) > 0);
}

static void sound_back_ends_pass(void **state) {
  (void)state;
  static const int features[] = {FOUR_FUNCTIONS, ALL_FEATURES};
  assert_ok(vf_backend_check(built_in("packed")));
  for (int i = 0; i < COUNT_OF(features); i++) {
    mock m;
    mock_start(&m, features[i]);
    assert_ok(vf_backend_forbid_fallbacks(m.backend, true));
    assert_ok(vf_backend_check(m.backend));
    for_each_op(check_tried, m.backend);

    vf_tensor *x = onto(m.backend, counting(VF_INT8, VF_INTS(2)));
    assert_fails(VF_ERR_UNSUPPORTED, "forbidden", vf_neg_out(x, x));
    vf_release(x);
    mock_stop(&m);
  }
}

static void expect_blame(mock *m, const char *culprit, const char *stage) {
  const vf_status status = vf_backend_check(m->backend);
  assert_fails(VF_ERR_BACKEND, culprit, status);
  assert_fails(VF_ERR_BACKEND, stage, status);
  mock_stop(m);
}

/* ---- Flaws in the table ---- */

static vf_backend_table sound;

static vf_status upload_at_the_start(vf_call *call, void *context, void *handle, size_t offset,
                                     const void *data, size_t bytes) {
  (void)offset;
  return sound.upload(call, context, handle, 0, data, bytes);
}

/* It knows no negative strides. */
static vf_status gather_upwards(vf_call *call, void *context, const vf_buffer *view,
                                const vf_buffer *base, const vf_geometry *g) {
  vf_geometry upwards = *g;
  for (int axis = 0; axis < g->rank; axis++)
    if (g->strides[axis] < 0) upwards.strides[axis] = 0;
  return sound.gather(call, context, view, base, &upwards);
}

static vf_status scatter_over_the_gaps(vf_call *call, void *context, const vf_buffer *view,
                                       const vf_buffer *base, const vf_geometry *g) {
  vf_slot slot;
  assert_ok(vf_fill_(mock_borrow(&slot, base), VF_SCALAR(0)));
  return sound.scatter(call, context, view, base, g);
}

static void flaws_in_the_table_are_found(void **state) {
  (void)state;
  mock m;
  vf_backend_table table = sound = mock_table(&m, FOUR_FUNCTIONS);
  table.upload = upload_at_the_start;
  mock_start_with(&m, &table);
  expect_blame(&m, "vf_backend_check: select(", "on mock, after a copy into it: self: element ");

  table = sound = mock_table(&m, WITH_GATHER);
  table.gather = gather_upwards;
  mock_start_with(&m, &table);
  /* Read or cloned: a view without gaps is read as a byte range, and only its clone is gathered. */
  expect_blame(&m, "vf_backend_check: slice(", "on mock, when it is ");

  table = sound = mock_table(&m, WITH_GATHER);
  table.scatter = scatter_over_the_gaps;
  mock_start_with(&m, &table);
  expect_blame(&m, "vf_backend_check: select(", "after a copy into it");

  mock_start(&m, FOUR_FUNCTIONS);
  m.failing = 2;
  expect_blame(&m, "vf_backend_check: alias(", "mock: the cable fell out");
}

/* ---- Flaws in native kernels ---- */

/* Right for a vector, and wrong for a matrix. */
static vf_status copy_in_order(vf_call *call, void *context, const vf_buffer *view,
                               const vf_buffer *base) {
  (void)call, (void)context;
  vf_slot slots[2];
  memcpy(vf_data(mock_borrow(&slots[0], base)), vf_data(mock_borrow(&slots[1], view)),
         (size_t)view->numel * vf_dtype_size(view->dtype));
  return VF_OK;
}

static vf_status abs_that_forgets_int16(vf_call *call, void *context, const vf_buffer *result,
                                        const vf_buffer *self) {
  (void)context;
  vf_slot slots[2];
  if (self->dtype != VF_INT16) return vf_decline(call);
  return vf_copy_(mock_borrow(&slots[0], result), mock_borrow(&slots[1], self));
}

static vf_status neg_that_spoils_its_input(vf_call *call, void *context, const vf_buffer *result,
                                           const vf_buffer *self) {
  (void)call, (void)context;
  vf_slot slots[2];
  vf_tensor *input = mock_borrow(&slots[0], self);
  assert_ok(vf_neg_out(mock_borrow(&slots[1], result), input));
  return vf_fill_(input, VF_SCALAR(0));
}

static vf_status select_carelessly(vf_call *call, void *context, const vf_buffer *result,
                                   const vf_buffer *self, int64_t dim, const vf_buffer *index) {
  (void)call, (void)context;
  vf_slot slots[3];
  (void)vf_index_select_out(mock_borrow(&slots[0], result), mock_borrow(&slots[1], self),
                            VF_AXIS(dim), mock_borrow(&slots[2], index));
  return VF_OK;
}

static void flaws_in_kernels_are_found(void **state) {
  (void)state;
  mock m;
  mock_start(&m, FOUR_FUNCTIONS);
  assert_ok(vf_backend_set_transpose_2d(m.backend, NULL, copy_in_order));
  expect_blame(&m, "vf_backend_check: t(", "after a copy into it");

  mock_start(&m, FOUR_FUNCTIONS);
  assert_ok(vf_backend_set_abs(m.backend, abs_that_forgets_int16));
  expect_blame(&m, "vf_backend_check: abs(int16[", "when it is run: in result 0, element ");

  mock_start(&m, FOUR_FUNCTIONS);
  assert_ok(vf_backend_set_neg(m.backend, neg_that_spoils_its_input));
  expect_blame(&m, "vf_backend_check: neg(", "when its inputs are read afterwards");

  mock_start(&m, FOUR_FUNCTIONS);
  assert_ok(vf_backend_set_index_select(m.backend, select_carelessly));
  expect_blame(&m, "vf_backend_check: index_select(",
               "with an index out of range: it gives VF_OK, but should give VF_ERR_INDEX");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sound_back_ends_pass),
      cmocka_unit_test(flaws_in_the_table_are_found),
      cmocka_unit_test(flaws_in_kernels_are_found),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
