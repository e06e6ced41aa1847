/* A user's lane kernel that has a copy per instruction set. */
#include "counting.h"
#include "counting_kernels.h"
#include "support.h"

#define VF_ISA_BODY "count_above.h"
#include <viewfold/each_isa.h>

vf_status my_count_above_float32(vf_call *call, int64_t *count, int64_t *vector_bytes,
                                 const float *x, int64_t n, double limit) {
  (void)call;
  *count = VF_ISA_PICK(count_above)(x, n, (float)limit);
  *vector_bytes = *VF_ISA_PICK(vector_bytes);
  return VF_OK;
}

static void the_copy_for_the_set_in_use_runs(void **state) {
  (void)state;
  const char *isa = vf_isa_name();
  const int expected = strcmp(isa, "avx512") == 0 ? 64 : strcmp(isa, "avx2") == 0 ? 32 : 16;
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(2, 37)), *count = NULL, *bytes = NULL;
  assert_ok(my_count_above(&count, &bytes, x, VF_AXES(1), false, 9.5));
  assert_values(count, 27, 37);
  assert_values(bytes, expected, expected);
  release_all(x, count, bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_copy_for_the_set_in_use_runs)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
