/* scatter_reduce. */
#include <math.h>
#include <stdatomic.h>
#include <viewfold/indexing_kernels.h>
#include <viewfold/pointwise.h>

#include "indexing/entries.h"

enum { TOTALS, COUNTS, SHRUNK };

/* A sum of floats that were scaled by this cannot overflow, and the scaling is exact. */
#define SHRINK 0x1p-64

typedef struct mean_job {
  bool include_self;
  atomic_bool overflowed;
} mean_job;

static void divide_integer(void *total, vf_dtype dtype, int64_t count) {
  int64_t *with_sign = total;
  if (dtype == VF_UINT64)
    *(uint64_t *)total /= (uint64_t)count;
  else
    *with_sign = *with_sign / count - (*with_sign % count < 0);
}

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
      if (totals.dtype == VF_INT64 || totals.dtype == VF_UINT64) {
        divide_integer(vf_element_at(totals, sizeof(int64_t), row, column), totals.dtype, count);
        continue;
      }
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
  return vf_write_entries(call, shrunk->tensor, entries, src, VF_UPDATE_ADD, VF_SCALAR(SHRINK));
}

static vf_status turn_sums_into_means(vf_call *call, vf_tensor *result, const vf_tensor *self,
                                      const vf_entries *entries, const vf_tensor *src,
                                      bool include_self) {
  vf_part counts, shrunk;
  mean_job job = {include_self, false};
  VF_TRY(vf_borrow_zeros(call, &counts, VF_INT64, vf_sizes(result)));
  VF_TRY(vf_write_number(call, counts.tensor, entries, VF_SCALAR(1), VF_UPDATE_ADD));
  VF_TRY(vf_visit_tiles(call, (const vf_tensor *[]){result, counts.tensor}, 2, divide_tile, &job));
  if (!job.overflowed) return VF_OK;
  VF_TRY(sum_shrunk(call, &shrunk, self, entries, src, include_self));
  return vf_visit_tiles(call, (const vf_tensor *[]){result, counts.tensor, shrunk.tensor}, 3,
                        rescue_tile, &job);
}

/* Leaves in each named element a start that changes nothing: an identity, or one of its terms. */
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
  VF_TRY(vf_write_entries(call, result, &entries, src, updates[reduce], VF_SCALAR(1)));
  if (reduce != VF_SCATTER_REDUCE_REDUCE_MEAN) return VF_OK;
  return turn_sums_into_means(call, result, self, &entries, src, include_self);
}
