/* Past each limit of docs/limits.md comes a refusal that names it, before any large allocation. */
#include "support.h"

#define LITTLE 4096

static int count_allocations(void **state) {
  (void)state;
  start_counting_allocations(0);
  return 0;
}

static int require_little_memory(void **state) {
  (void)state;
  const allocations seen = stop_counting_allocations();
  return seen.largest > LITTLE || seen.live != 0;
}

static vf_tensor *repeated(vf_ints sizes) {
  vf_tensor *one = counting(VF_FLOAT32, VF_NO_INTS), *many;
  assert_ok(vf_expand(&many, one, sizes));
  vf_release(one);
  return many;
}

static void the_rank(void **state) {
  (void)state;
  int64_t ones[VF_MAX_RANK + 1];
  for (int i = 0; i < COUNT_OF(ones); i++) ones[i] = 1;
  const vf_ints too_many = vf_ints_of(ones, COUNT_OF(ones));
  vf_tensor *x = repeated(vf_ints_of(ones, VF_MAX_RANK)), *y;
  assert_fails(VF_ERR_SHAPE, "the rank is 65", vf_empty(&y, VF_INT8, too_many));
  assert_fails(VF_ERR_SHAPE, "64", vf_expand(&y, x, too_many));
  assert_fails(VF_ERR_SHAPE, "64", vf_reshape(&y, x, too_many));
  assert_fails(VF_ERR_SHAPE, "64", vf_as_strided(&y, x, too_many, too_many, VF_NONE));
  assert_fails(VF_ERR_SHAPE, "64", vf_unsqueeze(&y, x, VF_AXIS(0)));
  assert_fails(VF_ERR_SHAPE, "64", vf_unfold(&y, x, VF_AXIS(0), 1, 1));
  vf_release(x);
}

static void the_element_count(void **state) {
  (void)state;
  const vf_ints too_large = VF_INTS(INT64_C(1) << 32, INT64_C(1) << 31);
  vf_tensor *one = repeated(VF_INTS(1)), *most = repeated(VF_INTS(INT64_MAX)), *y;
  assert_fails(VF_ERR_SHAPE, "more than 2^63 - 1 elements", vf_zeros(&y, VF_INT8, too_large));
  assert_fails(VF_ERR_SHAPE, "more than 2^63 - 1 elements", vf_expand(&y, one, too_large));
  assert_fails(VF_ERR_SHAPE, "more than 2^63 - 1 elements",
               vf_empty(&y, VF_INT8, VF_INTS(INT64_MAX, 0, 2)));
  assert_fails(VF_ERR_NOMEM, "more bytes than memory can", vf_clone(&y, most));
  assert_fails(VF_ERR_NOMEM, "more bytes than memory can",
               vf_cumsum(&y, most, VF_AXIS(0), VF_AUTO));
  release_all(one, most);
}

static void the_pieces_of_a_list(void **state) {
  (void)state;
  vf_tensor_list pieces;
  vf_tensor *x = repeated(VF_INTS((1 << 26) + 1)), *empty = repeated(VF_INTS(0));
  assert_fails(VF_ERR_SHAPE, "the limit is 67108864", vf_unbind(&pieces, x, VF_AXIS(0)));
  assert_fails(VF_ERR_SHAPE, "the limit is 67108864", vf_split(&pieces, x, 1, VF_AXIS(0)));
  assert_fails(VF_ERR_SHAPE, "the limit is 67108864",
               vf_chunk(&pieces, empty, INT64_MAX, VF_AXIS(0)));
  release_all(x, empty);
}

static void names_and_axis_lists(void **state) {
  (void)state;
  char text[300] = "";
  vf_axes axes;
  memset(text, 'n', 255);
  assert_ok(vf_parse_axes(&axes, text));
  vf_axes_release(&axes);
  text[255] = 'n';
  assert_fails(VF_ERR_NAME, "256 bytes, but the limit is 255", vf_parse_axes(&axes, text));

  char *end = stpcpy(text, "0");
  for (int i = 1; i < VF_MAX_RANK; i++) end = stpcpy(end, ",0");
  assert_ok(vf_parse_axes(&axes, text));
  vf_axes_release(&axes);
  stpcpy(end, ",0");
  assert_fails(VF_ERR_AXIS, "more than 64 items", vf_parse_axes(&axes, text));
}

static void the_thread_count(void **state) {
  (void)state;
  assert_fails(VF_ERR_ARGUMENT, "count is 1025, but must be in [0, 1024]", vf_set_threads(1025));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, count_allocations, require_little_memory)

static void a_large_block_is_kept_for_a_like_request(void **state) {
  (void)state;
  vf_tensor *first, *smaller, *like, *larger;
  assert_ok(vf_empty(&first, VF_UINT8, VF_INTS(8 << 20)));
  const uintptr_t address = (uintptr_t)vf_data(first);
  vf_release(first);
  assert_ok(vf_empty(&smaller, VF_UINT8, VF_INTS(4 << 20)));
  assert_ok(vf_empty(&larger, VF_UINT8, VF_INTS((8 << 20) + 1)));
  assert_ok(vf_empty(&like, VF_UINT8, VF_INTS((8 << 20) - 1000)));
  assert_int_equal((uintptr_t)vf_data(like), address);
  release_all(smaller, like, larger);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(the_rank),
                                     TEST(the_element_count),
                                     TEST(the_pieces_of_a_list),
                                     TEST(names_and_axis_lists),
                                     TEST(the_thread_count),
                                     cmocka_unit_test(a_large_block_is_kept_for_a_like_request)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
