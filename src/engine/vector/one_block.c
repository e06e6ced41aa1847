#include "engine/vector/one_block.h"

#include "core/strided/convert.h"
#include "engine/vector/range.h"
#include "engine/vector/stage.h"

static inline bool is_row_major(const vf_array *array, int64_t numel) {
  int64_t stride = 1;
  for (int axis = array->rank - 1; axis >= 0; stride *= array->sizes[axis--])
    if (array->strides[axis] != stride && array->sizes[axis] != 1) return false;
  return stride == numel;
}

/* The lanes must be the last axes, and then are the block's rows. */
static bool find_rows(vf_one_block *c) {
  const vf_plan *plan = c->plan;
  const bool is_grid = plan->op->info.kind == VF_OP_POINTWISE;
  int64_t rows = 1, columns = 1;
  for (int axis = 0; axis < plan->input.rank; axis++) {
    if (is_grid || vf_has_axis(plan->axes, axis))
      columns *= plan->input.items[axis];
    else if (columns == 1)
      rows *= plan->input.items[axis];
    else
      return false;
  }
  c->rows = rows;
  c->columns = columns;
  return rows <= VF_ONE_BLOCK_LANES && rows * columns <= VF_SMALL_CALL_ELEMENTS;
}

/* Each pass must take a row as one leaf. */
static bool choose_loops(vf_one_block *c) {
  const vf_loops *loops = c->loops = vf_widest_loops(c->kernel, c->columns);
  if (loops->width > c->columns || c->rows * loops->lane_bytes > VF_LANE_VALUE_BYTES) return false;
  for (int p = 0; p < loops->pass_count; p++) {
    const vf_pass *pass = loops->passes[p];
    if (pass->absorb && c->columns > vf_leaf_length(pass, loops)) return false;
    if (c->rows * pass->state_bytes > VF_TREE_BYTES) return false;
  }
  return c->rows * loops->scan_bytes <= VF_TREE_BYTES;
}

/* For a stream per element, which the loops must be able to use where it lies. */
static inline bool connect_elements(vf_one_block *c, int s, const vf_array *array,
                                    bool convertible) {
  const bool plain = array->dtype == vf_plain_dtype(c->loops, s);
  if (!plain && !(convertible && vf_is_of_numbers(c->loops, s))) return false;
  const int64_t bytes = vf_item_bytes(array->dtype);
  c->block.ports[s] = (vf_port){array->data, c->columns * bytes, bytes};
  c->block.formats |= plain ? VF_FORMAT_PLAIN : (uint64_t)array->dtype << 4 * s;
  return is_row_major(array, c->rows * c->columns);
}

static bool connect_operand(vf_one_block *c, int s) {
  const vf_operand *operand = &c->plan->operands[s];
  const vf_tensor *tensor = operand->tensor;
  if (!tensor || operand->role == VF_PER_LANE || operand->number.kind != VF_SCALAR_NONE)
    return false;
  const vf_array array = vf_array_of(tensor);
  return tensor->dtype == operand->dtype &&
         connect_elements(c, s, &array, vf_can_load(c->loops, tensor->dtype));
}

static bool connect_result(vf_one_block *c, int r) {
  const int s = c->plan->operand_count + r;
  const vf_array *array = &c->outputs->arrays[r];
  if (array->dtype != c->plan->results[r].dtype) return false;
  if (c->plan->results[r].role == VF_PER_LANE) {
    const int64_t bytes = vf_item_bytes(vf_plain_dtype(c->loops, s));
    c->block.ports[s] = (vf_port){(char *)c->per_lane[r], 0, bytes};
    return is_row_major(array, c->rows);
  }
  for (int i = 0; i < c->plan->operand_count; i++)
    if (c->block.ports[i].data == array->data) return false;
  return connect_elements(c, s, array, vf_can_store(c->kernel, c->loops, array->dtype));
}

static void run_along(vf_one_block *c, vf_block_fn *loop) {
  c->block.along = true;
  c->block.rows = c->rows;
  c->block.columns = c->columns;
  loop(&c->block);
}

static void run_pass(vf_one_block *c, const vf_pass *pass) {
  if (pass->absorb) {
    run_along(c, pass->absorb);
    pass->collapse(&c->block);
  }
  c->block.columns = vf_align_up(c->rows, c->loops->width);
  pass->finish(&c->block);
}

static void deliver_per_lane(const vf_one_block *c) {
  for (int r = 0; r < c->plan->result_count; r++) {
    const vf_array array = c->outputs->arrays[r];
    if (c->plan->results[r].role == VF_PER_LANE)
      vf_convert(array.data, array.dtype, c->per_lane[r],
                 vf_plain_dtype(c->loops, c->plan->operand_count + r), c->rows);
  }
}

VF_NOINLINE bool vf_run_one_block(vf_one_block *c) {
  _Alignas(VF_ALIGNMENT) char states[VF_TREE_BYTES], lanes[VF_LANE_VALUE_BYTES];
  vf_range_watch watch;
  c->block.states = states;
  c->block.lanes = lanes;
  vf_start_watching(&watch, c->kernel->watches_range);
  for (int p = 0; p < c->loops->pass_count; p++) run_pass(c, c->loops->passes[p]);
  if (c->loops->emit) run_along(c, c->loops->emit);
  const bool in_range = vf_stayed_in_range(&watch);
  if (in_range) deliver_per_lane(c);
  vf_stop_watching(&watch);
  c->block.states = c->block.lanes = NULL;
  return in_range;
}

bool vf_find_one_block(vf_one_block *c) {
  const vf_plan *plan = c->plan;
  vf_block *block = &c->block;
  if (c->outputs->summed || !find_rows(c) || !choose_loops(c)) return false;
  block->formats = 0;
  for (int s = 0; s < plan->operand_count; s++)
    if (!connect_operand(c, s)) return false;
  for (int r = 0; r < plan->result_count; r++)
    if (!connect_result(c, r)) return false;
  block->regroups = vf_scan_regroups(c->loops);
  block->ahead = 0;
  block->first_lane = block->index = block->seen = 0;
  block->index_step = 1;
  block->n = plan->n;
  block->args = plan->args.values;
  return true;
}
