/* What the library asks of a strided back end, and of one that compiles. This one runs nothing:
 * test_opencl.c looks at the results. */
#include "mock.h"

static struct {
  int compiled, freed, launched;
  bool refuses;
  size_t largest_group;
} seen;

static vf_status compile(vf_call *call, void *context, void **program, size_t *group_size,
                         const char *source) {
  (void)context;
  seen.compiled++;
  assert_non_null(strstr(source, "vf_run("));
  if (seen.refuses) return vf_fail(call, VF_ERR_BACKEND, "line 7: no such thing");
  *program = &seen;
  *group_size = 24;
  return VF_OK;
}

static vf_status launch(vf_call *call, void *context, const vf_launch *l) {
  mock *m = context;
  if (++m->seen.calls == m->failing) return vf_fail(call, VF_ERR_BACKEND, "the cable fell out");
  assert_true(l->program == &seen && l->groups > 0);
  for (int i = 0; i < l->buffer_count; i++) assert_non_null(l->buffers[i]);
  seen.launched++;
  if (l->group_size > seen.largest_group) seen.largest_group = l->group_size;
  return VF_OK;
}

static void free_program(void *context, void *program) {
  (void)context, (void)program;
  seen.freed++;
}

static vf_backend_table compiling_table(mock *m) {
  vf_backend_table table = mock_table(m, FOUR_FUNCTIONS);
  memset(&seen, 0, sizeof seen);
  table.strided = table.has_float64 = true;
  table.compile = compile;
  table.launch = launch;
  table.free_program = free_program;
  table.group_size = 100;
  table.local_bytes = 4096;
  return table;
}

static void start_compiling(mock *m) {
  const vf_backend_table table = compiling_table(m);
  mock_start_with(m, &table);
}

static void a_table_must_be_whole(void **state) {
  (void)state;
  mock m;
  vf_backend_table table = compiling_table(&m);
  table.launch = NULL;
  assert_fails(VF_ERR_ARGUMENT, "has compile, and so needs", vf_backend_new(&m.backend, &table));

  table.size = offsetof(vf_backend_table, strided);
  assert_fails(VF_ERR_ARGUMENT, "must be sizeof(vf_backend_table)",
               vf_backend_new(&m.backend, &table));
}

static void one_program_serves_all_shapes_and_narrow_dtypes(void **state) {
  (void)state;
  static const vf_dtype dtypes[] = {VF_FLOAT32, VF_FLOAT16, VF_BFLOAT16};
  mock m;
  start_compiling(&m);
  for (int i = 0; i < COUNT_OF(dtypes); i++) {
    vf_tensor *x = onto(m.backend, counting(dtypes[i], VF_INTS(3 + i, 100))), *result;
    assert_ok(vf_amax(&result, x, VF_AXES(i % 2), false));
    release_all(x, result);
  }
  assert_int_equal(seen.compiled, 1);
  assert_int_equal(seen.launched, 3);
  assert_int_equal(seen.largest_group, 16);
  mock_stop(&m);
  assert_int_equal(seen.freed, 1);
}

static void views_copies_and_adjoints_stay_on_the_device(void **state) {
  (void)state;
  mock m;
  start_compiling(&m);
  vf_tensor *x = onto(m.backend, counting(VF_FLOAT32, VF_INTS(9))), *windows, *grad, *adjoint;
  vf_closure *closure;
  forget_traffic(&m);
  assert_ok(vf_unfold(&windows, x, VF_AXIS(0), 3, 2));
  assert_int_equal(m.seen.calls, 0);
  assert_ok(vf_cast(&grad, windows, VF_FLOAT16));
  assert_ok(vf_fill_(windows, VF_SCALAR(1)));
  assert_ok(vf_closure_of(&closure, windows));
  assert_ok(vf_replay_adjoint(&adjoint, closure, x, grad));
  assert_int_equal(m.seen.transferred, 0);
  vf_closure_release(closure);
  release_all(windows, grad, adjoint);

  assert_ok(vf_record_views(x, false));
  assert_ok(vf_unfold(&windows, x, VF_AXIS(0), 3, 2));
  assert_ok(vf_closure_of(&closure, windows));
  assert_int_equal(vf_closure_length(closure), 0);
  vf_closure_release(closure);
  release_all(x, windows);
  mock_stop(&m);
}

static void a_failed_compile_is_tried_once(void **state) {
  (void)state;
  mock m;
  start_compiling(&m);
  seen.refuses = true;
  vf_tensor *x = onto(m.backend, counting(VF_FLOAT32, VF_INTS(3))), *result;
  for (int i = 0; i < 2; i++) {
    assert_fails(VF_ERR_BACKEND, "neg: mock: line 7: no such thing", vf_neg(&result, x));
    assert_ok(vf_prod(&result, x, VF_ALL_AXES, false, VF_AUTO));
    result = onto(built_in("host"), result);
    assert_values(result, 0);
    vf_release(result);
  }
  assert_int_equal(seen.compiled, 2);
  assert_int_equal(vf_backend_fallbacks(m.backend, stock_op("prod")), 2);
  vf_release(x);
  mock_stop(&m);
  assert_int_equal(seen.freed, 0);
}

/* It has parts, a gradient that is summed, and one that is absent. */
static vf_status differentiate(mock *m) {
  vf_tensor *x = NULL, *weight = NULL, *results[3] = {NULL};
  vf_status status = vf_empty_on(&x, m->backend, VF_FLOAT32, VF_INTS(2, 5000));
  if (status == VF_OK) status = vf_empty_on(&weight, m->backend, VF_INT32, VF_INTS(5000));
  if (status == VF_OK)
    status = vf_layer_norm_backward(&results[0], &results[1], &results[2], x, x, VF_AXES(1), weight,
                                    NULL, 1e-5);
  release_all(x, weight, results[0], results[1], results[2]);
  return status;
}

static vf_status differentiate_afresh(void *context) {
  mock *m = context;
  const vf_backend_table table = compiling_table(m);
  VF_TRY(vf_backend_new(&m->backend, &table));
  const vf_status status = differentiate(m);
  mock_stop(m);
  return status;
}

static void failures_leak_nothing(void **state) {
  (void)state;
  mock m;
  assert_true(fail_each_allocation(differentiate_afresh, &m) > 10);
  start_compiling(&m);
  assert_ok(differentiate(&m));
  for (int64_t failing = m.seen.calls; failing > 0; failing--) {
    forget_traffic(&m);
    m.failing = failing;
    assert_fails(VF_ERR_BACKEND, "the cable fell out", differentiate(&m));
    assert_int_equal(m.buffers, 0);
  }
  mock_stop(&m);
}

static vf_status add(vf_call *call, void *context, const vf_buffer *result, const vf_buffer *self,
                     const vf_buffer *other) {
  (void)call;
  assert_ptr_equal(self->handle, other->handle);
  assert_ints(vf_ints_of(vf_buffer_geometry(result)->strides, result->rank), VF_INTS(2, 1));
  assert_ints(vf_ints_of(vf_buffer_geometry(self)->strides, self->rank), VF_INTS(1, 3));
  assert_ints(vf_ints_of(vf_buffer_geometry(other)->strides, other->rank), VF_INTS(0, 3));
  assert_true(vf_buffer_geometry(other)->offset == 2 && other->numel == 6);
  ((mock *)context)->seen.kernels++;
  return VF_OK;
}

static void native_kernels_get_operands_where_they_lie(void **state) {
  (void)state;
  mock m;
  vf_backend_table table = mock_table(&m, FOUR_FUNCTIONS);
  table.strided = true;
  mock_start_with(&m, &table);
  assert_ok(vf_backend_set_add(m.backend, add));
  assert_fails(VF_ERR_UNSUPPORTED, "has strides", vf_backend_set_transpose(m.backend, NULL, NULL));
  vf_tensor *x = onto(m.backend, counting(VF_INT32, VF_INTS(2, 3))), *transposed, *column, *sum;
  assert_ok(vf_transpose(&transposed, x, VF_AXIS(0), VF_AXIS(1)));
  assert_ok(vf_select(&column, x, VF_AXIS(1), 2));
  forget_traffic(&m);
  assert_ok(vf_add(&sum, transposed, column));
  assert_true(m.seen.kernels == 1 && m.seen.transferred == 0);
  release_all(x, transposed, column, sum);
  mock_stop(&m);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_table_must_be_whole),
      cmocka_unit_test(one_program_serves_all_shapes_and_narrow_dtypes),
      cmocka_unit_test(views_copies_and_adjoints_stay_on_the_device),
      cmocka_unit_test(a_failed_compile_is_tried_once),
      cmocka_unit_test(failures_leak_nothing),
      cmocka_unit_test(native_kernels_get_operands_where_they_lie),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
