/* The time and the scratch of ops with named axes, at a usual size and at ten times that. An op
 * that only passes over its input also gets the share that it reaches of a plain read. */
#include "axes.h"
#include "harness.h"

#define VF_ISA_BODY "plain_read.h"
#include <viewfold/each_isa.h>

static size_t largest_request;

static void *allocate(void *context, size_t bytes) {
  (void)context;
  largest_request = bytes > largest_request ? bytes : largest_request;
  return malloc(bytes);
}

static void release(void *context, void *memory, size_t bytes) {
  (void)context, (void)bytes;
  free(memory);
}

static double seconds_to_read(const vf_tensor *x, int64_t item_bytes) {
  float (*volatile read)(const float *, int64_t) = VF_ISA_PICK(plain_read);
  double seconds;
  MEASURE(seconds, 1, read(vf_data(x), vf_numel(x) * item_bytes / (int64_t)sizeof(float)));
  return seconds;
}

/* The call writes into existing tensors, and takes all of its scratch in one request. `read` is
 * the time of the plain read, or 0. */
#define REPORT(name, size, read, call)                                               \
  do {                                                                               \
    static const vf_allocator watching = {sizeof watching, NULL, allocate, release}; \
    double seconds;                                                                  \
    largest_request = 0;                                                             \
    must(vf_set_allocator(&watching));                                               \
    must(call);                                                                      \
    must(vf_set_allocator(NULL));                                                    \
    MEASURE(seconds, 1, must(call));                                                 \
    print_row(name, size, seconds, read);                                            \
  } while (0)

static void print_row(const char *name, int64_t size, double seconds, double read) {
  printf("  %-34s %9lld %10.0f %9zu", name, (long long)size, seconds * 1e6, largest_request >> 10);
  if (read > 0) printf(" %5.0f%%", 100 * read / seconds);
  putchar('\n');
}

static void release_all(vf_tensor *const *tensors) {
  for (; *tensors; tensors++) vf_release(*tensors);
}

static void series(int64_t n) {
  vf_tensor *x = noise(VF_FLOAT64, VF_INTS(n)), *y = noise(VF_FLOAT64, VF_INTS(n));
  REPORT("move_mean of float64[n]", n, 0, vf_move_mean_out(y, x, 100, 0, VF_AXIS(0)));
  REPORT("move_var of float64[n]", n, 0, vf_move_var_out(y, x, 100, 0, VF_AXIS(0), 0));
  REPORT("move_max of float64[n]", n, 0, vf_move_max_out(y, x, 100, 0, VF_AXIS(0)));
  REPORT("push of float64[n]", n, 0, vf_push_out(y, x, 3, VF_AXIS(0)));
  release_all((vf_tensor *[]){x, y, NULL});
}

static void products_with_a_vector(int64_t n) {
  vf_tensor *y = noise(VF_FLOAT32, VF_INTS(n)), *scale = noise(VF_FLOAT16, VF_INTS(n, 64));
  vf_tensor *matrix = noise(VF_FLOAT32, VF_INTS(n, 2048)), *x = noise(VF_FLOAT32, VF_INTS(2048));
  vf_tensor *q = noise(VF_INT8, VF_INTS(n, 64, 32)), *bytes = noise(VF_INT8, VF_INTS(64, 32));
  const double floats = seconds_to_read(matrix, 4);
  REPORT("float32[n, 2048] times a vector", n, floats, bench_matvec_out(y, matrix, x));
  const double blocks = seconds_to_read(q, 1) + seconds_to_read(scale, 2);
  REPORT("the same in blocks of int8", n, blocks, bench_byte_product_out(y, q, scale, bytes));
  release_all((vf_tensor *[]){y, scale, matrix, x, q, bytes, NULL});
}

static void products_of_matrices(int64_t n) {
  vf_tensor *a = noise(VF_FLOAT32, VF_INTS(n, 256)), *b = noise(VF_FLOAT32, VF_INTS(256, 256));
  vf_tensor *y = noise(VF_FLOAT32, VF_INTS(n, 256)), *c = noise(VF_FLOAT32, VF_INTS(256, 256));
  vf_tensor *x = noise(VF_FLOAT32, VF_INTS(n, 64)), *z = noise(VF_FLOAT32, VF_INTS(n, 64));
  REPORT("matmul of [n, 256] and [256, 256]", n, 0, vf_matmul_out(y, a, b));
  REPORT("its gradient", n, 0, vf_matmul_backward_out(y, c, a, a, b));
  REPORT("attention over [n, 64]", n, 0, bench_attention_out(z, x, x, x));
  release_all((vf_tensor *[]){a, b, y, c, x, z, NULL});
}

int main(void) {
  must(vf_set_threads(1));
  printf("\n%-36s %9s %10s %9s %6s\n", "Named axes, one thread", "n", "us", "heap, KiB", "read");
  for (int64_t times = 1; times <= 10; times *= 10) {
    series(1000000 * times);
    products_with_a_vector(2000 * times);
    products_of_matrices(200 * times);
  }
  return 0;
}
