/* What the benchmarks share. It compiles as C and as C++. */
#ifndef VF_BENCH_HARNESS_H
#define VF_BENCH_HARNESS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <viewfold/viewfold.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline void must(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "%s\n", vf_last_error());
  exit(1);
}

static inline double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Sets `seconds` to the time of the statement: the best of as many batches as fit in 0.15 s, and of
 * five at least. Noise only ever adds time, so the best is the figure that repeats. */
#define MEASURE(seconds, batch, ...)                                  \
  do {                                                                \
    const double stop = seconds_now() + 0.15;                         \
    (seconds) = INFINITY;                                             \
    for (int tries = 0; tries < 5 || seconds_now() < stop; tries++) { \
      const double start = seconds_now();                             \
      for (int run = 0; run < (batch); run++) {                       \
        __VA_ARGS__;                                                  \
      }                                                               \
      (seconds) = fmin(seconds, (seconds_now() - start) / (batch));   \
    }                                                                 \
  } while (0)

/* Evenly spread over [-4, 4), and the same on every run. */
static inline vf_tensor *noise(vf_dtype dtype, vf_ints sizes) {
  vf_tensor *floats = NULL, *result = NULL;
  must(vf_empty(&floats, VF_FLOAT32, sizes));
  float *items = (float *)vf_data(floats);
  uint32_t state = 1;
  for (int64_t i = 0, count = vf_numel(floats); i < count; i++) {
    state = state * 1664525 + 1013904223;
    items[i] = (float)(state >> 8) / (1 << 21) - 4;
  }
  must(vf_cast(&result, floats, dtype));
  vf_release(floats);
  return result;
}

/* Calls an op along one axis, with defaults for the rest, and drops its results. */
static inline void call_along(const vf_op *op, const vf_tensor *x, int64_t position) {
  const vf_axis axis = vf_axis_at(position);
  vf_value args[VF_MAX_PARAMS];
  vf_tensor *results[VF_MAX_RESULTS] = {NULL};
  for (int i = 0; vf_op_param(op, i); i++) {
    args[i] = vf_op_param(op, i)->default_value;
    if (vf_op_param(op, i)->type == VF_TYPE_DIM) args[i].axis = axis;
    if (vf_op_param(op, i)->type == VF_TYPE_DIMS) args[i].axes = vf_axes_of(&axis, 1);
  }
  must(vf_op_call(op, results, x, args));
  for (int i = 0; i < VF_MAX_RESULTS; i++) vf_release(results[i]);
}

static inline const vf_op *op_named(const vf_module *module, const char *name) {
  const vf_op *op = NULL;
  must(vf_find_op(&op, module, name));
  return op;
}

#endif
