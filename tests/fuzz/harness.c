#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>

#define MAX_ALLOCATION ((size_t)1 << 22)

uint8_t take_byte(input *in) {
  if (in->count == 0) return 0;
  in->count--;
  return *in->bytes++;
}

int take_below(input *in, int limit) { return take_byte(in) % limit; }

bool take_rarely(input *in) { return take_below(in, 16) == 15; }

int64_t take_integer(input *in) {
  static const int64_t small[] = {0, 1, -1, 2, 3, -2, 4, 0, 1, 2, 5, -3, 7, 17, 33};
  static const int powers[] = {6, 7, 8, 15, 16, 24, 31, 32, 53, 56, 60, 61, 62, 63};
  const int choice = take_below(in, COUNT_OF(small) + 1);
  if (choice < COUNT_OF(small)) return small[choice];
  const uint64_t power = (uint64_t)1 << take_one_of(in, powers);
  const uint64_t near = power + (uint64_t)take_below(in, 3) - 1;
  return (int64_t)(take_below(in, 2) ? -near : near);
}

double take_real(input *in) {
  static const double edges[] = {0.5,     0.25,     -0.0,   NAN,     INFINITY, -INFINITY,
                                 DBL_MAX, -DBL_MAX, 5e-324, FLT_MAX, FLT_MIN,  1 - DBL_EPSILON};
  return take_below(in, 2) ? take_one_of(in, edges) : (double)take_integer(in);
}

void report_breach(const char *condition, const char *file, int line) {
  (void)fprintf(stderr, "%s:%d: %s does not hold\nlast message: %s\n", file, line, condition,
                vf_last_error());
  abort();
}

bool succeeded(vf_status status) {
  REQUIRE(vf_status_name(status));
  REQUIRE(status == VF_OK || *vf_last_error());
  return status == VF_OK;
}

static bool is_near(double actual, double expected, double tolerance) {
  if (!isfinite(expected)) return isnan(expected) ? isnan(actual) : actual == expected;
  return fabs(actual - expected) <= tolerance * fmax(1, fabs(expected));
}

/* NULL if the elements cannot be had, as for want of memory. */
static vf_tensor *as_doubles(const vf_tensor *tensor) {
  vf_backend *host;
  vf_tensor *moved = NULL, *wide = NULL, *dense = NULL;
  if (succeeded(vf_find_backend(&host, "host")) && succeeded(vf_to_backend(&moved, tensor, host)) &&
      succeeded(vf_cast(&wide, moved, VF_FLOAT64)))
    succeeded(vf_contiguous(&dense, wide));
  vf_release(moved);
  vf_release(wide);
  return dense;
}

void require_alike(const vf_tensor *actual, const vf_tensor *expected, double tolerance) {
  REQUIRE(vf_dtype_of(actual) == vf_dtype_of(expected));
  REQUIRE(vf_rank(actual) == vf_rank(expected));
  for (int i = 0; i < vf_rank(actual); i++) REQUIRE(vf_size(actual, i) == vf_size(expected, i));
  if (vf_bound_dims(actual).count > 0 || vf_bound_dims(expected).count > 0) return;

  vf_tensor *left = as_doubles(actual), *right = as_doubles(expected);
  const int64_t count = left && right ? vf_numel(left) : 0;
  if (count > 0) {
    const double *a = vf_data(left), *b = vf_data(right);
    if (memcmp(a, b, (size_t)count * sizeof *a) != 0)
      for (int64_t i = 0; i < count; i++) REQUIRE(is_near(a[i], b[i], tolerance));
  }
  vf_release(left);
  vf_release(right);
}

static _Atomic int64_t live_blocks, until_refusal;

void refuse_allocation(int64_t nth) { until_refusal = nth; }

static void *bounded_allocate(void *context, size_t bytes) {
  (void)context;
  void *memory = --until_refusal == 0 || bytes > MAX_ALLOCATION ? NULL : malloc(bytes);
  if (memory) live_blocks++;
  return memory;
}

static void bounded_free(void *context, void *memory, size_t bytes) {
  (void)context, (void)bytes;
  live_blocks--;
  free(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
  static const vf_allocator bounded = {sizeof bounded, NULL, bounded_allocate, bounded_free};
  REQUIRE(vf_set_allocator(&bounded) == VF_OK);
  refuse_allocation(0);
  fuzz(&(input){bytes, count});
  REQUIRE(live_blocks == 0);
  return 0;
}
