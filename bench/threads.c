/* Where a second thread starts to pay, for the cheapest fold. VF_WORK_PER_THREAD rests on this. */
#include "harness.h"

/* Shares the rows out by hand, because the library would refuse to below its threshold. */
static void sum_pieces(const vf_op *sum, vf_tensor_list pieces) {
#pragma omp parallel for num_threads(2)
  for (int64_t i = 0; i < pieces.count; i++) call_along(sum, pieces.items[i], 1);
}

int main(void) {
  const vf_op *sum = op_named(NULL, "sum");
  must(vf_set_threads(1));
  printf(
      "\nMicroseconds for a float32 sum over rows of 512\n  elements  one thread  two threads\n");
  for (int64_t rows = 16; rows <= 512; rows *= 2) {
    vf_tensor *x = noise(VF_FLOAT32, VF_INTS(rows, 512));
    vf_tensor_list halves;
    double one, two;
    must(vf_chunk(&halves, x, 2, VF_AXIS(0)));
    MEASURE(one, 20, call_along(sum, x, 1));
    MEASURE(two, 20, sum_pieces(sum, halves));
    printf("  %8d  %10.2f  %11.2f\n", (int)vf_numel(x), one * 1e6, two * 1e6);
    vf_tensor_list_release(&halves);
    vf_release(x);
  }
  return 0;
}
