#include "indexing/entry_loops.h"

#include <math.h>
#include <string.h>
#include <viewfold/isa.h>

#include "indexing/parts.h"

enum { TO, FROM, ENTRIES };

typedef void update_fn(void *to, const void *from, const void *alpha);

/* One side of a row. In bytes: `step` leads to the next column, and `leap` to the next entry. */
typedef struct side {
  char *data;
  int64_t step, leap;
} side;

/* One entry stands for the whole row, which makes it a plain run that vectorises. */
VF_ALWAYS_INLINE void update_run(update_fn *update, int64_t bytes, const void *alpha,
                                 char *restrict to, int64_t to_step, const char *restrict from,
                                 int64_t from_step, int64_t count) {
  if (to_step == bytes && from_step == bytes) {
    for (int64_t i = 0; i < count; i++) update(to + i * bytes, from + i * bytes, alpha);
  } else if (to_step == bytes && from_step == 0) {
    for (int64_t i = 0; i < count; i++) update(to + i * bytes, from, alpha);
  } else {
    for (int64_t i = 0; i < count; i++) update(to + i * to_step, from + i * from_step, alpha);
  }
}

VF_ALWAYS_INLINE void update_each(update_fn *update, const void *alpha, side to, side from,
                                  const int64_t *entries, int64_t entry_stride, int64_t size,
                                  int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    const int64_t at = vf_wrap_entry(entries[i * entry_stride], size);
    update(to.data + (i * to.step + at * to.leap), from.data + (i * from.step + at * from.leap),
           alpha);
  }
}

/* A step of a gather is so short that the loop's own instructions count. */
VF_ALWAYS_INLINE void gather_adjacent(update_fn *update, int64_t bytes, const void *alpha, char *to,
                                      const char *from, const int64_t *entries, int64_t size,
                                      int64_t count) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; i++)
    update(to + i * bytes, from + vf_wrap_entry(entries[i], size) * bytes, alpha);
}

static inline bool moves_by(side s, int64_t step, int64_t leap) {
  return s.step == step && s.leap == leap;
}

/* A gather or scatter along adjacent elements gets its own copy of the loop, with constants. */
VF_ALWAYS_INLINE void update_row(update_fn *update, int64_t bytes, const void *alpha, side to,
                                 side from, const int64_t *entries, int64_t entry_stride,
                                 int64_t size, int64_t count) {
  if (entry_stride == 0) {
    const int64_t at = vf_wrap_entry(entries[0], size);
    update_run(update, bytes, alpha, to.data + at * to.leap, to.step, from.data + at * from.leap,
               from.step, count);
  } else if (entry_stride == 1 && moves_by(to, bytes, 0) && moves_by(from, 0, bytes)) {
    gather_adjacent(update, bytes, alpha, to.data, from.data, entries, size, count);
  } else if (entry_stride == 1 && moves_by(to, 0, bytes) && moves_by(from, bytes, 0)) {
    update_each(update, alpha, (side){to.data, 0, bytes}, (side){from.data, bytes, 0}, entries, 1,
                size, count);
  } else {
    update_each(update, alpha, to, from, entries, entry_stride, size, count);
  }
}

/* No address uses the stride of an axis of size 1, which may be too large to count in bytes. */
VF_ALWAYS_INLINE void update_tile(update_fn *update, int64_t bytes, const void *alpha,
                                  const vf_entry_job *job, const vf_plane *planes, int64_t rows,
                                  int64_t columns) {
  const vf_plane target = planes[TO], source = planes[FROM], index = planes[ENTRIES];
  const int64_t size = job->size, unit = size > 1 ? bytes : 0;
  side to = {NULL, target.column_stride * bytes, job->to_stride * unit};
  side from = {NULL, source.column_stride * bytes, job->from_stride * unit};
  for (int64_t row = 0; row < rows; row++) {
    to.data = vf_element_at(target, bytes, row, 0);
    from.data = vf_element_at(source, bytes, row, 0);
    update_row(update, bytes, alpha, to, from, vf_element_at(index, sizeof(int64_t), row, 0),
               index.column_stride, size, columns);
  }
}

/* Defines the loop `name`, which evaluates `action` for the elements at `to` and `from`. */
#define LOOP(name, type, action)                                                               \
  static inline void name##_one(void *target, const void *source, const void *factor) {        \
    typedef type element;                                                                      \
    element *to = target;                                                                      \
    const element *from = source, *alpha = factor;                                             \
    (void)alpha, (action);                                                                     \
  }                                                                                            \
  static vf_status name(vf_call *call, void *context, const vf_plane *planes, int64_t rows,    \
                        int64_t columns) {                                                     \
    (void)call;                                                                                \
    const vf_entry_job *job = context;                                                         \
    const type alpha =                                                                         \
        job->alpha.kind == VF_SCALAR_FLOAT ? (type)job->alpha.real : (type)job->alpha.integer; \
    update_tile(name##_one, sizeof(type), &alpha, job, planes, rows, columns);                 \
    return VF_OK;                                                                              \
  }

/* Integers add and multiply unsigned, so that they wrap. */
#define COPY memcpy(to, from, sizeof *to)
#define SUM (*to += *alpha * *from)
#define PRODUCT (*to *= *from)
#define LARGER (*to = isnan((double)*from) ? *from : *from > *to ? *from : *to)
#define SMALLER (*to = isnan((double)*from) ? *from : *from < *to ? *from : *to)

LOOP(copy_8, uint8_t, COPY)
LOOP(copy_16, uint16_t, COPY)
LOOP(copy_32, uint32_t, COPY)
LOOP(copy_64, uint64_t, COPY)
LOOP(add_32, uint32_t, SUM)
LOOP(add_64, uint64_t, SUM)
LOOP(add_float32, float, SUM)
LOOP(add_float64, double, SUM)
LOOP(multiply_64, uint64_t, PRODUCT)
LOOP(multiply_float32, float, PRODUCT)
LOOP(multiply_float64, double, PRODUCT)
LOOP(maximum_int64, int64_t, LARGER)
LOOP(maximum_uint64, uint64_t, LARGER)
LOOP(maximum_float32, float, LARGER)
LOOP(maximum_float64, double, LARGER)
LOOP(minimum_int64, int64_t, SMALLER)
LOOP(minimum_uint64, uint64_t, SMALLER)
LOOP(minimum_float32, float, SMALLER)
LOOP(minimum_float64, double, SMALLER)

/* ---- Long runs, which get the processor's widest vectors ---- */

typedef void run_fn(void *restrict to, const void *restrict from, vf_dtype dtype, int64_t count);

static void copy_run(void *restrict to, const void *restrict from, vf_dtype dtype, int64_t count) {
  memcpy(to, from, (size_t)count * vf_dtype_size(dtype));
}

#define VF_ISA_BODY "indexing/entry_runs.h"
#include <viewfold/each_isa.h>

/* Whether one entry stands for each row, and that is many adjacent elements on both sides. */
static bool has_long_runs(const vf_plane *planes, int64_t columns) {
  return columns * (int64_t)vf_dtype_size(planes[TO].dtype) >= 128 &&
         planes[ENTRIES].column_stride == 0 && planes[TO].column_stride == 1 &&
         planes[FROM].column_stride == 1;
}

static vf_status update_runs(run_fn *update, const vf_entry_job *job, const vf_plane *planes,
                             int64_t rows, int64_t columns) {
  const int64_t bytes = (int64_t)vf_dtype_size(planes[TO].dtype);
  for (int64_t row = 0; row < rows; row++) {
    const int64_t *entry = vf_element_at(planes[ENTRIES], sizeof *entry, row, 0);
    const int64_t at = vf_wrap_entry(*entry, job->size);
    update(vf_element_at(planes[TO], bytes, row, at * job->to_stride),
           vf_element_at(planes[FROM], bytes, row, at * job->from_stride), planes[TO].dtype,
           columns);
  }
  return VF_OK;
}

static vf_status copy(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                      int64_t columns) {
  static vf_tile_fn *const loops[] = {[1] = copy_8, [2] = copy_16, [4] = copy_32, [8] = copy_64};
  if (has_long_runs(planes, columns)) return update_runs(copy_run, context, planes, rows, columns);
  return loops[vf_dtype_size(planes[TO].dtype)](call, context, planes, rows, columns);
}

static vf_status add(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                     int64_t columns) {
  static vf_tile_fn *const loops[] = {
      [VF_INT32] = add_32,  [VF_UINT32] = add_32,       [VF_INT64] = add_64,
      [VF_UINT64] = add_64, [VF_FLOAT32] = add_float32, [VF_FLOAT64] = add_float64};
  const vf_entry_job *job = context;
  const bool unscaled =
      job->alpha.kind == VF_SCALAR_FLOAT ? job->alpha.real == 1 : job->alpha.integer == 1;
  if (unscaled && has_long_runs(planes, columns))
    return update_runs(VF_ISA_PICK(add_run), job, planes, rows, columns);
  return loops[planes[TO].dtype](call, context, planes, rows, columns);
}

vf_tile_fn *vf_entry_loop(vf_update update, vf_dtype dtype) {
  static vf_tile_fn *const others[][VF_UPDATE_MINIMUM + 1] = {
      [VF_INT64] = {[VF_UPDATE_MULTIPLY] = multiply_64, maximum_int64, minimum_int64},
      [VF_UINT64] = {[VF_UPDATE_MULTIPLY] = multiply_64, maximum_uint64, minimum_uint64},
      [VF_FLOAT32] = {[VF_UPDATE_MULTIPLY] = multiply_float32, maximum_float32, minimum_float32},
      [VF_FLOAT64] = {[VF_UPDATE_MULTIPLY] = multiply_float64, maximum_float64, minimum_float64}};
  return update == VF_UPDATE_COPY ? copy : update == VF_UPDATE_ADD ? add : others[dtype][update];
}
