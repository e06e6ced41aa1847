/* What the cmocka tests share. The assertions are macros so that a failure shows the test's line.
 */
#ifndef VF_TESTS_SUPPORT_H
#define VF_TESTS_SUPPORT_H

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <viewfold/detail/check.h>
#include <viewfold/viewfold.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define FOR_EACH_DTYPE(dtype) for (vf_dtype dtype = VF_BOOL; (dtype) <= VF_FLOAT64; (dtype)++)

static inline bool is_float(vf_dtype dtype) { return dtype >= VF_FLOAT16; }

/* Statuses */

#define assert_ok(call) check_status(VF_OK, NULL, (call), #call, __FILE__, __LINE__)

/* The call must give `status`, and a message that contains `fragment`. */
#define assert_fails(status, fragment, call) \
  check_status(status, fragment, (call), #call, __FILE__, __LINE__)

void check_status(vf_status expected, const char *fragment, vf_status actual, const char *call,
                  const char *file, int line);

/* Random numbers */

typedef struct rng {
  uint64_t state;
} rng;

/* The same numbers on every run. Setting VIEWFOLD_TEST_SEED gives others. */
rng rng_seeded(uint64_t seed);
uint64_t rng_bits(rng *r);
int64_t rng_between(rng *r, int64_t low, int64_t high); /* both ends included */
double rng_unit(rng *r);                                /* in [0, 1) */

static inline bool one_in(rng *r, int64_t count) { return rng_between(r, 1, count) == 1; }

/* Making tensors */

typedef struct numbers {
  const double *items;
  int64_t count;
} numbers;

#define NUMBERS(...) \
  ((numbers){(const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))})

/* tensor_of(VF_INT32, VF_INTS(2, 2), 1, 2, 3, 4). The values pass through double. */
#define tensor_of(dtype, sizes, ...) tensor_from(dtype, sizes, NUMBERS(__VA_ARGS__))
vf_tensor *tensor_from(vf_dtype dtype, vf_ints sizes, numbers values);

/* 0, 1, 2, ... in row-major order. */
vf_tensor *counting(vf_dtype dtype, vf_ints sizes);

/* The same elements on the built-in back end of that name. */
vf_tensor *copy_to_backend(const vf_tensor *tensor, const char *name);

/* release_all(x, y, z) */
#define release_all(...) \
  release_each((vf_tensor *[]){__VA_ARGS__}, COUNT_OF(((vf_tensor *[]){__VA_ARGS__})))
void release_each(vf_tensor *const *tensors, int count);

/* Comparing tensors, on any back end. NaN equals NaN. */

/* The elements in row-major order, for the caller to free. */
double *values_of(const vf_tensor *tensor);

#define assert_shape(tensor, sizes) check_ints(vf_sizes(tensor), sizes, __FILE__, __LINE__)
#define assert_ints(actual, expected) check_ints(actual, expected, __FILE__, __LINE__)
void check_ints(vf_ints actual, vf_ints expected, const char *file, int line);

/* assert_values(x, 1, 2, 3, 4) compares the elements alone, in row-major order. A tolerance is
 * relative to the expected value, and absolute where that is below 1. */
#define assert_values(tensor, ...) check_values(tensor, NUMBERS(__VA_ARGS__), 0, __FILE__, __LINE__)
void check_values(const vf_tensor *actual, numbers expected, double tolerance, const char *file,
                  int line);

/* The dtypes, the shapes and the elements. */
#define assert_same(actual, expected) check_same(actual, expected, 0, __FILE__, __LINE__)
#define assert_near(actual, expected, tolerance) \
  check_same(actual, expected, tolerance, __FILE__, __LINE__)
void check_same(const vf_tensor *actual, const vf_tensor *expected, double tolerance,
                const char *file, int line);

/* Runs `test` once for each op and view of the loaded modules, which it finds in *state. Returns
 * what main should. */
int test_each_op(CMUnitTestFunction test);

/* The op of that name in any loaded module. */
const vf_op *loaded_op(const char *name);

/* A call that the op accepts. It skips the test for a view that no dense tensor has. */
void draw_sample(vf_sample *sample, const vf_op *op, rng *r, bool large);

/* Allocations */

typedef struct allocations {
  int64_t calls;   /* to allocate, refused ones included */
  int64_t live;    /* blocks made since the start and not yet freed */
  int64_t largest; /* request, in bytes */
} allocations;

/* Counts the library's allocations from now on, and refuses the `refused`-th: 1 is the first, and
 * 0 refuses none. */
void start_counting_allocations(int64_t refused);
allocations stop_counting_allocations(void);

/* Until the counting stops. */
void refuse_allocations_above(int64_t bytes);

/* Runs `attempt` once per allocation that it makes, with that one refused, and then with none
 * refused. It must release what it makes and return the first failure. Each run must leak nothing
 * and give VF_ERR_NOMEM, or VF_OK if it coped. Returns the number of allocations. */
#define fail_each_allocation(attempt, context) \
  check_allocation_failures(attempt, context, __FILE__, __LINE__)
int64_t check_allocation_failures(vf_status (*attempt)(void *context), void *context,
                                  const char *file, int line);

#endif
