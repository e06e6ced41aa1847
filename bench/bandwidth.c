/* Folds of an array that is larger than the cache, against a plain vectorised read of it. */
#include <string.h>

#include "harness.h"

#define VF_ISA_BODY "plain_read.h"
#include <viewfold/each_isa.h>

#define SIDE ((int64_t)4096)

typedef float read_fn(const float *items, int64_t count);

static void read_all(const float *items, int threads) {
  read_fn *volatile read = VF_ISA_PICK(plain_read);
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int64_t row = 0; row < SIDE; row++) read(items + row * SIDE, SIDE);
}

/* The read is timed again beside each case, since memory is shared with whatever else runs. */
static void compare(const vf_tensor *x, int threads) {
  const char *const names[] = {"sum", "mean", "amax", "argmax", "nanmean"};
  const double gigabytes = (double)vf_numel(x) * sizeof(float) / 1e9;
  must(vf_set_threads(threads));
  printf("\nfloat32[4096, 4096] on %d thread(s), %s: GB/s, and share of a plain read\n", threads,
         vf_isa_name());
  for (int i = 0; i < COUNT_OF(names); i++) {
    printf("  %-8s", names[i]);
    for (int axis = 1; axis >= 0; axis--) {
      double read, fold;
      MEASURE(read, 1, read_all(vf_data(x), threads));
      MEASURE(fold, 1, call_along(op_named(NULL, names[i]), x, axis));
      printf("   dim=%d %6.1f %4.0f%%", axis, gigabytes / fold, 100 * read / fold);
    }
    printf("\n");
  }
}

int main(void) {
  vf_tensor *x = noise(VF_FLOAT32, VF_INTS(SIDE, SIDE));
  const int threads = vf_threads();
  compare(x, 1);
  if (threads > 1) compare(x, threads);
  vf_release(x);
  return 0;
}
