#include "engine/nests/tensors.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/strided/convert.h"
#include "engine/nests/brackets.h"
#include "engine/nests/lengths.h"

#define BATCH 256

/* ---- Lining axes up ---- */

void vf_find_leading_axes(vf_shape *leading, const vf_plan *plan) {
  leading->rank = 0;
  for (int axis = 0; axis < plan->input.rank; axis++)
    if (!vf_has_axis(plan->axes, axis) && plan->input.items[axis] != 1)
      leading->items[leading->rank++] = axis;
}

/* Adds an axis of size `whole`, which is the array's axis `own`, or one that it lacks if that is
 * negative. */
static void add_axis(vf_nest_tensor *t, vf_array array, int own, int64_t whole) {
  const bool has = own >= 0 && array.sizes[own] != 1;
  t->own.sizes[t->rank] = has ? array.sizes[own] : 1;
  t->own.strides[t->rank] = has ? array.strides[own] : 0;
  t->used.sizes[t->rank++] = whole;
}

/* How many leading axes of the input come after one. */
static int leading_after(const vf_plan *plan, int axis) {
  int count = 0;
  while (++axis < plan->input.rank) count += !vf_has_axis(plan->axes, axis);
  return count;
}

static void line_up_entries(vf_nest_tensor *t, const vf_plan *plan, const vf_shape *leading,
                            vf_array array) {
  const vf_brackets *brackets = t->brackets;
  const int first = array.rank > 0 ? vf_first_entry(plan, brackets, array.rank) : -1;
  for (int i = 0; i < leading->rank; i++) {
    const int from_right = leading_after(plan, (int)leading->items[i]);
    add_axis(t, array,
             array.rank > 0 ? vf_leading_axis(plan, brackets, array.rank, from_right) : -1, 1);
  }
  for (int entry = 0; entry < brackets->rank; entry++)
    add_axis(t, array, first < 0 ? -1 : first + entry,
             vf_entry_size(&plan->lengths, brackets, entry));
}

/* A tensor per lane may have kept the lane's axes, and a flattened lane may be one axis. */
static void line_up_lane(vf_nest_tensor *t, const vf_plan *plan, const vf_shape *leading,
                         vf_array array, vf_role role, bool is_flat) {
  const int missing = plan->input.rank - array.rank;
  for (int i = 0; i < leading->rank; i++) {
    const int axis = (int)leading->items[i];
    const bool dropped = role == VF_PER_LANE && missing > 0;
    add_axis(t, array, dropped ? array.rank - 1 - leading_after(plan, axis) : axis - missing, 1);
  }
  if (is_flat) add_axis(t, array, array.rank - 1, plan->n);
  for (int axis = 0; role != VF_PER_LANE && !is_flat && axis < plan->input.rank; axis++)
    if (vf_has_axis(plan->axes, axis)) add_axis(t, array, axis - missing, plan->input.items[axis]);
}

vf_status vf_line_up(vf_nest_tensor *t, const vf_plan *plan, const vf_shape *leading, int stream,
                     vf_array array) {
  const int index = stream - plan->operand_count;
  const vf_operand *operand = index < 0 ? &plan->operands[stream] : plan->results[index].shape_of;
  const vf_role role = operand ? operand->role : plan->results[index].role;
  const bool is_flat = plan->flatten && role != VF_PER_LANE && (!operand || role == VF_LIKE_RESULT);
  t->brackets = vf_has_brackets(plan->op) ? &plan->op->axes->tensors[stream] : NULL;
  t->leading = leading->rank;
  t->rank = 0;
  t->own.data = array.data;
  t->own.dtype = array.dtype;
  t->is_summed = t->is_shared = false;
  if (t->brackets && leading->rank + t->brackets->rank > VF_MAX_RANK)
    return vf_error(VF_ERR_SHAPE, "a tensor would have more than the limit of %d axes",
                    VF_MAX_RANK);
  if (t->brackets)
    line_up_entries(t, plan, leading, array);
  else
    line_up_lane(t, plan, leading, array, role, is_flat);
  return VF_OK;
}

/* ---- Deciding on a copy ---- */

/* The one stride that goes through the inner axes of a lane, if there is one. */
static bool find_lane_stride(vf_offset *stride, const vf_nest_tensor *t, const int64_t *strides) {
  vf_offset length = 1;
  *stride = 1;
  for (int axis = t->rank - 1; axis >= t->leading; axis--) {
    if (t->used.sizes[axis] == 1) continue;
    if (length == 1) *stride = (vf_offset)strides[axis];
    if ((vf_offset)strides[axis] != *stride * length) return false;
    length *= (vf_offset)t->used.sizes[axis];
  }
  return true;
}

static bool suits_loops(const vf_nest_tensor *t, const vf_plan *plan) {
  vf_offset stride;
  if (t->own.dtype != t->used.dtype || t->via != t->own.dtype) return false;
  if (!t->brackets) return find_lane_stride(&stride, t, t->own.strides);
  const int last = t->rank - 1;
  return plan->axes || last < t->leading || t->used.sizes[last] <= 1 || t->own.strides[last] == 1;
}

/* A loose operand is read as it lies, whatever its strides: see vf_nest_port. */
static bool may_stay_loose(const vf_nest_tensor *t, const vf_nests *nests, int index) {
  const vf_dtype own = t->own.dtype;
  return nests->loose_operands >> index & 1 && (t->via == own || t->via == t->used.dtype) &&
         (own == t->used.dtype || nests->loose_dtypes >> own & 1);
}

/* An operand that repeats along a leading axis is copied once. */
static vf_status lay_out(vf_nest_tensor *t, const vf_plan *plan, bool is_loose) {
  if (is_loose) t->used.dtype = t->own.dtype;
  t->is_copied = t->is_summed || !(is_loose || suits_loops(t, plan));
  t->used.data = t->own.data;
  for (int axis = 0; axis < t->leading; axis++) {
    if (t->own.strides[axis] == 0 && t->own.sizes[axis] > 1 && t->is_copied && !t->is_summed)
      t->own.sizes[axis] = 1;
    t->used.sizes[axis] = t->own.sizes[axis];
  }
  const vf_ints sizes = vf_ints_of(t->used.sizes, t->rank);
  if (t->is_copied) VF_TRY(vf_count_elements(&t->numel, sizes));
  if (t->is_copied) vf_row_major_strides(t->used.strides, sizes);
  for (int axis = 0; axis < t->rank; axis++)
    if (!t->is_copied || (axis < t->leading && t->used.sizes[axis] == 1))
      t->used.strides[axis] = t->is_copied ? 0 : t->own.strides[axis];
  if (t->brackets)
    vf_split_strides(t->inner_strides, &plan->lengths, t->brackets, t->used.strides + t->leading);
  else
    (void)find_lane_stride(&t->inner_strides[0], t, t->used.strides);
  return VF_OK;
}

/* The loops skip all that leads only to an absent result. */
static vf_status lay_out_nothing(vf_nest_tensor *t) {
  t->is_copied = false;
  t->used.data = NULL;
  memset(t->used.strides, 0, (size_t)t->rank * sizeof *t->used.strides);
  memset(t->inner_strides, 0, sizeof t->inner_strides);
  return VF_OK;
}

vf_status vf_line_up_operand(vf_nest_tensor *t, const vf_plan *plan, const vf_shape *leading,
                             const vf_loops *loops, int index) {
  const vf_operand *operand = &plan->operands[index];
  const bool is_number = operand->number.kind != VF_SCALAR_NONE;
  const vf_array array = is_number ? (vf_array){.data = (char *)&operand->number.integer,
                                                .dtype = vf_number_dtype(operand->number)}
                                   : vf_array_of(operand->tensor);
  VF_TRY(vf_line_up(t, plan, leading, index, array));
  t->used.dtype = operand->typed && !vf_is_float(operand->dtype) ? operand->dtype : loops->numbers;
  t->via = is_number ? array.dtype : operand->via;
  return lay_out(t, plan, may_stay_loose(t, loops->nests, index));
}

/* A position that its dtype might not hold goes to int64 as it is, and is checked there. */
vf_status vf_line_up_result(vf_nest_tensor *t, const vf_plan *plan, const vf_shape *leading,
                            const vf_loops *loops, int index, const vf_tensor *tensor) {
  const vf_result *result = &plan->results[index];
  VF_TRY(vf_line_up(t, plan, leading, plan->operand_count + index, vf_array_of(tensor)));
  t->used.dtype = loops->nests->integer_results >> index & 1 ? VF_INT64 : loops->numbers;
  t->via = result->reach != 0 && tensor->dtype == VF_INT64 ? VF_INT64 : result->dtype;
  if (vf_is_absent(result)) return lay_out_nothing(t);
  t->is_summed = loops->nests->scattered_results >> index & 1;
  for (int axis = 0; result->shape_of && axis < t->rank; axis++) {
    t->is_shared |= axis < t->leading && t->own.sizes[axis] == 1;
    t->is_summed |=
        t->is_shared || (axis >= t->leading && t->own.sizes[axis] != t->used.sizes[axis]);
  }
  return lay_out(t, plan, false);
}

/* ---- Copies ---- */

static vf_array array_of(const vf_nest_tensor *t, const vf_lined_up *lined_up) {
  return (vf_array){lined_up->data, lined_up->dtype, t->rank, lined_up->sizes, lined_up->strides};
}

static double aligned(double bytes) { return ceil(bytes / VF_ALIGNMENT) * VF_ALIGNMENT; }

int64_t vf_carry_distance(const vf_nest_tensor *t) {
  return vf_align_up(t->numel * vf_item_bytes(t->used.dtype), VF_ALIGNMENT);
}

/* Whether it is the gradient of a tensor that is broadcast along an inner axis. The copy has that
 * axis whole, and is summed over it last, in float64. */
static bool repeats_within(const vf_nest_tensor *t) {
  return t->is_summed &&
         !vf_same_ints(vf_ints_of(t->own.sizes, t->rank), vf_ints_of(t->used.sizes, t->rank));
}

static int64_t count_own(const vf_nest_tensor *t) {
  int64_t count = 1;
  for (int axis = 0; axis < t->rank; axis++) count *= t->own.sizes[axis];
  return count;
}

double vf_copy_bytes(const vf_nest_tensor *t, int64_t chunks) {
  if (!t->is_copied) return 0;
  const double once = aligned((double)t->numel * (double)vf_item_bytes(t->used.dtype));
  if (!t->is_summed) return once;
  const double sums = repeats_within(t) ? aligned((double)count_own(t) * sizeof(double)) : 0;
  return 2 * once * (double)(t->is_shared ? chunks : 1) + sums;
}

/* Gives adjacent elements the values that they would have after a trip through another dtype. */
static void round_through(char *items, vf_dtype dtype, vf_dtype via, int64_t count) {
  int64_t room[BATCH];
  for (; via != dtype && count > 0; count -= BATCH, items += BATCH * vf_item_bytes(dtype)) {
    vf_convert(room, via, items, dtype, vf_lesser(count, BATCH));
    vf_convert(items, dtype, room, via, vf_lesser(count, BATCH));
  }
}

void vf_copy_in(vf_nest_tensor *t, char *memory) {
  if (!t->is_copied) return;
  t->used.data = memory;
  if (t->numel == 0) return;
  vf_copy_array(array_of(t, &t->used), array_of(t, &t->own));
  if (t->via != t->own.dtype) round_through(memory, t->used.dtype, t->via, t->numel);
}

void vf_prepare_copy(vf_nest_tensor *t, char *memory, int64_t chunks) {
  if (t->is_copied) t->used.data = memory;
  if (t->is_summed) memset(memory, 0, (size_t)vf_copy_bytes(t, chunks));
}

/* Adds each chunk's totals and carries, in order, and leaves the sums in the first chunk's place.
 * Beside an infinite total the carry is NaN, and is left out. */
static void settle_totals(const vf_nest_tensor *t, int64_t chunks) {
  const int64_t distance = vf_carry_distance(t), bytes = vf_item_bytes(t->used.dtype);
  double sums[BATCH], totals[BATCH], carries[BATCH];
  for (int64_t first = 0; first < t->numel; first += BATCH) {
    const int64_t count = vf_lesser(t->numel - first, BATCH);
    char *items = t->used.data + first * bytes;
    memset(sums, 0, sizeof sums);
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
      vf_convert(totals, VF_FLOAT64, items + 2 * chunk * distance, t->used.dtype, count);
      vf_convert(carries, VF_FLOAT64, items + (2 * chunk + 1) * distance, t->used.dtype, count);
      for (int64_t i = 0; i < count; i++)
        sums[i] += totals[i] + (carries[i] == carries[i] ? carries[i] : 0);
    }
    vf_convert(items, t->used.dtype, sums, VF_FLOAT64, count);
  }
}

/* Sums the copy over the inner axes that the tensor lacks, into row-major `sums`. */
static vf_array sum_repeats(const vf_nest_tensor *t, double *sums, int64_t *strides) {
  vf_row_major_strides(strides, vf_ints_of(t->own.sizes, t->rank));
  for (int64_t i = 0; i < t->numel; i++) {
    int64_t offset = 0;
    double term;
    for (int64_t axis = t->rank - 1, rest = i; axis >= 0; rest /= t->used.sizes[axis--])
      offset += t->own.sizes[axis] == 1 ? 0 : rest % t->used.sizes[axis] * strides[axis];
    vf_convert(&term, VF_FLOAT64, t->used.data + i * vf_item_bytes(t->used.dtype), t->used.dtype,
               1);
    sums[offset] += term;
  }
  return (vf_array){(char *)sums, VF_FLOAT64, t->rank, t->own.sizes, strides};
}

void vf_copy_out(const vf_nest_tensor *t, int64_t chunks) {
  if (!t->is_copied || count_own(t) == 0) return;
  int64_t strides[VF_MAX_RANK], count = t->numel;
  vf_array made = array_of(t, &t->used);
  chunks = t->is_shared ? chunks : 1;
  if (t->is_summed) settle_totals(t, chunks);
  if (repeats_within(t)) {
    made = sum_repeats(t, (double *)(made.data + 2 * chunks * vf_carry_distance(t)), strides);
    count = count_own(t);
  }
  if (t->via != t->own.dtype) round_through(made.data, made.dtype, t->via, count);
  vf_copy_array(array_of(t, &t->own), made);
}
