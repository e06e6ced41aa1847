/* A closure keeps arguments of every type by value. */
#include "captures_kernels.h"
#include "support.h"

vf_status probe_everything_geometry(vf_call *call, vf_geometry *g, const char *label, double real,
                                    bool flag, vf_scalar value, vf_dtype dtype, const char *note,
                                    vf_ints list, vf_scalar axis) {
  (void)real, (void)flag, (void)value, (void)dtype, (void)note, (void)list, (void)axis;
  const int64_t skipped = (int64_t)strlen(label);
  return vf_geometry_slice(call, g, 0, skipped, g->sizes[0] - skipped, 1);
}

/* The label is overwritten as soon as the view is made. */
static vf_status capture(vf_closure **closure, vf_tensor *base) {
  char label[] = "a\"\n";
  vf_tensor *view = NULL;
  vf_status status = probe_everything(&view, base, label, 0.5, true, VF_SCALAR(-7), VF_INT8, NULL,
                                      VF_ABSENT_INTS, VF_FLATTEN);
  label[0] = '\0';
  if (status == VF_OK) status = vf_closure_of(closure, view);
  vf_release(view);
  return status;
}

static vf_tensor *recording(void) {
  vf_tensor *base = counting(VF_INT32, VF_INTS(4));
  assert_ok(vf_record_views(base, true));
  return base;
}

static void prints_and_replays_what_it_was_given(void **state) {
  (void)state;
  vf_tensor *base = recording(), *other = counting(VF_INT32, VF_INTS(5)), *view = NULL;
  vf_closure *closure = NULL;
  char text[200];
  assert_ok(capture(&closure, base));
  vf_closure_format(closure, text, sizeof text);
  assert_string_equal(text, "everything(label=\"a\\\"\\x0a\", real=0.5, flag=True, value=-7, "
                            "dtype=\"int8\", note=None, list=None, axis=None)");
  assert_ok(vf_replay(&view, closure, other));
  assert_values(view, 3, 4);
  vf_closure_release(closure);
  release_all(base, other, view);
}

static vf_status capture_and_release(void *base) {
  vf_closure *closure = NULL;
  const vf_status status = capture(&closure, base);
  vf_closure_release(closure);
  return status;
}

static void leaks_nothing_without_memory(void **state) {
  (void)state;
  vf_tensor *base = recording();
  assert_true(fail_each_allocation(capture_and_release, base) >= 3);
  vf_release(base);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(prints_and_replays_what_it_was_given),
      cmocka_unit_test(leaks_nothing_without_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
