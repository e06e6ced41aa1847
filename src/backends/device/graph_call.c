#include "backends/device/graph_call.h"

#include <math.h>

#include "backends/device/device.h"
#include "core/memory.h"
#include "engine/execute.h"
#include "engine/nests/brackets.h"
#include "engine/nests/lengths.h"

enum { LEADING, LANE }; /* the axes of a graph without brackets */
enum { MOST_PARTS = VF_MAX_RANK + VF_MAX_AXES, NO_AXIS = -1 };

typedef struct binding {
  vf_graph_call call;
  int64_t lengths[VF_MAX_GRAPH_AXES];
  vf_scalar params[VF_MAX_ARGUMENTS];
  vf_axis_part parts[MOST_PARTS];
  int input_axes[MOST_PARTS]; /* the axis of the plan's input that each part is, or NO_AXIS */
  vf_graph_tensor tensors[1 + VF_MAX_PARAMS + VF_MAX_RESULTS];
  int64_t strides[]; /* MOST_PARTS for each tensor */
} binding;

/* The graph lacks two things that the host does around a formula: it compares int64 with uint64
 * exactly, and it checks that a position fits its result's dtype. */
bool vf_graph_covers(const vf_plan *plan) {
  if (plan->rules & (VF_COMPARES | VF_ONLY_COMPARES) && vf_promotes_integers_to_floats(plan))
    return false;
  for (int r = 0; r < plan->result_count; r++)
    if (vf_may_not_hold(plan->results[r].dtype, &plan->results[r])) return false;
  return plan->op->graph != NULL;
}

/* ---- Axes and parameters ---- */

static void add_part(binding *b, int axis, int64_t size, int input_axis) {
  b->lengths[axis] *= size;
  if (size < 2) return;
  b->input_axes[b->call.part_count] = input_axis;
  b->parts[b->call.part_count++] = (vf_axis_part){axis, size};
}

static void bind_axes(binding *b, const vf_plan *plan) {
  const bool has_lane = !vf_has_brackets(plan->op);
  for (int axis = 0; axis < b->call.graph->axis_count; axis++) b->lengths[axis] = 1;
  for (int axis = 0; axis < plan->input.rank; axis++) {
    const bool is_leading = !vf_has_axis(plan->axes, axis);
    if (is_leading || has_lane)
      add_part(b, is_leading ? LEADING : LANE, plan->input.items[axis], axis);
  }
  for (int axis = 1 + has_lane; axis < b->call.graph->axis_count; axis++)
    add_part(b, axis, plan->lengths.items[axis - 1], NO_AXIS);
}

/* A formula reads no other types than these, and takes a float that is left out as NaN. */
static vf_scalar param_of(const vf_param_info *param, vf_value value) {
  if (param->optional && param->type == VF_TYPE_FLOAT)
    return value.scalar.kind == VF_SCALAR_NONE ? vf_scalar_float(NAN) : value.scalar;
  if (param->optional) return VF_NONE;
  return param->type == VF_TYPE_INT     ? vf_scalar_int(value.integer)
         : param->type == VF_TYPE_FLOAT ? vf_scalar_float(value.real)
         : param->type == VF_TYPE_BOOL  ? vf_scalar_bool(value.boolean)
                                        : VF_NONE;
}

static void bind_params(binding *b, const vf_plan *plan) {
  const vf_value *values = plan->args.values;
  const bool floats = vf_is_float(b->call.numbers);
  vf_scalar *param = b->params;
  for (int i = 0; i < plan->op->info.param_count; i++)
    *param++ = param_of(&plan->op->params[i].info, values[i]);
  *param++ = vf_scalar_float(values[VF_EPSILON].real);
  *param++ = floats ? vf_scalar_float(-INFINITY) : vf_scalar_int(values[VF_LOWEST].integer);
  *param =
      floats ? vf_scalar_float(INFINITY) : vf_scalar_uint((uint64_t)values[VF_HIGHEST].integer);
}

/* ---- Strides ---- */

static int64_t stride_of(vf_array array, int axis) {
  return axis < 0 || array.sizes[axis] == 1 ? 0 : array.strides[axis];
}

/* Among the input's axes after `axis`, returns the number of leading ones, and stores the product
 * of the sizes of the lane's. */
static int count_after(int64_t *elements, const vf_plan *plan, int axis) {
  int leading = 0;
  for (*elements = 1; ++axis < plan->input.rank;)
    if (vf_has_axis(plan->axes, axis))
      *elements *= plan->input.items[axis];
    else
      leading++;
  return leading;
}

/* A tensor per lane may have dropped the lane's axes, and a flat one has the input as one axis. */
static int64_t stride_along(const vf_plan *plan, vf_array array, vf_role role, bool is_flat,
                            int axis) {
  int64_t elements;
  const int leading = count_after(&elements, plan, axis);
  if (is_flat) return stride_of(array, array.rank - 1) * elements;
  if (role == VF_PER_LANE && vf_has_axis(plan->axes, axis)) return 0;
  const bool dropped = role == VF_PER_LANE && array.rank < plan->input.rank;
  return stride_of(array,
                   dropped ? array.rank - 1 - leading : axis + array.rank - plan->input.rank);
}

static void line_up_brackets(int64_t *strides, const binding *b, const vf_plan *plan,
                             const vf_brackets *brackets, vf_array array) {
  const int first = vf_first_entry(plan, brackets, array.rank);
  int64_t of_entries[VF_MAX_AXES], elements;
  uint64_t named[VF_MAX_AXES] = {0};
  for (int entry = 0; entry < brackets->rank; entry++)
    of_entries[entry] = first < 0 ? 0 : stride_of(array, first + entry);
  vf_split_strides(named, &plan->lengths, brackets, of_entries);
  for (int part = 0; part < b->call.part_count; part++) {
    const int axis = b->input_axes[part];
    strides[part] = axis == NO_AXIS
                        ? (int64_t)named[b->parts[part].axis - 1]
                        : stride_of(array, vf_leading_axis(plan, brackets, array.rank,
                                                           count_after(&elements, plan, axis)));
  }
}

static void line_up(binding *b, const vf_plan *plan, int stream, vf_array array, vf_role role,
                    bool is_flat) {
  int64_t *strides = b->strides + (ptrdiff_t)stream * MOST_PARTS;
  if (vf_has_brackets(plan->op)) {
    line_up_brackets(strides, b, plan, &plan->op->axes->tensors[stream], array);
    return;
  }
  for (int part = 0; part < b->call.part_count; part++)
    if (b->input_axes[part] != NO_AXIS)
      strides[part] = stride_along(plan, array, role, is_flat, b->input_axes[part]);
}

/* ---- Tensors ---- */

static void bind_input(binding *b, const vf_plan *plan, int index, const vf_buffer *buffer) {
  const vf_operand *operand = &plan->operands[index];
  b->tensors[index].number = operand->number;
  if (!buffer || operand->number.kind != VF_SCALAR_NONE) return;
  const vf_geometry *g = vf_buffer_geometry(buffer);
  b->tensors[index].buffer = buffer;
  b->tensors[index].offset = g->offset;
  line_up(b, plan, index, (vf_array){NULL, buffer->dtype, g->rank, g->sizes, g->strides},
          operand->role, plan->flatten && operand->role != VF_PER_LANE);
}

static void bind_result(binding *b, const vf_plan *plan, int index, const vf_buffer *buffer,
                        const vf_tensor *tensor) {
  const vf_result *result = &plan->results[index];
  const bool like_result = result->role == (result->shape_of ? VF_LIKE_RESULT : VF_PER_ELEMENT);
  if (vf_is_absent(result)) return;
  b->tensors[plan->operand_count + index].buffer = buffer;
  line_up(b, plan, plan->operand_count + index, vf_array_without_data(tensor), result->role,
          plan->flatten && like_result);
}

vf_graph_call *vf_new_graph_call(const vf_plan *plan, const vf_op_run *run,
                                 vf_tensor *const *results) {
  const int count = plan->operand_count + plan->result_count;
  binding *b = vf_allocate_zeroed(1, sizeof *b + (size_t)count * MOST_PARTS * sizeof(int64_t));
  if (!b) return NULL;
  b->call = (vf_graph_call){.graph = plan->op->graph,
                            .numbers = plan->kernel->loops[0]->numbers,
                            .lengths = b->lengths,
                            .params = b->params,
                            .parts = b->parts,
                            .inputs = b->tensors,
                            .results = b->tensors + plan->operand_count};
  bind_axes(b, plan);
  bind_params(b, plan);
  for (int i = 0; i < count; i++) b->tensors[i].strides = b->strides + (ptrdiff_t)i * MOST_PARTS;
  for (int i = 0; i < plan->operand_count; i++) bind_input(b, plan, i, run->inputs[i]);
  for (int r = 0; r < plan->result_count; r++)
    bind_result(b, plan, r, &run->results[r], results[r]);
  return &b->call;
}
