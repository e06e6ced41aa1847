/* Each allocation of each function on names and dims may fail: nothing leaks, no dim is left with a
 * size, and the inputs stay as they were. */
#include "kept.h"

typedef struct scene {
  vf_dim *i, *j;
  vf_tensor *plain, *named, *bound, *index; /* [2, 3], [N, C], (i)[C] and (i)[1] */
  vf_dim *fresh;                            /* made for each attempt, without a size */
  vf_tensor *scratch;                       /* a copy of `plain` that may be written */
  vf_tensor *results[2];
  vf_tensor_list list;
  int step;
} scene;

enum { STEPS = 30 };

static vf_status with_dim_list(scene *s) {
  vf_dim_list *list = NULL;
  vf_status status = vf_dim_list_new(&list, "rest", VF_UNSIZED);
  if (status == VF_OK) status = vf_index(s->results, s->plain, VF_AT(list));
  if (status != VF_OK) assert_int_equal(vf_dim_list_dims(list).count, VF_UNSIZED);
  vf_dim_list_release(list);
  return status;
}

static vf_status on_bound_scratch(scene *s, bool in_place) {
  const vf_status status = vf_bind(s->results, s->scratch, VF_DIMS(s->i));
  if (status != VF_OK) return status;
  if (in_place) return vf_index_fill_(s->results[0], VF_AXIS(0), s->index, VF_SCALAR(1));
  return vf_index_fill_out(s->results[0], s->bound, VF_AXIS("C"), s->index, VF_SCALAR(1));
}

static vf_status reshape_by_copy(scene *s) {
  vf_status status = vf_expand(s->results, s->bound, VF_INTS(2, 3));
  return status == VF_OK ? vf_reshape(s->results + 1, s->results[0], VF_INTS(6)) : status;
}

static vf_status take_step(scene *s) {
  vf_tensor **y = s->results, *both[] = {s->bound, s->bound};
  switch (s->step) {
  case 0: return vf_zeros_named(y, VF_INT8, VF_NAMED_SIZES({"N", 2}));
  case 1: return vf_rename(y, s->named, VF_NAMES("A", "..."));
  case 2: return vf_rename_(s->scratch, VF_NAMES("A", "B"));
  case 3: return vf_rename_map(y, s->bound, VF_NAMES("C"), VF_NAMES("D"));
  case 4: return vf_refine_names(y, s->plain, VF_NAMES("A", "B"));
  case 5: return vf_align_to(y, s->named, VF_NAMES("C", "H", "N"));
  case 6: return vf_max(y, y + 1, s->named, VF_AXIS("C"), false);
  case 7: return vf_topk(y, y + 1, s->bound, 1, VF_AXIS(s->i), true);
  case 8: return vf_cumsum_out(s->scratch, s->named, VF_AXIS("N"), VF_AUTO);
  case 9: return vf_copy_(s->scratch, s->named);
  case 10: return vf_add(y, s->bound, s->plain);
  case 11: return vf_gather(y, s->bound, VF_AXIS(0), s->index);
  case 12: return on_bound_scratch(s, true);
  case 13: return on_bound_scratch(s, false);
  case 14: return vf_unbind(&s->list, s->bound, VF_AXIS("C"));
  case 15: return vf_select(y, s->named, VF_AXIS("C"), 0);
  case 16: return reshape_by_copy(s);
  case 17: return vf_index(y, s->bound, VF_AT(VF_INSERT, VF_DIMS(s->fresh, s->j)));
  case 18: return vf_index(y, s->plain, VF_AT(s->i, VF_SLICE(1, 3, 1)));
  case 19: return vf_index(y, s->plain, VF_AT(s->i, s->index));
  case 20: return vf_assign_(s->scratch, VF_AT(s->i, s->index), s->index);
  case 21: return vf_assign_(s->scratch, VF_AT(s->i), s->bound);
  case 22: return with_dim_list(s);
  case 23: return vf_order(y, s->bound, VF_AT(0, s->i));
  case 24: return vf_index_along(y, s->bound, VF_AT(s->i), VF_AT(s->fresh));
  case 25: return vf_expand_along(y, s->bound, VF_DIMS(s->j));
  case 26: return vf_split_among(&s->list, s->bound, VF_DIMS(s->fresh, s->i), VF_AXIS("C"));
  case 27: return vf_stack(y, (vf_tensor_list){both, 2}, s->fresh);
  case 28: return vf_cat(y, (vf_tensor_list){both, 2}, VF_AXIS("C"), s->fresh);
  default: return vf_from_dim(y, s->i, s->plain);
  }
}

static vf_status attempt(void *context) {
  scene s = *(scene *)context;
  vf_status status = vf_dim_new(&s.fresh, "fresh", VF_UNSIZED);
  if (status == VF_OK) status = vf_clone(&s.scratch, s.plain);
  if (status == VF_OK) status = take_step(&s);
  if (status != VF_OK) assert_int_equal(vf_dim_size(s.fresh), VF_UNSIZED);
  release_all(s.scratch, s.results[0], s.results[1]);
  vf_tensor_list_release(&s.list);
  vf_dim_release(s.fresh);
  return status;
}

static void each_allocation_may_fail_on(const char *backend) {
  for (int step = 0; step < STEPS; step++) {
    scene s = {.i = new_dim("i"), .j = sized_dim("j", 3), .step = step};
    s.plain = moved_to(backend, COUNTING(2, 3));
    s.named = NAMED(s.plain, "N", "C");
    s.bound = AT(s.named, s.i);
    s.index = moved_to(backend, AT(ENTRIES(2, 0), s.i, VF_INSERT));
    assert_true(fail_each_allocation(attempt, &s) > 2);
    assert_values(s.plain, 0, 1, 2, 3, 4, 5);
    assert_axes(s.bound, "(i=2)[C=3]");
  }
}

static void on_the_host(void **state) {
  (void)state;
  each_allocation_may_fail_on("host");
}

static void on_packed(void **state) {
  (void)state;
  each_allocation_may_fail_on("packed");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      KEPT_TEST(on_the_host),
      KEPT_TEST(on_packed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
