/* The kernel of scatter_reduce. Most of this file keeps a mean from overflowing. */
#include <math.h>
#include <stdatomic.h>
#include <viewfold/indexing_kernels.h>
#include <viewfold/pointwise.h>

#include "indexing/sums.h"

/* The third plane holds the sums again, of terms that were scaled down so that they fit. */
enum { TOTALS, COUNTS, SHRUNK };

/* A sum of floats that were scaled by this cannot overflow, and the scaling is exact. */
#define SHRINK 0x1p-64

typedef struct mean_job {
  bool include_self;
  atomic_bool overflowed;
} mean_job;

/* ---- Means of floats ---- */

static vf_status divide_tile(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                             int64_t columns) {
  (void)call;
  mean_job *job = context;
  const vf_plane totals = planes[TOTALS];
  bool overflowed = false;
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      const int64_t *named = vf_element_at(planes[COUNTS], sizeof *named, row, column);
      const int64_t count = *named + job->include_self;
      if (*named == 0) continue;
      const double total = vf_real_at(totals, totals.dtype, row, column);
      overflowed |= !isfinite(total);
      vf_set_real(totals, totals.dtype, row, column, total / (double)count);
    }
  }
  if (overflowed) job->overflowed = true;
  return VF_OK;
}

static vf_status rescue_tile(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                             int64_t columns) {
  (void)call;
  const mean_job *job = context;
  const vf_dtype dtype = planes[TOTALS].dtype;
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      const int64_t *named = vf_element_at(planes[COUNTS], sizeof *named, row, column);
      if (*named == 0 || isfinite(vf_real_at(planes[TOTALS], dtype, row, column))) continue;
      const double total = vf_real_at(planes[SHRUNK], dtype, row, column);
      const double mean = total / (double)(*named + job->include_self);
      vf_set_real(planes[TOTALS], dtype, row, column, mean / SHRINK);
    }
  }
  return VF_OK;
}

/* Adds up again on a smaller scale, since the mean may fit where the sum did not. */
static vf_status sum_shrunk(vf_call *call, vf_part *shrunk, const vf_tensor *self,
                            const vf_entries *entries, const vf_tensor *src, bool include_self) {
  VF_TRY(vf_borrow_zeros(call, shrunk, vf_dtype_of(self), vf_sizes(self)));
  if (include_self) {
    vf_part factor;
    double element;
    VF_TRY(vf_borrow_number(&factor, &element, vf_dtype_of(self), VF_SCALAR(SHRINK)));
    VF_TRY(vf_mul_out(shrunk->tensor, self, factor.tensor));
  }
  return vf_add_entries(call, shrunk->tensor, entries, src, VF_SCALAR(SHRINK));
}

/* ---- Means of integers ---- */

/* Up to this count, the sums of the terms' upper and lower 32 bits leave room for the division. */
#define MOST_INTEGER_TERMS ((int64_t)1 << 31)

/* The mean, rounded down, by long division in two digits of 32 bits. The sum of the lower halves is
 * what the upper ones leave of the total, even if that has wrapped. */
static uint64_t exact_mean(uint64_t total, int64_t upper, int64_t count) {
  const uint64_t lower = total - ((uint64_t)upper << 32);
  const int64_t quotient = upper / count - (upper % count < 0);
  const uint64_t remainder = (uint64_t)(upper - quotient * count);
  return ((uint64_t)quotient << 32) + ((remainder << 32) + lower) / (uint64_t)count;
}

static vf_status divide_integer_tile(vf_call *call, void *context, const vf_plane *planes,
                                     int64_t rows, int64_t columns) {
  const mean_job *job = context;
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      uint64_t *total = vf_element_at(planes[TOTALS], sizeof *total, row, column);
      const int64_t *named = vf_element_at(planes[COUNTS], sizeof *named, row, column);
      const int64_t *upper = vf_element_at(planes[SHRUNK], sizeof *upper, row, column);
      if (*named >= MOST_INTEGER_TERMS)
        return vf_fail(call, VF_ERR_SHAPE, "a mean of integers takes fewer than 2^31 entries");
      if (*named > 0) *total = exact_mean(*total, *upper, *named + job->include_self);
    }
  }
  return VF_OK;
}

/* Each element over 2^32, rounded down, as int64. */
static vf_status borrow_upper_halves(vf_call *call, vf_part *halves, const vf_tensor *tensor) {
  const bool has_sign = vf_dtype_of(tensor) == VF_INT64;
  const int64_t count = vf_numel(tensor);
  VF_TRY(vf_borrow_converted(call, halves, tensor, VF_INT64));
  int64_t *items = vf_data(halves->tensor);
  for (int64_t i = 0; i < count; i++)
    items[i] = has_sign ? items[i] >> 32 : (int64_t)((uint64_t)items[i] >> 32);
  return VF_OK;
}

static vf_status sum_upper_halves(vf_call *call, vf_part *sums, const vf_tensor *self,
                                  const vf_entries *entries, const vf_tensor *src,
                                  bool include_self) {
  vf_part terms;
  VF_TRY(include_self ? borrow_upper_halves(call, sums, self)
                      : vf_borrow_zeros(call, sums, VF_INT64, vf_sizes(self)));
  VF_TRY(borrow_upper_halves(call, &terms, src));
  return vf_add_entries(call, sums->tensor, entries, terms.tensor, VF_SCALAR(1));
}

/* ---- The kernel ---- */

static vf_status turn_sums_into_means(vf_call *call, vf_tensor *result, const vf_tensor *self,
                                      const vf_entries *entries, const vf_tensor *src,
                                      bool include_self) {
  vf_part counts, shrunk;
  mean_job job = {include_self, false};
  VF_TRY(vf_borrow_zeros(call, &counts, VF_INT64, vf_sizes(result)));
  VF_TRY(vf_write_number(call, counts.tensor, entries, VF_SCALAR(1), VF_UPDATE_ADD));
  if (vf_dtype_of(self) == VF_INT64 || vf_dtype_of(self) == VF_UINT64) {
    VF_TRY(sum_upper_halves(call, &shrunk, self, entries, src, include_self));
    return vf_visit_tiles(call, (const vf_tensor *[]){result, counts.tensor, shrunk.tensor}, 3,
                          divide_integer_tile, &job);
  }
  VF_TRY(vf_visit_tiles(call, (const vf_tensor *[]){result, counts.tensor}, 2, divide_tile, &job));
  if (!job.overflowed) return VF_OK;
  VF_TRY(sum_shrunk(call, &shrunk, self, entries, src, include_self));
  return vf_visit_tiles(call, (const vf_tensor *[]){result, counts.tensor, shrunk.tensor}, 3,
                        rescue_tile, &job);
}

/* For include_self = false: overwrites each element that the index names with a value that does not
 * change the reduction, which is an identity or one of that element's terms. */
static vf_status forget_self(vf_call *call, vf_tensor *result, const vf_entries *entries,
                             const vf_tensor *src, vf_update update) {
  if (update == VF_UPDATE_MAXIMUM || update == VF_UPDATE_MINIMUM)
    return vf_write_entries(call, result, entries, src, VF_UPDATE_COPY, VF_SCALAR(1));
  const vf_scalar identity = vf_scalar_int(update == VF_UPDATE_MULTIPLY);
  return vf_write_number(call, result, entries, identity, VF_UPDATE_COPY);
}

vf_status vf_scatter_reduce_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self,
                                   int64_t dim, const vf_tensor *index, const vf_tensor *src,
                                   int64_t reduce, bool include_self) {
  static const vf_update updates[] = {[VF_SCATTER_REDUCE_REDUCE_SUM] = VF_UPDATE_ADD,
                                      [VF_SCATTER_REDUCE_REDUCE_PROD] = VF_UPDATE_MULTIPLY,
                                      [VF_SCATTER_REDUCE_REDUCE_MEAN] = VF_UPDATE_ADD,
                                      [VF_SCATTER_REDUCE_REDUCE_AMAX] = VF_UPDATE_MAXIMUM,
                                      [VF_SCATTER_REDUCE_REDUCE_AMIN] = VF_UPDATE_MINIMUM};
  vf_entries entries;
  VF_TRY(vf_element_entries(call, &entries, self, dim, index));
  VF_TRY(vf_copy_(result, self));
  if (!include_self) VF_TRY(forget_self(call, result, &entries, src, updates[reduce]));
  vf_dtype dtype = vf_dtype_of(self);
  if (updates[reduce] == VF_UPDATE_ADD) VF_TRY(vf_choose_sum_dtype(call, &dtype, result, &entries));
  if (updates[reduce] == VF_UPDATE_MULTIPLY && dtype == VF_FLOAT32) dtype = VF_FLOAT64;
  VF_TRY(vf_write_entries_as(call, dtype, result, &entries, src, updates[reduce], VF_SCALAR(1)));
  if (reduce != VF_SCATTER_REDUCE_REDUCE_MEAN) return VF_OK;
  return turn_sums_into_means(call, result, self, &entries, src, include_self);
}
