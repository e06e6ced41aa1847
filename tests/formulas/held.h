/* Tensors that last until the end of a test, so that a test need not release them. */
#ifndef VF_TESTS_FORMULAS_HELD_H
#define VF_TESTS_FORMULAS_HELD_H

#include "support.h"

static vf_tensor *held[256];
static int held_count;

static inline vf_tensor **next(void) {
  assert_true(held_count < COUNT_OF(held));
  held[held_count] = NULL;
  return &held[held_count++];
}

static inline int release_held(void **state) {
  (void)state;
  release_each(held, held_count);
  held_count = 0;
  return 0;
}

#define TEST(name) cmocka_unit_test_teardown(name, release_held)

/* The error is relative at any scale, so an expected 0 must be exact. */
static inline void check_close(const vf_tensor *tensor, numbers expected, int line) {
  assert_int_equal(vf_numel(tensor), expected.count);
  double *actual = values_of(tensor);
  for (int64_t i = 0; i < expected.count; i++) {
    const double wanted = expected.items[i];
    if (actual[i] != wanted && !(fabs(actual[i] - wanted) <= 1e-5 * fabs(wanted)))
      fail_msg("line %d: element %d is %.9g, but must be %.9g", line, (int)i, actual[i], wanted);
  }
  free(actual);
}

#define assert_close(tensor, ...) check_close(tensor, NUMBERS(__VA_ARGS__), __LINE__)

#endif
