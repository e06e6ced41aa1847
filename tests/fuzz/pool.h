/* The tensors and dims that a fuzzed program has made, and arguments drawn from them. */
#ifndef VF_TESTS_FUZZ_POOL_H
#define VF_TESTS_FUZZ_POOL_H

#include "harness.h"

enum { POOL_TENSORS = 6, POOL_DIMS = 3, MOST_ITEMS = VF_MAX_RANK + 2 };

typedef struct pool {
  input *in;
  vf_tensor *tensors[POOL_TENSORS]; /* the newest first */
  vf_dim *dims[POOL_DIMS];
} pool;

void pool_start(pool *p, input *in);
void pool_end(pool *p);

/* Takes over the reference, which may be NULL, and lets the oldest tensor go. */
void pool_add(pool *p, vf_tensor *tensor);

/* A new tensor with any strides, in a block that ASan guards at both ends. NULL if refused. */
vf_tensor *take_new_tensor(pool *p, vf_dtype dtype, vf_ints sizes);

/* Views can be of any size, but an op over 2^60 elements would look like a hang,
 * unless it is on the meta back end. */
bool is_small(const vf_tensor *tensor);
vf_tensor *take_any_tensor(pool *p);
vf_tensor *take_small_tensor(pool *p);

typedef union room {
  int64_t ints[MOST_ITEMS];
  double floats[MOST_ITEMS];
  vf_axis axes[MOST_ITEMS];
} room;

vf_dtype take_dtype(pool *p);
vf_scalar take_scalar(pool *p);
const char *take_name(pool *p);
vf_dim *take_dim(pool *p);
vf_axis take_axis(pool *p);
vf_ints take_ints(pool *p, room *r);
vf_value take_argument(pool *p, const vf_param_info *param, room *r);

#endif
