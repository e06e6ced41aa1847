/* Tensors and dims that last until the end of a test, so that calls can nest. */
#ifndef VF_TESTS_KEPT_H
#define VF_TESTS_KEPT_H

#include "support.h"

/* The result of a call that must succeed: CALL(vf_sum, x, VF_ALL_AXES, false, VF_AUTO). */
#define CALL(function, ...)                  \
  __extension__({                            \
    vf_tensor *made = NULL;                  \
    assert_ok(function(&made, __VA_ARGS__)); \
    kept(made);                              \
  })

#define AT(tensor, ...) CALL(vf_index, tensor, VF_AT(__VA_ARGS__))
#define ORDER(tensor, ...) CALL(vf_order, tensor, VF_AT(__VA_ARGS__))
#define NAMED(tensor, ...) CALL(vf_rename, tensor, VF_NAMES(__VA_ARGS__))

/* int64 tensors: 0, 1, 2, ... in this shape, and a list of these entries. */
#define COUNTING(...) kept(counting(VF_INT64, VF_INTS(__VA_ARGS__)))
#define ENTRIES(...) kept(tensor_of(VF_INT64, VF_INTS(NUMBERS(__VA_ARGS__).count), __VA_ARGS__))

vf_tensor *kept(vf_tensor *tensor);
vf_dim *sized_dim(const char *name, int64_t size);
vf_dim *new_dim(const char *name);
vf_tensor *moved_to(const char *backend, const vf_tensor *tensor);

int release_kept(void **state);
#define KEPT_TEST(test) cmocka_unit_test_teardown(test, release_kept)

/* Compares the first line of the printed tensor, after its dtype: "(i=2)[N=3, 4]". */
#define assert_axes(tensor, expected) check_axes(tensor, expected, __FILE__, __LINE__)
void check_axes(const vf_tensor *tensor, const char *expected, const char *file, int line);

#endif
