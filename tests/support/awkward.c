#include "awkward.h"

static int64_t awkward_size(rng *r, int64_t most) {
  if (one_in(r, 40)) return 0;
  int64_t size = rng_between(r, 1, 5);
  if (one_in(r, 2)) size = ((int64_t)1 << rng_between(r, 2, 8)) + rng_between(r, -1, 1);
  if (one_in(r, 6)) size = rng_between(r, 1, most);
  return size < most ? size : most;
}

static void shuffle(rng *r, int64_t *items, int count) {
  for (int i = count - 1; i > 0; i--) {
    const int64_t other = rng_between(r, 0, i), item = items[i];
    items[i] = items[other];
    items[other] = item;
  }
}

shape awkward_shape(rng *r, int64_t most) {
  shape s = {.rank =
                 (int)(one_in(r, 4) ? rng_between(r, 0, AWKWARD_MAX_RANK) : rng_between(r, 1, 3))};
  for (int i = 0; i < s.rank; i++) {
    s.sizes[i] = awkward_size(r, most);
    most /= s.sizes[i] ? s.sizes[i] : 1;
  }
  shuffle(r, s.sizes, s.rank);
  return s;
}

vf_dtype awkward_dtype(rng *r) {
  return one_in(r, 3) ? VF_FLOAT32 : (vf_dtype)rng_between(r, VF_BOOL, VF_FLOAT64);
}

static void fill_floats(rng *r, double *items, int64_t count) {
  const double specials[] = {NAN, INFINITY, -INFINITY, -0.0};
  const bool ties = one_in(r, 3);
  const double centre = one_in(r, 3) ? 90 : 0;
  for (int64_t i = 0; i < count; i++)
    items[i] = ties ? (double)rng_between(r, -2, 2) : centre + 8 * rng_unit(r) - 4;
  for (int64_t left = one_in(r, 3) ? rng_between(r, 0, 2 + count / 50) : 0; count && left; left--)
    items[rng_between(r, 0, count - 1)] = specials[rng_between(r, 0, COUNT_OF(specials) - 1)];
}

/* The cast that follows wraps, so random bits reach the ends of every integer dtype. */
static void fill_integers(rng *r, int64_t *items, int64_t count, bool small) {
  for (int64_t i = 0; i < count; i++)
    items[i] = small ? rng_between(r, -1, 2) : (int64_t)rng_bits(r);
}

vf_tensor *awkward_values(rng *r, vf_dtype dtype, vf_ints sizes) {
  const bool floats = dtype >= VF_FLOAT16;
  vf_tensor *wide = NULL, *result = NULL;
  assert_ok(vf_empty(&wide, floats ? VF_FLOAT64 : VF_INT64, sizes));
  if (floats)
    fill_floats(r, vf_data(wide), vf_numel(wide));
  else
    fill_integers(r, vf_data(wide), vf_numel(wide), dtype == VF_BOOL || one_in(r, 2));
  assert_ok(vf_cast(&result, wide, dtype));
  vf_release(wide);
  return result;
}

vf_tensor *awkward_layout(rng *r, const vf_tensor *source) {
  const int rank = vf_rank(source);
  int64_t order[VF_MAX_RANK], strides[VF_MAX_RANK], length = 1, offset = 0;
  for (int i = 0; i < rank; i++) order[i] = rank - 1 - i;
  if (one_in(r, 2)) shuffle(r, order, rank);
  for (int i = 0; i < rank; i++) {
    const int64_t size = vf_size(source, order[i]) ? vf_size(source, order[i]) : 1;
    const int64_t stride = one_in(r, 5) ? length + 1 : length;
    const bool backwards = one_in(r, 6);
    strides[order[i]] = backwards ? -stride : stride;
    offset += backwards ? stride * (size - 1) : 0;
    length = stride * size;
  }
  vf_tensor *storage = NULL, *result = NULL;
  assert_ok(vf_zeros(&storage, vf_dtype_of(source), VF_INTS(length)));
  assert_ok(vf_as_strided(&result, storage, vf_sizes(source), vf_ints_of(strides, rank),
                          VF_SCALAR(offset)));
  assert_ok(vf_copy_(result, source));
  vf_release(storage);
  return result;
}

vf_tensor *awkward_tensor(rng *r, vf_dtype dtype, vf_ints sizes) {
  vf_tensor *dense = awkward_values(r, dtype, sizes), *strided = awkward_layout(r, dense);
  vf_release(dense);
  return strided;
}
