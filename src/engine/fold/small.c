#include "engine/fold/small.h"

#include "core/memory.h"
#include "core/strided/convert.h"
#include "engine/dtypes.h"
#include "engine/fold/range.h"
#include "engine/fold/schedule.h"
#include "engine/stage.h"

#define MOST_ELEMENTS 4096
#define MOST_LANES 256
#define STATES_BYTES 8192

typedef struct matrix {
  bool along; /* its rows are the lanes */
  int64_t lanes;
  const vf_loops *loops;
} matrix;

/* The lane's axes must be the last ones or the first ones. */
static bool find_lanes(matrix *m, const vf_plan *plan) {
  const vf_axis_set axes = plan->args.axes, others = vf_all_axes(plan->input.rank) & ~axes;
  m->along = (others & (others + 1)) == 0;
  m->lanes = (unsigned)plan->operands[0]->numel / (unsigned)plan->n;
  return (m->along || (axes & (axes + 1)) == 0) && m->lanes <= MOST_LANES;
}

/* The widest loops whose vectors fit in a row, and that keep to the length of a leaf. */
static bool choose_loops(matrix *m, const vf_plan *plan) {
  const vf_loops *loops = m->loops = vf_widest_loops(plan->kernel, m->along ? plan->n : m->lanes);
  if (!m->along)
    return loops->width <= m->lanes && plan->n <= VF_LEAF_STEPS &&
           (m->lanes + loops->width) * loops->state_bytes <= STATES_BYTES * loops->width;
  return loops->width <= plan->n && plan->n <= VF_LEAF_STEPS * VF_INTERLEAVE * loops->width &&
         m->lanes * loops->state_bytes <= STATES_BYTES;
}

/* A reduction's results are converted on their way out. Any others are written where they lie. */
static bool can_write(const vf_plan *plan, const vf_tensor *result, int index, vf_dtype raw) {
  return result->dtype == plan->result_dtypes[index] && vf_is_contiguous(result) &&
         (plan->op->reduce || (result->dtype == raw &&
                               vf_array_of(result).data != vf_array_of(plan->operands[0]).data));
}

static void run_block(const matrix *m, const vf_op *op, vf_block *block) {
  _Alignas(VF_ALIGNMENT) char states[STATES_BYTES];
  const vf_loops *loops = m->loops;
  if (!op->scan) (m->along ? loops->along : loops->across)(states, block);
  if (!op->scan && m->along) loops->collapse(states, block);
  if (op->reduce && m->along) block->columns = vf_align_up(m->lanes, loops->width);
  (m->along && !op->reduce ? loops->finish_along : loops->finish)(states, block);
}

bool vf_run_small_fold(const vf_plan *plan, vf_tensor *const *results) {
  const vf_op *op = plan->op;
  const vf_tensor *self = plan->operands[0];
  const vf_dtype dtype = plan->kernel->dtype;
  matrix m;
  if (self->numel > MOST_ELEMENTS || self->numel == 0 || plan->operand_count > 1 ||
      self->dtype != dtype || plan->operand_dtypes[0] != dtype || !vf_is_contiguous(self) ||
      !find_lanes(&m, plan) || !choose_loops(&m, plan))
    return false;

  _Alignas(VF_ALIGNMENT) int64_t reduced[VF_MAX_RESULTS][MOST_LANES];
  vf_dtype raw[VF_MAX_RESULTS];
  vf_block block;
  const int count = op->info.result_count;
  block.operands[0] = vf_array_of(self).data;
  block.rows = m.along ? m.lanes : plan->n;
  block.operand_pitch[0] = block.columns = m.along ? plan->n : m.lanes;
  block.index = block.seen = 0;
  block.index_step = 1;
  block.n = plan->n;
  block.args = plan->args.values;
  for (int r = 0; r < count; r++) {
    raw[r] = vf_loops_result_dtype(op, r, dtype, m.loops);
    if (!can_write(plan, results[r], r, raw[r])) return false;
    block.results[r] = op->reduce ? (void *)reduced[r] : vf_array_of(results[r]).data;
    block.result_pitch[r] = block.columns;
  }

  vf_range_watch watch;
  vf_start_watching(&watch, op->extended && vf_is_float(dtype));
  run_block(&m, op, &block);
  if (!vf_stayed_in_range(&watch)) return false;
  for (int r = 0; op->reduce && r < count; r++)
    vf_convert(vf_array_of(results[r]).data, results[r]->dtype, reduced[r], raw[r], m.lanes);
  return true;
}
