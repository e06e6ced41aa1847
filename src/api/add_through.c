#include "api/add_through.h"

#include "backends/place.h"
#include "backends/placed.h"
#include "core/strided/walk.h"
#include "core/tensor/overlap.h"

enum { SUMS, TERMS, STREAMS };

/* Terms are widened this many at a time, so a source needs no copy. */
enum { BATCH = 512 };

typedef union wide {
  double real;
  uint64_t integer;
} wide;

static vf_dtype wide_dtype(vf_dtype dtype) { return vf_is_float(dtype) ? VF_FLOAT64 : VF_INT64; }

/* Adds one innermost loop of terms to their sums. `run` has its length and both strides. */
static void add_run(wide *sums, const char *terms, vf_dtype dtype, const vf_extent *run) {
  static const int64_t adjacent = 1;
  const int64_t step = run->strides[SUMS];
  wide batch[BATCH];
  for (int64_t done = 0; done < run->size; done += BATCH) {
    const int64_t count = vf_lesser(BATCH, run->size - done);
    const char *first = terms + done * run->strides[TERMS] * vf_item_bytes(dtype);
    vf_copy_array((vf_array){(char *)batch, wide_dtype(dtype), 1, &count, &adjacent},
                  (vf_array){(char *)first, dtype, 1, &count, &run->strides[TERMS]});
    wide *to = sums + done * step;
    if (vf_is_float(dtype))
      for (int64_t i = 0; i < count; i++) to[i * step].real += batch[i].real;
    else
      for (int64_t i = 0; i < count; i++) to[i * step].integer += batch[i].integer;
  }
}

/* `sums` points at the sum for the first element of `target`. */
static void add_all(wide *sums, const vf_tensor *target, vf_array terms) {
  vf_walk walk;
  vf_walk_start(&walk, STREAMS);
  for (int axis = 0; axis < target->rank; axis++)
    vf_walk_add(&walk, &(vf_extent){target->sizes[axis],
                                    {[SUMS] = target->strides[axis],
                                     [TERMS] = vf_broadcast_stride(terms, target->rank, axis)}});
  vf_walk_merge(&walk);
  const vf_extent run = vf_walk_take_inner(&walk, BATCH / 8);
  for (int64_t i = 0, count = vf_walk_length(&walk); i < count; i++) {
    int64_t offsets[VF_MAX_STREAMS] = {0};
    vf_walk_seek(&walk, i, offsets);
    add_run(sums + offsets[SUMS], terms.data + offsets[TERMS] * vf_item_bytes(terms.dtype),
            terms.dtype, &run);
  }
}

/* Keeps a sum for each element of the storage from the lowest that `target` reaches to the highest,
 * and then writes that whole range. */
static vf_status add_on_host(const vf_tensor *target, const vf_tensor *source) {
  int64_t lowest = 0, highest = 0;
  (void)vf_reach(&lowest, &highest, vf_all_sizes(target), target->strides);
  const vf_geometry g = {1, target->offset + lowest, {highest - lowest + 1}, {1}, {0}};
  vf_tensor *terms = NULL, *sums = NULL, *stretch = NULL;
  vf_status status = vf_placed_read(&terms, source);
  if (status == VF_OK) status = vf_zeros(&sums, wide_dtype(source->dtype), VF_INTS(g.sizes[0]));
  if (status == VF_OK) status = vf_view_of(&stretch, target, &g);
  if (status == VF_OK) add_all((wide *)vf_data(sums) - lowest, target, vf_array_of(terms));
  if (status == VF_OK) status = vf_placed_write(stretch, sums);
  vf_release(stretch);
  vf_release(sums);
  vf_release(terms);
  return status;
}

vf_status vf_add_through(vf_tensor *target, const vf_tensor *source) {
  bool overlaps;
  if (target->numel == 0 || vf_backend_of(target) == &vf_meta_backend) return VF_OK;
  VF_TRY(vf_overlaps_itself(&overlaps, vf_all_sizes(target), target->strides));
  return overlaps ? add_on_host(target, source) : vf_placed_write(target, source);
}
