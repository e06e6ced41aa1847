#include "testkit/brackets.h"

#include "core/error.h"
#include "engine/library/backward.h"
#include "engine/nests/lengths.h"
#include "testkit/sample.h"
#include "views/view.h"

/* A length from the field `axes` may be far larger than any that is guessed. */
#define MOST_ELEMENTS (16 * VF_LARGE_SAMPLE)

/* ---- The first guess ---- */

static int most_entries(const vf_op *op) {
  int most = 0;
  for (int i = 0; i < vf_count_operands(op) + op->info.result_count; i++)
    most = (int)vf_greater(most, op->axes->tensors[i].rank);
  return most;
}

/* Counts the leading axes first, and then the named ones. */
static int64_t *size_at(vf_guessed_axes *axes, int index) {
  const int rank = axes->leading.rank;
  return index < rank ? &axes->leading.items[index] : &axes->lengths[index - rank];
}

static double count_positions(vf_guessed_axes *axes, int count) {
  double positions = 1;
  for (int i = 0; i < count; i++) positions *= (double)*size_at(axes, i);
  return positions;
}

void vf_guess_axes(vf_guessed_axes *axes, const vf_op *op, vf_random *r) {
  const int room = VF_SAMPLE_LIST - 1 - most_entries(op);
  axes->leading.rank = (int)vf_random_between(r, 0, vf_lesser(room, 2));
  const int count = axes->leading.rank + op->axes->count;
  for (int i = 0; i < count; i++) *size_at(axes, i) = vf_guess_size(r);
  while (count_positions(axes, count) > VF_SMALL_SAMPLE) {
    int64_t *size = size_at(axes, vf_random_below(r, count));
    *size = vf_divide_up(*size, 2);
  }
}

/* ---- Tensors from lengths ---- */

/* How a tensor has the leading axes. */
typedef enum reach { WHOLE, WITHOUT_FIRST, LAST_OF_SIZE_1, NONE, REACHES } reach;

typedef struct fitting {
  vf_sample *sample;
  vf_guessed_axes *axes;
  vf_lengths lengths;
  int after_dim;                    /* the leading axes that follow an entry */
  reach reaches[1 + VF_MAX_PARAMS]; /* of each operand */
} fitting;

static vf_tensor **tensor_at(vf_sample *sample, int p) {
  return p == VF_SELF ? &sample->self : (vf_tensor **)&sample->args[p].tensor;
}

static bool is_operand(const vf_op *op, int p) {
  return p == VF_SELF || op->params[p].info.type == VF_TYPE_TENSOR;
}

/* A `dim` that is out of range is left for the op to refuse. */
static int count_after_dim(const vf_sample *sample, int leading) {
  for (int p = 0; p < sample->op->info.param_count; p++) {
    if (!sample->op->params[p].is_own_dim) continue;
    const int64_t position = sample->args[p].axis.position;
    return (int)vf_clamped(position < 0 ? -1 - position : leading - position, 0, leading);
  }
  return 0;
}

/* One tensor has all the leading axes, so that they are the result's. With `dim` that is self, and
 * a tensor has all of them or none, since it might otherwise not reach `dim`. */
static void choose_reaches(fitting *f, vf_random *r) {
  const vf_op *op = f->sample->op;
  bool has_whole = false;
  for (int p = op->info.param_count - 1, operand = vf_count_operands(op); p >= VF_SELF; p--) {
    if (!is_operand(op, p)) continue;
    const bool is_seed = op->axes->tensors[--operand].like_result;
    reach choice = vf_one_in(r, 2) ? WHOLE : (reach)vf_random_below(r, REACHES);
    if (is_seed || (p == VF_SELF && (!has_whole || op->axes->at_dim))) choice = WHOLE;
    if (op->axes->at_dim && choice == WITHOUT_FIRST) choice = NONE;
    has_whole |= choice == WHOLE && !is_seed && *tensor_at(f->sample, p);
    f->reaches[operand] = choice;
  }
}

static void shape_of(vf_shape *shape, const fitting *f, int operand) {
  const vf_brackets *brackets = &f->sample->op->axes->tensors[operand];
  const vf_shape *leading = &f->axes->leading;
  const reach choice = f->reaches[operand];
  shape->rank = 0;
  for (int axis = choice == WITHOUT_FIRST; choice != NONE && axis < leading->rank; axis++)
    shape->items[shape->rank++] =
        choice == LAST_OF_SIZE_1 && axis == leading->rank - 1 ? 1 : leading->items[axis];
  const int first = choice == NONE ? 0 : shape->rank - f->after_dim;
  for (int axis = shape->rank - 1; axis >= first; axis--)
    shape->items[axis + brackets->rank] = shape->items[axis];
  for (int entry = 0; entry < brackets->rank; entry++)
    shape->items[first + entry] = vf_entry_size(&f->lengths, brackets, entry);
  shape->rank += brackets->rank;
}

static vf_status remake_tensor(vf_tensor **tensor, const fitting *f, int operand) {
  vf_shape shape;
  vf_tensor *made;
  int64_t numel;
  shape_of(&shape, f, operand);
  VF_TRY(vf_count_elements(&numel, vf_items_of(&shape)));
  if (numel > MOST_ELEMENTS) return vf_error(VF_ERR_SHAPE, "a tensor is too large for a test");
  VF_TRY(vf_empty(&made, (*tensor)->dtype, vf_items_of(&shape)));
  vf_release(*tensor);
  *tensor = made;
  return VF_OK;
}

static vf_status remake_tensors(fitting *f) {
  const vf_op *op = f->sample->op;
  memcpy(f->lengths.items, f->axes->lengths, sizeof f->lengths.items);
  for (int p = VF_SELF, operand = 0; p < op->info.param_count; p++) {
    if (!is_operand(op, p)) continue;
    if (*tensor_at(f->sample, p)) VF_TRY(remake_tensor(tensor_at(f->sample, p), f, operand));
    operand++;
  }
  return VF_OK;
}

/* ---- Lengths from the plan ---- */

/* Both leave the lengths that the plan found before it ended, and -1 for the others. */
static VF_NOINLINE vf_status plan_op(vf_lengths *found, const vf_sample *sample) {
  vf_plan plan;
  vf_start_lengths(&plan.lengths, sample->op->axes);
  const vf_status status = vf_plan_sample(&plan, sample);
  *found = plan.lengths;
  return status;
}

static VF_NOINLINE vf_status plan_view(vf_lengths *found, const vf_sample *sample) {
  vf_view_plan plan;
  vf_start_lengths(&plan.lengths, sample->op->axes);
  vf_geometry_of(&plan.room, sample->self);
  const vf_status status = vf_plan_view(&plan, &plan.room, sample->op, sample->args);
  *found = plan.lengths;
  return status;
}

/* False if that changed none. */
static bool adopt_lengths(vf_guessed_axes *axes, const vf_lengths *found) {
  bool changed = false;
  for (int axis = 0; axis < found->axes->count; axis++) {
    if (found->items[axis] < 0 || found->items[axis] == axes->lengths[axis]) continue;
    axes->lengths[axis] = found->items[axis];
    changed = true;
  }
  return changed;
}

/* A plan stops at the first tensor that does not fit, so each round may learn only one length. A
 * call that is refused for another reason is refused again when it is run. */
static vf_status fit(fitting *f) {
  const vf_op *op = f->sample->op;
  vf_lengths found;
  for (int round = 0; round <= op->axes->count; round++) {
    VF_TRY(remake_tensors(f));
    const vf_status status = (op->info.kind == VF_OP_VIEW ? plan_view : plan_op)(&found, f->sample);
    if (!adopt_lengths(f->axes, &found) || status == VF_OK) break;
  }
  return VF_OK;
}

vf_status vf_fit_brackets(vf_sample *sample, vf_guessed_axes *axes, vf_scale scale, vf_random *r) {
  fitting f = {sample, axes, .after_dim = count_after_dim(sample, axes->leading.rank)};
  choose_reaches(&f, r);
  VF_TRY(fit(&f));
  if (scale == VF_SCALE_SMALL) return VF_OK;
  const int64_t numel = vf_greater(vf_largest_in_sample(sample)->numel, 1);
  const int count = axes->leading.rank + sample->op->axes->count;
  int64_t *size = size_at(axes, vf_random_below(r, count));
  *size = vf_integer_times(*size, scale == VF_SCALE_LARGE ? VF_LARGE_SAMPLE / numel + 1 : 0);
  VF_TRY(fit(&f));
  if (scale == VF_SCALE_EMPTY || vf_largest_in_sample(sample)->numel >= VF_LARGE_SAMPLE)
    return VF_OK;
  return vf_error(VF_ERR_SHAPE, "no tensor is large enough for threads");
}
