#include "support.h"

#include <stdatomic.h>

VF_PRINTF(3, 4) static _Noreturn void fail_at(const char *file, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vprint_error(format, arguments);
  va_end(arguments);
  print_error("\n");
  _fail(file, line);
  abort();
}

void check_status(vf_status expected, const char *fragment, vf_status actual, const char *call,
                  const char *file, int line) {
  if (actual != expected)
    fail_at(file, line, "%s\ngave %s, not %s: %s", call, vf_status_name(actual),
            vf_status_name(expected), actual == VF_OK ? "no message" : vf_last_error());
  if (fragment && !strstr(vf_last_error(), fragment))
    fail_at(file, line, "%s\nsaid:  %s\nlacks: %s", call, vf_last_error(), fragment);
}

rng rng_seeded(uint64_t seed) {
  const char *other = getenv("VIEWFOLD_TEST_SEED");
  return (rng){seed + (other ? strtoull(other, NULL, 0) << 32 : 0)};
}

/* SplitMix64 */
uint64_t rng_bits(rng *r) {
  uint64_t bits = r->state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

int64_t rng_between(rng *r, int64_t low, int64_t high) {
  const uint64_t choices = (uint64_t)high - (uint64_t)low + 1; /* 0 stands for 2^64 */
  return (int64_t)((uint64_t)low + (choices ? rng_bits(r) % choices : rng_bits(r)));
}

double rng_unit(rng *r) { return (double)(rng_bits(r) >> 11) * 0x1p-53; }

static vf_tensor *converted(vf_tensor *consumed, vf_dtype dtype) {
  vf_tensor *result = NULL;
  assert_ok(vf_cast(&result, consumed, dtype));
  vf_release(consumed);
  return result;
}

vf_tensor *tensor_from(vf_dtype dtype, vf_ints sizes, numbers values) {
  vf_tensor *wide = NULL;
  assert_ok(vf_empty(&wide, VF_FLOAT64, sizes));
  assert_int_equal(values.count, vf_numel(wide));
  double *items = vf_data(wide);
  for (int64_t i = 0; i < values.count; i++) items[i] = values.items[i];
  return converted(wide, dtype);
}

vf_tensor *counting(vf_dtype dtype, vf_ints sizes) {
  vf_tensor *wide = NULL;
  assert_ok(vf_empty(&wide, VF_INT64, sizes));
  int64_t *items = vf_data(wide);
  for (int64_t i = 0, count = vf_numel(wide); i < count; i++) items[i] = i;
  return converted(wide, dtype);
}

vf_tensor *copy_to_backend(const vf_tensor *tensor, const char *name) {
  vf_backend *backend = NULL;
  vf_tensor *result = NULL;
  assert_ok(vf_find_backend(&backend, name));
  assert_ok(vf_to_backend(&result, tensor, backend));
  return result;
}

void release_each(vf_tensor *const *tensors, int count) {
  for (int i = 0; i < count; i++) vf_release(tensors[i]);
}

static void *elements_of(const vf_tensor *tensor, vf_dtype dtype) {
  vf_tensor *cast = converted(copy_to_backend(tensor, "host"), dtype);
  const size_t bytes = (size_t)vf_numel(cast) * vf_dtype_size(dtype);
  void *elements = malloc(bytes + 1);
  assert_ok(vf_to_array(cast, elements, bytes));
  vf_release(cast);
  return elements;
}

double *values_of(const vf_tensor *tensor) { return elements_of(tensor, VF_FLOAT64); }

void check_ints(vf_ints actual, vf_ints expected, const char *file, int line) {
  if (actual.count != expected.count)
    fail_at(file, line, "there are %" PRId64 " entries, not %" PRId64, actual.count,
            expected.count);
  for (int64_t i = 0; i < actual.count; i++)
    if (actual.items[i] != expected.items[i])
      fail_at(file, line, "entry %" PRId64 " is %" PRId64 ", not %" PRId64, i, actual.items[i],
              expected.items[i]);
}

static bool is_near(double actual, double expected, double tolerance) {
  if (!isfinite(expected)) return isnan(expected) ? isnan(actual) : actual == expected;
  return fabs(actual - expected) <= tolerance * fmax(1, fabs(expected));
}

void check_values(const vf_tensor *actual, numbers expected, double tolerance, const char *file,
                  int line) {
  if (vf_numel(actual) != expected.count)
    fail_at(file, line, "there are %" PRId64 " elements, not %" PRId64, vf_numel(actual),
            expected.count);
  double *values = values_of(actual);
  for (int64_t i = 0; i < expected.count; i++)
    if (!is_near(values[i], expected.items[i], tolerance))
      fail_at(file, line, "element %" PRId64 " is %.17g, not %.17g", i, values[i],
              expected.items[i]);
  free(values);
}

/* A double cannot tell all 64-bit integers apart. */
static void check_low_bits(const vf_tensor *actual, const vf_tensor *expected, const char *file,
                           int line) {
  int64_t *left = elements_of(actual, VF_INT64), *right = elements_of(expected, VF_INT64);
  check_ints(vf_ints_of(left, vf_numel(actual)), vf_ints_of(right, vf_numel(expected)), file, line);
  free(left);
  free(right);
}

void check_same(const vf_tensor *actual, const vf_tensor *expected, double tolerance,
                const char *file, int line) {
  const vf_dtype dtype = vf_dtype_of(expected);
  if (vf_dtype_of(actual) != dtype)
    fail_at(file, line, "the dtype is %s, not %s", vf_dtype_name(vf_dtype_of(actual)),
            vf_dtype_name(dtype));
  check_ints(vf_sizes(actual), vf_sizes(expected), file, line);
  double *values = values_of(expected);
  check_values(actual, (numbers){values, vf_numel(expected)}, tolerance, file, line);
  free(values);
  if (dtype == VF_INT64 || dtype == VF_UINT64) check_low_bits(actual, expected, file, line);
}

int test_each_op(CMUnitTestFunction test) {
  struct CMUnitTest tests[512];
  size_t count = 0;
  for (int i = 0; vf_loaded_module(i); i++) {
    const vf_module *module = vf_loaded_module(i);
    for (int k = 0; k < module->op_count; k++) {
      const vf_op *op = module->ops[k];
      if (count == COUNT_OF(tests)) abort();
      tests[count++] = (struct CMUnitTest){vf_op_describe(op)->name, test, NULL, NULL, (void *)op};
    }
  }
  return _cmocka_run_group_tests("each op", tests, count, NULL, NULL) != 0;
}

const vf_op *loaded_op(const char *name) {
  const vf_op *op = NULL;
  for (int i = 0; vf_loaded_module(i); i++)
    if (vf_find_op(&op, vf_loaded_module(i), name) == VF_OK) return op;
  fail_msg("no module has the op %s", name);
  return NULL;
}

void draw_sample(vf_sample *sample, const vf_op *op, rng *r, bool large) {
  vf_status status = VF_ERR_ARGUMENT;
  for (int tries = 0; tries < 20 && status == VF_ERR_ARGUMENT; tries++)
    status = vf_engine_sample(sample, op, rng_bits(r), large);
  if (status == VF_ERR_UNSUPPORTED) skip();
  assert_ok(status);
}

static struct {
  _Atomic int64_t calls, live, largest;
  int64_t refused, most_bytes;
} tally;

static void *counted_allocate(void *context, size_t bytes) {
  (void)context;
  int64_t largest = tally.largest;
  while ((int64_t)bytes > largest)
    if (atomic_compare_exchange_weak(&tally.largest, &largest, (int64_t)bytes)) break;
  const bool refuse = ++tally.calls == tally.refused || (int64_t)bytes > tally.most_bytes;
  void *memory = refuse ? NULL : malloc(bytes);
  if (memory) tally.live++;
  return memory;
}

static void counted_free(void *context, void *memory, size_t bytes) {
  (void)context, (void)bytes;
  tally.live--;
  free(memory);
}

void start_counting_allocations(int64_t refused) {
  static const vf_allocator counted = {sizeof counted, NULL, counted_allocate, counted_free};
  tally.calls = tally.live = tally.largest = 0;
  tally.refused = refused;
  tally.most_bytes = INT64_MAX;
  assert_ok(vf_set_allocator(&counted));
}

void refuse_allocations_above(int64_t bytes) { tally.most_bytes = bytes; }

allocations stop_counting_allocations(void) {
  assert_ok(vf_set_allocator(NULL));
  return (allocations){tally.calls, tally.live, tally.largest};
}

int64_t check_allocation_failures(vf_status (*attempt)(void *context), void *context,
                                  const char *file, int line) {
  for (int64_t refused = 1;; refused++) {
    start_counting_allocations(refused);
    const vf_status status = attempt(context);
    const allocations seen = stop_counting_allocations();
    const bool reached = seen.calls >= refused;
    if (seen.live != 0)
      fail_at(file, line,
              "%" PRId64 " blocks leak when allocation %" PRId64 " of %" PRId64 " fails", seen.live,
              refused, seen.calls);
    if (status != VF_OK)
      check_status(reached ? VF_ERR_NOMEM : VF_OK, "memory", status, "the attempt", file, line);
    if (!reached) return seen.calls;
  }
}
