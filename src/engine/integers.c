/* Keeping an operand's integers exact. An index of 2^64 - 1 that wrapped would pass for -1, and a
 * label of 2^24 + 1 that became a float32 would equal 2^24. Where the dtypes leave that open, the
 * operand is read once before the kernel runs. */
#include <inttypes.h>

#include "core/text.h"
#include "engine/execute.h"

/* The range of some integers, widened to include 0. */
typedef struct extremes {
  int64_t lowest;
  uint64_t highest;
  uint64_t widest; /* the largest magnitude, without its trailing zero bits */
} extremes;

static extremes extremes_of_dtype(vf_dtype dtype) {
  return (extremes){vf_lowest_of(dtype), vf_highest_of(dtype), vf_highest_of(dtype)};
}

static void note_run(extremes *found, const int64_t *items, int64_t count, bool is_signed) {
  for (int64_t i = 0; i < count; i++) {
    const bool negative = is_signed && items[i] < 0;
    uint64_t magnitude = negative ? vf_magnitude(items[i]) : (uint64_t)items[i];
    if (negative) found->lowest = vf_lesser(found->lowest, items[i]);
    if (!negative && magnitude > found->highest) found->highest = magnitude;
    while (magnitude > found->widest && magnitude % 2 == 0) magnitude /= 2;
    if (magnitude > found->widest) found->widest = magnitude;
  }
}

/* Repeats along a stride of 0 are read once. */
static VF_NOINLINE extremes extremes_of_tensor(const vf_tensor *tensor) {
  const vf_array array = vf_array_of(tensor);
  const vf_dtype wide = array.dtype == VF_UINT64 ? VF_UINT64 : VF_INT64;
  int64_t items[512];
  vf_extent room[VF_MAX_RANK];
  vf_cut runs;
  vf_walk_start(&runs.outer, room, 1);
  for (int axis = 0; axis < array.rank; axis++)
    if (array.strides[axis] != 0)
      vf_walk_add(&runs.outer, &(vf_extent){array.sizes[axis], {array.strides[axis]}});
  vf_walk_sort(&runs.outer, 0);
  vf_walk_merge(&runs.outer);
  runs.loop = vf_walk_take_inner(&runs.outer, VF_COUNT(items));
  vf_cut_loop(&runs, VF_COUNT(items), 1);

  /* Every kernel holds 24 bits, so smaller magnitudes need no closer look. */
  extremes found = {0, 0, (uint64_t)1 << 24};
  for (int64_t i = 0, count = vf_count_pieces_of(&runs); i < count; i++) {
    int64_t offset = 0;
    const int64_t size = vf_seek_nth_piece(&runs, i, &offset);
    char *first = array.data + offset * vf_item_bytes(array.dtype);
    vf_move((vf_plane){(char *)items, wide, 0, 1},
            (vf_plane){first, array.dtype, 0, runs.loop.strides[0]}, 1, size);
    note_run(&found, items, size, wide == VF_INT64);
  }
  return found;
}

static vf_shown show_extreme(extremes found, bool lowest) {
  return vf_show_scalar(lowest ? vf_scalar_int(found.lowest) : vf_scalar_uint(found.highest));
}

static bool within(extremes inner, extremes outer) {
  return inner.lowest >= outer.lowest && inner.highest <= outer.highest;
}

/* A kernel has an operand either as integers, whose sums must not wrap, or among its numbers. */
static bool keeps_exact(const vf_kernel *kernel, int operand, extremes found) {
  const vf_loops *loops = kernel->loops[0];
  if (loops->nests && !(loops->nests->narrow_operands >> operand & 1))
    return found.highest <= INT64_MAX;
  if (loops->nests || vf_has_stream(loops->integer_streams, operand))
    return found.highest <= kernel->integer_limit &&
           vf_magnitude(found.lowest) <= kernel->integer_limit;
  if (!vf_is_float(loops->numbers)) return within(found, extremes_of_dtype(loops->numbers));
  return found.widest <= vf_counts_up_to(loops->numbers);
}

static extremes allowed_in(const vf_operand *operand) {
  return extremes_of_dtype(operand->typed ? operand->dtype : operand->tensor->dtype);
}

static VF_NOINLINE vf_status check_operand(const vf_kernel **kernel, const vf_plan *plan,
                                           int index) {
  const vf_operand *operand = &plan->operands[index];
  const extremes found = extremes_of_tensor(operand->tensor), allowed = allowed_in(operand);
  if (!within(found, allowed))
    return vf_error(VF_ERR_DTYPE, "%s holds %s, which does not fit %s", operand->name,
                    show_extreme(found, found.lowest < allowed.lowest).text,
                    vf_dtype_name(operand->dtype));
  while (vf_has_vectors(plan) && !keeps_exact(*kernel, index, found)) {
    if (!(*kernel)->wider)
      return vf_error(VF_ERR_DTYPE,
                      "%s holds integers from %s to %s, which a kernel of %s cannot keep exact",
                      operand->name, show_extreme(found, true).text,
                      show_extreme(found, false).text, vf_dtype_name((*kernel)->dtype));
    *kernel = (*kernel)->wider;
  }
  return VF_OK;
}

bool vf_needs_integer_check(const vf_plan *plan, int index) {
  const vf_operand *operand = &plan->operands[index];
  const bool exact = operand->typed
                         ? operand->dtype != VF_BOOL && !vf_is_float(operand->dtype)
                         : plan->rules & VF_COMPARES && vf_promotes_integers_to_floats(plan);
  if (!exact || !operand->tensor || operand->tensor->numel == 0) return false;
  const extremes possible = extremes_of_dtype(operand->tensor->dtype);
  return !within(possible, allowed_in(operand)) ||
         (vf_has_vectors(plan) && !keeps_exact(plan->kernel, index, possible));
}

vf_status vf_check_integers(const vf_kernel **kernel, const vf_plan *plan) {
  *kernel = plan->kernel;
  for (int i = 0; i < plan->operand_count; i++)
    if ((plan->operands[i].typed || plan->rules & VF_COMPARES) && vf_needs_integer_check(plan, i))
      VF_TRY(check_operand(kernel, plan, i));
  return VF_OK;
}
