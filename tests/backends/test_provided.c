/* A view without a geometry, of another module, on back ends that provide it. */
#include "calls.h"
#include "parts.h"

/* The back end's buffers are tensors of bytes on the host. */
static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  (void)call, (void)context;
  return vf_empty((vf_tensor **)handle, VF_UINT8, VF_INTS((int64_t)bytes));
}

static void release(void *context, void *handle) {
  (void)context;
  vf_release(handle);
}

static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                        size_t bytes) {
  (void)call, (void)context;
  memcpy((char *)vf_data(handle) + offset, data, bytes);
  return VF_OK;
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *data,
                          size_t bytes) {
  (void)call, (void)context;
  memcpy(data, (char *)vf_data(handle) + offset, bytes);
  return VF_OK;
}

enum { DECLINED = 100, FORGOTTEN };

static vf_status bytes_of(vf_call *call, void *context, const vf_buffer *view,
                          const vf_buffer *base, int64_t first) {
  (void)context, (void)view;
  if (first == DECLINED) return vf_decline(call);
  if (first == FORGOTTEN) return VF_OK;
  vf_tensor *rest;
  VF_TRY(vf_slice(&rest, base->handle, VF_AXIS(0), VF_SCALAR(first), VF_NONE, 1));
  const vf_status status = vf_provide(call, rest);
  vf_release(rest);
  return status;
}

/* Takes over `tensor`. The result keeps its back end alive. */
static vf_tensor *on_own_back_end(vf_tensor *tensor) {
  const vf_backend_table table = {.size = sizeof table,
                                  .name = "own",
                                  .allocate = allocate,
                                  .free = release,
                                  .upload = upload,
                                  .download = download};
  vf_backend *backend;
  assert_ok(vf_backend_new(&backend, &table));
  assert_ok(probe_backend_set_bytes(backend, bytes_of, NULL));
  vf_tensor *moved = onto(backend, tensor);
  vf_backend_release(backend);
  return moved;
}

static void writes_reach_the_base_and_its_other_views(void **state) {
  (void)state;
  vf_tensor *x = on_own_back_end(counting(VF_INT8, VF_INTS(2, 2))), *turned, *bytes;
  assert_ok(vf_transpose_2d(&turned, x));
  assert_ok(probe_bytes(&bytes, x, 2));
  assert_ptr_equal(vf_base_of(bytes), x);
  assert_values(turned, 0, 2, 1, 3);
  assert_ok(vf_fill_(bytes, VF_SCALAR(255)));
  assert_values(turned, 0, -1, 1, -1);
  assert_ok(vf_fill_(x, VF_SCALAR(7)));
  release_all(x, turned);
  assert_values(bytes, 7, 7);
  vf_release(bytes);
}

static void its_closure_replays_and_inverts(void **state) {
  (void)state;
  vf_tensor *x = on_own_back_end(counting(VF_INT8, VF_INTS(2))), *bytes, *again, *updated;
  vf_tensor *other = on_own_back_end(counting(VF_INT8, VF_INTS(3)));
  vf_tensor *values = tensor_of(VF_UINT8, VF_INTS(2), 254, 9);
  vf_closure *closure;
  assert_ok(probe_bytes(&bytes, x, 1));
  assert_ok(vf_closure_of(&closure, bytes));
  assert_ok(vf_replay(&again, closure, other));
  assert_ok(vf_replay_inverse(&updated, closure, other, values));
  assert_values(again, 1, 2);
  assert_values(updated, 0, -2, 9);
  vf_closure_release(closure);
  release_all(x, bytes, other, again, values, updated);
}

static void sparse_takes_such_views_too(void **state) {
  (void)state;
  vf_tensor *x = onto(built_in("sparse"), tensor_of(VF_UINT8, VF_INTS(4), 4, 0, 5, 6)), *bytes;
  assert_ok(probe_backend_set_bytes(built_in("sparse"), bytes_of, NULL));
  assert_ok(probe_bytes(&bytes, x, 1));
  assert_values(bytes, 5, 6);
  release_all(x, bytes);
}

static void what_cannot_be_provided_is_refused(void **state) {
  (void)state;
  vf_tensor *x = on_own_back_end(counting(VF_INT8, VF_INTS(2, 2))), *turned, *bytes = NULL;
  vf_tensor *empty = on_own_back_end(counting(VF_INT8, VF_INTS(0)));
  assert_ok(vf_transpose_2d(&turned, x));
  assert_fails(VF_ERR_UNSUPPORTED, "of another view", probe_bytes(&bytes, turned, 0));
  assert_fails(VF_ERR_UNSUPPORTED, "has no buffer", probe_bytes(&bytes, empty, 0));
  assert_fails(VF_ERR_ARGUMENT, "first is -1", probe_bytes(&bytes, x, -1));
  assert_fails(VF_ERR_UNSUPPORTED, "own declined", probe_bytes(&bytes, x, DECLINED));
  assert_fails(VF_ERR_BACKEND, "did not call vf_provide", probe_bytes(&bytes, x, FORGOTTEN));
  assert_fails(VF_ERR_UNSUPPORTED, "does not provide it", vf_values(&bytes, x));
  assert_fails(VF_ERR_UNSUPPORTED, "no inverse",
               probe_backend_set_bytes(vf_backend_of(x), bytes_of, bytes_of));
  assert_fails(VF_ERR_UNSUPPORTED, "backend is host",
               probe_backend_set_bytes(built_in("host"), bytes_of, NULL));
  assert_null(bytes);
  release_all(x, turned, empty);
}

static vf_status provide_and_release(void *x) {
  vf_tensor *copy = NULL, *bytes = NULL;
  vf_status status = vf_clone(&copy, x);
  if (status == VF_OK) status = probe_bytes(&bytes, copy, 1);
  release_all(copy, bytes);
  return status;
}

static void nothing_leaks(void **state) {
  (void)state;
  vf_tensor *x = on_own_back_end(counting(VF_INT8, VF_INTS(2)));
  assert_true(fail_each_allocation(provide_and_release, x) > 3);
  vf_release(x);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(writes_reach_the_base_and_its_other_views),
      cmocka_unit_test(its_closure_replays_and_inverts),
      cmocka_unit_test(sparse_takes_such_views_too),
      cmocka_unit_test(what_cannot_be_provided_is_refused),
      cmocka_unit_test(nothing_leaks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
