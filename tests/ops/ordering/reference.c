#include "reference.h"

/* Large integers that round to one double are told apart by `integer`, which is 0 for floats. */
typedef struct element {
  double real;
  int64_t integer, index;
} element;

static int compare_values(const element *a, const element *b) {
  if (isnan(a->real) || isnan(b->real)) return !!isnan(a->real) - !!isnan(b->real);
  if (a->real != b->real) return a->real < b->real ? -1 : 1;
  return (a->integer > b->integer) - (a->integer < b->integer);
}

static int compare_indices(const element *a, const element *b) {
  return a->index < b->index ? -1 : 1;
}

static int ascending(const void *a, const void *b) {
  const int order = compare_values(a, b);
  return order ? order : compare_indices(a, b);
}

static int descending(const void *a, const void *b) {
  const int order = compare_values(b, a);
  return order ? order : compare_indices(a, b);
}

static int64_t first_equal(const element *sorted, int64_t rank) {
  while (rank > 0 && compare_values(&sorted[rank - 1], &sorted[rank]) == 0) rank--;
  return rank;
}

static int64_t most_frequent(const element *sorted, int64_t numbers) {
  int64_t best = 0, most = 0;
  for (int64_t start = 0, end = 0; start < numbers; start = end) {
    while (end < numbers && compare_values(&sorted[start], &sorted[end]) == 0) end++;
    if (end - start > most) best = start, most = end - start;
  }
  return best;
}

static double quantile_of(const element *sorted, int64_t count, const question *asked) {
  if (count == 0 || isnan(sorted[count - 1].real)) return NAN;
  const double place = asked->q * (double)(count - 1), fraction = place - floor(place);
  const double low = sorted[(int64_t)floor(place)].real, high = sorted[(int64_t)ceil(place)].real;
  if (strcmp(asked->interpolation, "lower") == 0 || low == high) return low;
  if (strcmp(asked->interpolation, "higher") == 0) return high;
  if (strcmp(asked->interpolation, "nearest") == 0) return sorted[llrint(place)].real;
  const long double weight = strcmp(asked->interpolation, "midpoint") == 0 ? 0.5 : fraction;
  return (double)(low * (1 - weight) + high * weight);
}

/* The rank of the element that is the result's `position`-th. */
static int64_t chosen_rank(const element *sorted, int64_t n, int64_t numbers, const question *asked,
                           int64_t position) {
  switch (asked->op) {
  case MEDIAN: return numbers < n ? numbers : first_equal(sorted, (n - 1) / 2);
  case NANMEDIAN: return numbers ? first_equal(sorted, (numbers - 1) / 2) : 0;
  case KTHVALUE: return first_equal(sorted, asked->k - 1);
  case MODE: return most_frequent(sorted, numbers);
  default: return position;
  }
}

static int lane_axis(const vf_tensor *x, const question *asked) {
  return (int)(asked->dim < 0 ? asked->dim + vf_rank(x) : asked->dim);
}

int64_t lane_length(const vf_tensor *x, const question *asked) {
  return asked->flatten || vf_rank(x) == 0 ? vf_numel(x) : vf_size(x, asked->dim);
}

static vf_ints result_sizes(int64_t *sizes, const vf_tensor *x, const question *asked,
                            int64_t length) {
  const bool reduces = asked->op < SORT;
  int rank = 0;
  if (!reduces && (asked->flatten || (vf_rank(x) == 0 && length != 1))) {
    sizes[0] = length;
    return vf_ints_of(sizes, 1);
  }
  for (int axis = 0; axis < vf_rank(x); axis++) {
    if (!asked->flatten && axis != lane_axis(x, asked))
      sizes[rank++] = vf_size(x, axis);
    else if (!reduces || asked->keepdim)
      sizes[rank++] = length;
  }
  return vf_ints_of(sizes, rank);
}

/* The input as a row-major array of [outer, n, inner], in three forms. */
typedef struct input {
  int64_t n, inner;
  double *reals;
  vf_tensor *dense, *integers;
} input;

static input read_input(const vf_tensor *x, const question *asked) {
  input in = {lane_length(x, asked), 1, values_of(x), NULL, NULL};
  for (int axis = vf_rank(x) - 1; !asked->flatten && axis > 0 && axis > lane_axis(x, asked); axis--)
    in.inner *= vf_size(x, axis);
  assert_ok(vf_contiguous(&in.dense, x));
  if (vf_dtype_of(x) < VF_FLOAT16) assert_ok(vf_cast(&in.integers, in.dense, VF_INT64));
  return in;
}

/* Returns how many elements are not NaN. */
static int64_t sort_lane(element *lane, const input *in, int64_t first, bool downwards) {
  int64_t numbers = 0;
  for (int64_t i = 0; i < in->n; i++) {
    const int64_t at = first + i * in->inner;
    lane[i] = (element){in->reals[at], 0, i};
    if (in->integers)
      lane[i].integer = (int64_t)(((uint64_t *)vf_data(in->integers))[at] -
                                  (in->reals[at] > 0x1p62 ? (uint64_t)1 << 63 : 0));
    numbers += !isnan(lane[i].real);
  }
  qsort(lane, (size_t)in->n, sizeof *lane, downwards ? descending : ascending);
  return numbers;
}

answer reference_answer(const vf_tensor *x, const question *asked) {
  const input in = read_input(x, asked);
  const bool quantile = asked->op == QUANTILE || asked->op == NANQUANTILE;
  const int64_t length = asked->op < SORT ? 1 : asked->op == TOPK ? asked->k : in.n;
  const vf_dtype dtype = vf_dtype_of(x);
  const size_t bytes = vf_dtype_size(dtype);
  int64_t sizes[VF_MAX_RANK];
  vf_tensor *values = NULL, *indices = NULL;
  assert_ok(vf_empty(&indices, VF_INT64, result_sizes(sizes, x, asked, length)));
  assert_ok(vf_empty(&values, quantile ? VF_FLOAT64 : dtype, vf_sizes(indices)));

  element *lane = malloc((size_t)(in.n + 1) * sizeof *lane);
  for (int64_t i = 0; i * length < vf_numel(values); i++) {
    const int64_t outer = i / in.inner, first = outer * in.n * in.inner + i % in.inner;
    const int64_t numbers = sort_lane(lane, &in, first, asked->op >= SORT && asked->descending);
    for (int64_t p = 0; p < length && !quantile; p++) {
      const int64_t to = (outer * length + p) * in.inner + i % in.inner;
      const int64_t index = lane[chosen_rank(lane, in.n, numbers, asked, p)].index;
      ((int64_t *)vf_data(indices))[to] = index;
      memcpy((char *)vf_data(values) + to * bytes,
             (char *)vf_data(in.dense) + (first + index * in.inner) * bytes, bytes);
    }
    if (quantile)
      ((double *)vf_data(values))[i] =
          quantile_of(lane, asked->op == QUANTILE ? in.n : numbers, asked);
  }

  answer expected = {NULL, quantile ? NULL : vf_retain(indices)};
  if (asked->op != ARGSORT)
    assert_ok(vf_cast(&expected.values, values, quantile && in.integers ? VF_FLOAT64 : dtype));
  free(lane);
  free(in.reals);
  release_all(in.dense, in.integers, values, indices);
  return expected;
}
