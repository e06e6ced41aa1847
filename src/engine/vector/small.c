/* The short way for a small call, whose layout and schedule would take several times as long as its
 * arithmetic. If all of its tensors are row-major and the loops can use them where they lie, the
 * call is one block, and goes from its plan straight to the loops.
 *
 * The bits are those of the long way. So this takes only calls that the schedule would give the
 * same loops, in the same direction, with each lane in one leaf. */
#include "engine/vector/small.h"

#include "core/strided/convert.h"
#include "engine/execute.h"
#include "engine/vector/passes.h"

/* A frame is probed page by page as it is entered, so a call first tries a room that fits in one.
 */
#define LESSER_ROOM_BYTES 2048

/* ---- The block ---- */

/* A pointwise op has the axes of its shortest operand for columns, as when it adds a row. */
static int count_grid_axes(const vf_plan *plan) {
  int count = plan->input.rank;
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_tensor *tensor = plan->operands[i].tensor;
    if (tensor && tensor->numel > 1 && tensor->rank < count) count = tensor->rank;
  }
  return count;
}

/* Parts the axes into those of `set` and the others, and makes columns of the inner ones. False if
 * the two alternate. */
static inline bool find_rows(vf_small_call *c, const vf_shape *input, vf_axis_set set) {
  vf_axis_set used = 0;
  int64_t inside = 1, outside = 1;
  for (int axis = 0; axis < input->rank; axis++) {
    const int64_t size = input->items[axis];
    used |= (vf_axis_set)(size != 1) << axis;
    inside *= vf_has_axis(set, axis) ? size : 1;
    outside *= vf_has_axis(set, axis) ? 1 : size;
  }
  c->along = (used & set) > (used & ~set);
  c->right = used & (c->along ? set : ~set);
  c->down = used & ~c->right;
  c->columns = c->along ? inside : outside;
  c->rows = c->along ? outside : inside;
  c->lanes = outside;
  return c->down < (c->right & -c->right) && inside > 1;
}

/* A grid with short rows would turn them, to fill its vectors. */
static bool choose_grid_loops(vf_small_call *c, const vf_plan *plan) {
  const int outer = plan->input.rank - count_grid_axes(plan);
  if (!find_rows(c, &plan->input, ~vf_all_axes(outer))) return false;
  c->loops = vf_widest_loops(c->kernel, c->rows > 1 ? INT64_MAX : c->columns);
  return c->along && c->columns >= c->loops->width;
}

static bool choose_lane_loops(vf_small_call *c, const vf_plan *plan) {
  if (!find_rows(c, &plan->input, plan->axes)) return false;
  const vf_loops *loops = c->loops = vf_widest_loops(c->kernel, c->columns);
  if (c->columns < loops->width) return false;
  if (loops->scan_bytes > 0 && c->along && !vf_scan_regroups(loops)) c->loops = c->kernel->loops[0];
  bool one_leaf = true;
  for (int p = 0; p < loops->pass_count; p++)
    one_leaf &= plan->n <= (c->along ? vf_leaf_length(&loops->passes[p], loops) : VF_MOST_STEPS);
  c->probes = !one_leaf && c->rows == 1 && loops->pass_count == 1 && vf_settles(loops->passes) &&
              !vf_emits(loops) && !c->kernel->watches_range;
  return one_leaf || c->probes;
}

/* The caller checks afterwards that the room had as much. */
static char *take_room(vf_small_call *c, int64_t bytes) {
  char *taken = c->room + vf_lesser(c->used, c->room_bytes);
  c->used += vf_align_up(bytes, VF_ALIGNMENT);
  return taken;
}

/* ---- The ports ---- */

/* The input's axes along which a tensor changes. False unless it is row-major. */
static inline bool find_own_axes(vf_axis_set *axes, const vf_tensor *tensor, int rank) {
  int64_t dense = 1;
  *axes = 0;
  for (int own = tensor->rank - 1; own >= 0; own--) {
    if (tensor->sizes[own] == 1) continue;
    if (tensor->strides[own] != dense) return false;
    dense *= tensor->sizes[own];
    *axes |= (vf_axis_set)1 << ((own + rank - tensor->rank) & (VF_MAX_RANK - 1));
  }
  return true;
}

static inline vf_port port_at(char *data, vf_dtype dtype, bool is_plain, int64_t down) {
  const int64_t item = vf_item_bytes(dtype);
  return (vf_port){data, down * item, item, is_plain ? VF_FORMAT_PLAIN : (int)dtype, 0};
}

/* Self must have every axis, since the schedule follows its strides. */
static bool connect_operand(vf_small_call *c, const vf_plan *plan, int s) {
  const vf_operand *operand = &plan->operands[s];
  const vf_tensor *tensor = operand->tensor;
  vf_axis_set axes;
  if (!tensor || operand->number.kind != VF_SCALAR_NONE || operand->via != tensor->dtype ||
      operand->role != VF_PER_ELEMENT || !find_own_axes(&axes, tensor, plan->input.rank))
    return false;
  const vf_dtype dtype = tensor->dtype;
  const bool goes_down = axes & c->down, goes_right = axes & c->right;
  if (axes != ((goes_down || s == 0 ? c->down : 0) | (goes_right || s == 0 ? c->right : 0)))
    return false;
  const bool is_plain =
      dtype == vf_plain_dtype(c->loops, s) || (dtype == VF_BOOL && c->kernel->dtype == VF_BOOL);
  vf_port *port = &c->block.ports[s];
  *port = port_at(vf_array_of(tensor).data, dtype, is_plain, goes_right ? c->columns : 1);
  if (!goes_down) port->down = 0;
  if (!goes_right) *port = (vf_port){port->data, port->down, 0, VF_FORMAT_CONSTANT, 0};
  return is_plain || (goes_right && vf_is_of_numbers(c->loops, s) && vf_can_load(c->loops, dtype));
}

/* Floats are never narrowed from a buffer here, as that would raise flags. */
static bool connect_result(vf_small_call *c, const vf_result *result, const vf_tensor *tensor,
                           int s) {
  vf_axis_set axes;
  if (vf_is_absent(result) || tensor->dtype != result->dtype || !find_own_axes(&axes, tensor, 0))
    return false;
  const vf_dtype dtype = tensor->dtype, plain = vf_plain_dtype(c->loops, s);
  const bool is_usable =
      dtype == plain || (vf_is_of_numbers(c->loops, s) && vf_can_store(c->kernel, c->loops, dtype));
  vf_port *port = &c->block.ports[s];
  *port = port_at(vf_array_of(tensor).data, dtype, dtype == plain, c->columns);
  if (result->role != VF_PER_LANE || (is_usable && c->padded == c->lanes)) return is_usable;
  c->buffered |= 1U << s;
  *port = port_at(take_room(c, c->padded * vf_item_bytes(plain)), plain, true, 0);
  return dtype == plain || !(vf_is_float(plain) || vf_is_float(dtype));
}

/* A result in an operand's place would need a copy of that, and a rehearsal. */
static bool connect_streams(vf_small_call *c, const vf_plan *plan, vf_tensor *const *results) {
  int s = 0;
  for (; s < plan->operand_count; s++)
    if (!connect_operand(c, plan, s)) return false;
  for (int r = 0; r < plan->result_count; r++, s++) {
    c->results[r] = vf_array_of(results[r]).data;
    if (!connect_result(c, &plan->results[r], results[r], s)) return false;
    for (int i = 0; i < plan->operand_count; i++)
      if (c->block.ports[i].data == c->block.ports[s].data) return false;
  }
  const vf_dtype numbers = c->loops->numbers;
  for (int i = 0; i < vf_kept_count(c->loops); i++)
    c->block.ports[s++] = port_at(take_room(c, c->rows * c->columns * vf_item_bytes(numbers)),
                                  numbers, true, c->columns);
  return true;
}

static bool prepare_block(vf_small_call *c, const vf_plan *plan, vf_tensor *const *results) {
  const vf_loops *loops = c->loops;
  const int64_t vectors = vf_states_for(loops, c->lanes);
  vf_block *block = &c->block;
  c->padded = c->along ? vectors * loops->width : c->lanes;
  c->buffered = 0;
  c->used = 0;
  block->keeps = vf_kept_count(loops) > 0 && loops->width > 1;
  block->first_lane = block->index = block->seen = 0;
  block->ahead = block->turn = block->ahead_at_turn = 0;
  block->index_step = 1;
  block->n = plan->n;
  block->args = plan->args.values;
  block->lanes = take_room(c, vectors * loops->lane_bytes);
  block->states = take_room(c, (c->along ? c->lanes : vectors) * vf_largest_state(loops));
  return connect_streams(c, plan, results);
}

/* ---- Running ---- */

static inline void run_small_loop(vf_small_call *c, const vf_loop *loop) {
  c->block.rows = c->rows;
  c->block.columns = c->probes ? c->loops->width : c->columns;
  (c->along ? loop->rows : loop->columns)(&c->block);
}

/* False if it has only probed, and in vain. */
static bool run_small_loops(vf_small_call *c) {
  const vf_loops *loops = c->loops;
  for (int p = 0; p < loops->pass_count; p++) {
    const vf_pass *pass = &loops->passes[p];
    if (pass->state_bytes) {
      run_small_loop(c, &pass->absorb);
      if (c->probes && !vf_is_settled(c->block.states, pass, loops, true)) return false;
      if (c->along) pass->collapse(&c->block);
    }
    c->block.rows = 1;
    c->block.columns = c->padded;
    pass->finish.columns(&c->block);
  }
  if (vf_emits(loops)) run_small_loop(c, &loops->emit);
  return true;
}

bool vf_find_small_block(vf_small_call *c, const vf_plan *plan, const vf_kernel *kernel,
                         vf_tensor *const *results) {
  c->kernel = kernel;
  c->probes = false;
  const bool is_grid = plan->op->info.kind == VF_OP_POINTWISE;
  return plan->n > 0 && !plan->compares_keys &&
         (is_grid ? choose_grid_loops(c, plan) : choose_lane_loops(c, plan)) &&
         (c->rows * c->columns <= VF_SMALL_CALL_ELEMENTS || c->probes) &&
         prepare_block(c, plan, results);
}

bool vf_run_small_block(vf_small_call *c, const vf_plan *plan) {
  vf_range_watch watch;
  vf_start_watching(&watch, c->kernel->watches_range);
  const bool ran = run_small_loops(c), in_range = vf_stayed_in_range(&watch);
  vf_stop_watching(&watch);
  if (!ran || !in_range) return false;
  for (int r = 0, s = plan->operand_count; c->buffered >> s; r++, s++)
    if (vf_has_stream(c->buffered, s))
      vf_convert(c->results[r], plan->results[r].dtype, c->block.ports[s].data,
                 vf_plain_dtype(c->loops, s), c->lanes);
  return true;
}

static VF_NOINLINE bool run_in_greater_room(vf_small_call *c, const vf_plan *plan,
                                            vf_tensor *const *results) {
  _Alignas(VF_ALIGNMENT) char room[VF_SMALL_ROOM_BYTES];
  c->room = room;
  c->room_bytes = sizeof room;
  return vf_find_small_block(c, plan, c->kernel, results) && vf_run_small_block(c, plan);
}

VF_NOINLINE bool vf_run_small(const vf_plan *plan, const vf_kernel *kernel,
                              vf_tensor *const *results) {
  _Alignas(VF_ALIGNMENT) char room[LESSER_ROOM_BYTES];
  vf_small_call c;
  c.room = room;
  c.room_bytes = sizeof room;
  if (!vf_find_small_block(&c, plan, kernel, results)) return false;
  if (c.used <= c.room_bytes) return vf_run_small_block(&c, plan);
  return c.used <= VF_SMALL_ROOM_BYTES && run_in_greater_room(&c, plan, results);
}
