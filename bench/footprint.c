/* What calls allocate, counted through vf_set_allocator. */
#include <stdatomic.h>

#include "harness.h"

static atomic_size_t calls, requested;

static void *allocate(void *context, size_t bytes) {
  (void)context;
  calls++;
  requested += bytes;
  return malloc(bytes);
}

static void release(void *context, void *memory, size_t bytes) {
  (void)context, (void)bytes;
  free(memory);
}

/* Into existing tensors, from a transposed input, so that every byte counted is extra. */
static void count_folds(vf_dtype dtype, int64_t side) {
  vf_tensor *square = noise(dtype, VF_INTS(side, side)), *x = NULL;
  vf_tensor *line = noise(VF_FLOAT64, VF_INTS(side)),
            *whole = noise(VF_FLOAT64, VF_INTS(side, side));
  must(vf_transpose_2d(&x, square));
  requested = 0;
  for (int axis = 0; axis < 2; axis++) {
    must(vf_sum_out(line, x, VF_AXES(axis), false, VF_AUTO));
    must(vf_var_out(line, x, VF_AXES(axis), 1, false));
    must(vf_cumsum_out(whole, x, VF_AXIS(axis), VF_AUTO));
    must(vf_softmax_out(whole, x, VF_AXIS(axis), VF_AUTO));
  }
  printf("  sum, var, cumsum, softmax of %s[%d, %d]: %zu bytes\n", vf_dtype_name(dtype), (int)side,
         (int)side, (size_t)requested);
  vf_tensor *const all[] = {square, x, line, whole};
  for (int i = 0; i < COUNT_OF(all); i++) vf_release(all[i]);
}

static void count_view(void) {
  vf_tensor *x = noise(VF_FLOAT32, VF_INTS(4, 8)), *view = NULL;
  calls = requested = 0;
  must(vf_slice(&view, x, VF_AXIS(1), VF_SCALAR(2), VF_NONE, 2));
  printf("  a view: %zu allocation(s), %zu bytes\n", (size_t)calls, (size_t)requested);
  vf_release(view);
  vf_release(x);
}

int main(void) {
  static const vf_allocator counting = {sizeof counting, NULL, allocate, release};
  must(vf_set_allocator(&counting));
  printf("\nHeap memory beyond inputs and results\n");
  count_view();
  for (int64_t side = 32; side <= 2048; side *= 64) {
    count_folds(VF_FLOAT32, side);
    count_folds(VF_BFLOAT16, side);
    count_folds(VF_INT8, side);
  }
  return 0;
}
