#include "api/add_through.h"

#include <viewfold/pointwise.h>
#include <viewfold/reductions.h>

#include "backends/device/device.h"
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

/* There is a sum for each element of the storage from the lowest that `target` reaches to the
 * highest. That whole stretch is then written. */
static vf_geometry stretch_of(const vf_tensor *target) {
  int64_t lowest = 0, highest = 0;
  (void)vf_reach(&lowest, &highest, vf_all_sizes(target), target->strides);
  return (vf_geometry){1, target->offset + lowest, {highest - lowest + 1}, {1}, {0}};
}

static vf_status write_stretch(const vf_tensor *target, const vf_geometry *g,
                               const vf_tensor *sums) {
  vf_tensor *stretch;
  VF_TRY(vf_view_of(&stretch, target, g));
  const vf_status status = vf_placed_write(stretch, sums);
  vf_release(stretch);
  return status;
}

/* ---- On the host ---- */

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
  vf_extent room[VF_MAX_RANK];
  vf_walk walk;
  vf_walk_start(&walk, room, STREAMS);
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

static vf_status add_on_host(const vf_tensor *target, const vf_tensor *source) {
  const vf_geometry g = stretch_of(target);
  vf_tensor *terms = NULL, *sums = NULL;
  VF_TRY(vf_count_trip(target->storage->backend, "the adjoint of a view that repeats elements"));
  vf_status status = vf_placed_read(&terms, source);
  if (status == VF_OK) status = vf_zeros(&sums, wide_dtype(source->dtype), VF_INTS(g.sizes[0]));
  if (status == VF_OK)
    add_all((wide *)vf_data(sums) + (target->offset - g.offset), target, vf_array_of(terms));
  if (status == VF_OK) status = write_stretch(target, &g, sums);
  vf_release(sums);
  vf_release(terms);
  return status;
}

/* ---- On a device that takes all ops ----
 * Atomic additions would round differently from run to run. So the target is cut into slices, none
 * of which overlaps itself, and they are added in turn. */

static int longest_axis(const vf_geometry *g, uint64_t without) {
  int longest = -1;
  for (int axis = 0; axis < g->rank; axis++)
    if (!vf_has_axis(without, axis) && (longest < 0 || g->sizes[axis] > g->sizes[longest]))
      longest = axis;
  return longest;
}

/* A slice keeps the longest axes that it can. The others become the loops of `slices`. */
static vf_status cut_slices(vf_walk *slices, vf_geometry *sums, vf_geometry *terms) {
  const vf_geometry whole = *sums;
  uint64_t tried = 0;
  for (int axis = 0; axis < whole.rank; axis++) sums->sizes[axis] = 1;
  for (int axis; (axis = longest_axis(&whole, tried)) >= 0; tried |= (uint64_t)1 << axis) {
    bool overlaps;
    sums->sizes[axis] = whole.sizes[axis];
    VF_TRY(vf_overlaps_itself(&overlaps, vf_ints_of(sums->sizes, sums->rank), sums->strides));
    if (!overlaps) continue;
    sums->sizes[axis] = terms->sizes[axis] = 1;
    vf_walk_add(slices,
                &(vf_extent){whole.sizes[axis],
                             {[SUMS] = sums->strides[axis], [TERMS] = terms->strides[axis]}});
  }
  return VF_OK;
}

static vf_status add_slice(const vf_tensor *sums, const vf_geometry *to, const vf_tensor *terms,
                           const vf_geometry *from) {
  vf_tensor *totals = NULL, *more = NULL;
  vf_status status = vf_view_of(&totals, sums, to);
  if (status == VF_OK) status = vf_view_of(&more, terms, from);
  if (status == VF_OK) status = vf_add_out(totals, totals, more);
  vf_release(more);
  vf_release(totals);
  return status;
}

/* `to` is where the elements of `terms` go among the sums. */
static vf_status add_slices(const vf_tensor *sums, vf_geometry *to, const vf_tensor *terms) {
  vf_geometry from;
  vf_extent room[VF_MAX_RANK];
  vf_walk slices;
  vf_walk_start(&slices, room, STREAMS);
  vf_geometry_of(&from, terms);
  VF_TRY(cut_slices(&slices, to, &from));
  const int64_t first[STREAMS] = {[SUMS] = to->offset, [TERMS] = from.offset};
  for (int64_t i = 0, count = vf_walk_length(&slices); i < count; i++) {
    int64_t offsets[VF_MAX_STREAMS] = {[SUMS] = first[SUMS], [TERMS] = first[TERMS]};
    vf_walk_seek(&slices, i, offsets);
    to->offset = offsets[SUMS];
    from.offset = offsets[TERMS];
    VF_TRY(add_slice(sums, to, terms, &from));
  }
  return VF_OK;
}

/* Sums over the axes along which the target stands still, and takes them out of its geometry. */
static vf_status sum_repeats(vf_tensor **terms, vf_geometry *to, const vf_tensor *source,
                             vf_dtype dtype) {
  const vf_array given = {NULL, source->dtype, source->rank, source->sizes, source->strides};
  vf_geometry g = *to;
  vf_axis axes[VF_MAX_RANK];
  int count = 0;
  g.offset = source->offset;
  for (int axis = 0; axis < g.rank; axis++) {
    g.strides[axis] = vf_broadcast_stride(given, g.rank, axis);
    if (to->strides[axis] != 0) continue;
    axes[count++] = vf_axis_at(axis);
    to->sizes[axis] = 1;
  }
  vf_tensor *broadcast;
  VF_TRY(vf_view_of(&broadcast, source, &g));
  const vf_status status = vf_sum(terms, broadcast, (vf_axes){axes, count}, true, dtype);
  vf_release(broadcast);
  return status;
}

static vf_status add_on_device(const vf_tensor *target, const vf_tensor *source) {
  const bool is_narrow = vf_is_float(source->dtype) && source->dtype != VF_FLOAT64 &&
                         !vf_device_of(target)->table.has_float64;
  const vf_dtype dtype = is_narrow ? VF_FLOAT32 : wide_dtype(source->dtype);
  const vf_geometry g = stretch_of(target);
  vf_geometry to;
  vf_geometry_of(&to, target);
  to.offset -= g.offset;
  vf_tensor *terms = NULL, *sums = NULL;
  vf_status status = sum_repeats(&terms, &to, source, dtype);
  if (status == VF_OK) status = vf_placed_empty(&sums, dtype, VF_INTS(g.sizes[0]), target);
  if (status == VF_OK) status = vf_fill_(sums, vf_scalar_int(0));
  if (status == VF_OK) status = add_slices(sums, &to, terms);
  if (status == VF_OK) status = write_stretch(target, &g, sums);
  vf_release(sums);
  vf_release(terms);
  return status;
}

vf_status vf_add_through(vf_tensor *target, const vf_tensor *source) {
  bool overlaps;
  if (target->numel == 0 || vf_backend_of(target) == &vf_meta_backend) return VF_OK;
  VF_TRY(vf_overlaps_itself(&overlaps, vf_all_sizes(target), target->strides));
  if (!overlaps) return vf_placed_write(target, source);
  const vf_device *device = vf_as_device(target->storage->backend);
  return (device && (device->table.compile || device->table.run) ? add_on_device
                                                                 : add_on_host)(target, source);
}
