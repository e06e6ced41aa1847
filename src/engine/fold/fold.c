/* The engine for folds: it runs the schedule's tasks, and runs them again in a wider type if they
 * left the range of their own. */
#include <string.h>

#include "core/parallel.h"
#include "engine/dtypes.h"
#include "engine/execute.h"
#include "engine/fold/passes.h"
#include "engine/fold/range.h"
#include "engine/fold/small.h"

typedef struct fold_job fold_job;
typedef void task_fn(const fold_job *job, vf_fold_space *space, int64_t task);

struct fold_job {
  task_fn *task;
  bool watched;
  atomic_bool out_of_range;
  char *parts; /* the states of each part of each tile */
  vf_fold fold;
};

static vf_status run_tasks(vf_call *call, void *context, int64_t first, int64_t last) {
  (void)call;
  fold_job *job = context;
  vf_fold_space space;
  vf_range_watch watch;
  vf_start_watching(&watch, job->watched);
  for (int64_t task = first; task < last; task++) job->task(job, &space, task);
  if (!vf_stayed_in_range(&watch)) atomic_store(&job->out_of_range, true);
  return VF_OK;
}

static void run_all(fold_job *job, task_fn *task, int64_t count, int64_t work) {
  job->task = task;
  (void)vf_parallel(job->fold.plan->op->info.name, count, work, run_tasks, job);
}

static void fold_tile(const fold_job *job, vf_fold_space *space, int64_t index) {
  const vf_fold *fold = &job->fold;
  const vf_op *op = fold->plan->op;
  vf_fold_tile tile;
  vf_find_tile(&tile, fold, index);
  char *states = op->scan ? space->tree : vf_absorb(fold, space, &tile, 0, fold->leaves);
  if (op->reduce)
    vf_emit_lanes(fold, &space->stage, &tile, states);
  else
    vf_emit_elements(fold, &space->stage, &tile, states, 0, fold->leaves);
}

static char *states_of_part(const fold_job *job, int64_t tile, int64_t part) {
  return job->parts + (tile * job->fold.parts + part) * vf_tile_state_bytes(&job->fold);
}

/* Tasks go part by part, so that a thread's share is one stretch of each lane. */
static void absorb_part(const fold_job *job, vf_fold_space *space, int64_t task) {
  const vf_fold *fold = &job->fold;
  const int64_t index = task % fold->tiles, part = task / fold->tiles;
  vf_fold_tile tile;
  vf_find_tile(&tile, fold, index);
  const char *states = vf_absorb(fold, space, &tile, vf_share(fold->leaves, fold->parts, part),
                                 vf_share(fold->leaves, fold->parts, part + 1));
  memcpy(states_of_part(job, index, part), states,
         (size_t)(vf_states_for(fold, tile.lanes) * fold->loops->state_bytes));
}

/* Merges a tile's parts pairwise into the first. */
static void merge_parts(const fold_job *job, vf_fold_space *space, int64_t index) {
  const vf_fold *fold = &job->fold;
  vf_fold_tile tile;
  vf_block block;
  vf_find_tile(&tile, fold, index);
  vf_start_block(&block, fold);
  for (int64_t gap = 1; gap < fold->parts; gap *= 2)
    for (int64_t part = 0; part + gap < fold->parts; part += 2 * gap)
      fold->loops->merge(states_of_part(job, index, part), states_of_part(job, index, part + gap),
                         vf_states_for(fold, tile.lanes), &block);
  if (fold->plan->op->reduce)
    vf_emit_lanes(fold, &space->stage, &tile, states_of_part(job, index, 0));
}

static void emit_part(const fold_job *job, vf_fold_space *space, int64_t task) {
  const vf_fold *fold = &job->fold;
  const int64_t index = task % fold->tiles, part = task / fold->tiles;
  vf_fold_tile tile;
  vf_find_tile(&tile, fold, index);
  vf_emit_elements(fold, &space->stage, &tile, states_of_part(job, index, 0),
                   vf_share(fold->leaves, fold->parts, part),
                   vf_share(fold->leaves, fold->parts, part + 1));
}

static VF_NOINLINE void run_in_parts(fold_job *job, int64_t work) {
  const vf_fold *fold = &job->fold;
  _Alignas(VF_ALIGNMENT) char parts[VF_PARTS_BYTES];
  job->parts = parts;
  run_all(job, absorb_part, fold->tiles * fold->parts, work);
  run_all(job, merge_parts, fold->tiles, 0);
  if (!fold->plan->op->reduce) run_all(job, emit_part, fold->tiles * fold->parts, work);
  job->parts = NULL;
}

/* False if the loops were watched, and overflowed or underflowed. */
static bool run_with(const vf_plan *plan, vf_tensor *const *results, vf_dtype dtype,
                     const vf_loops *loops, bool watched) {
  fold_job job;
  job.watched = watched;
  atomic_init(&job.out_of_range, false);
  vf_schedule_fold(&job.fold, plan, results, dtype, loops);
  const int64_t lanes = job.fold.lane.size * vf_walk_length(&job.fold.layout.lanes);
  const int64_t work = lanes * vf_greater(plan->n, 1);
  if (job.fold.parts > 1)
    run_in_parts(&job, work);
  else
    run_all(&job, fold_tile, job.fold.tiles, work);
  return !atomic_load_explicit(&job.out_of_range, memory_order_relaxed);
}

static VF_NOINLINE void run_scheduled(const vf_plan *plan, vf_tensor *const *results) {
  const vf_op *op = plan->op;
  const vf_kernel *kernel = plan->kernel;
  const bool watched = op->extended && vf_is_float(kernel->dtype);
  if (run_with(plan, results, kernel->dtype, kernel->loops[vf_isa()], watched)) return;
  const vf_kernel *wider = vf_choose_kernel(op, VF_FLOAT64, 8);
  if (wider != kernel && run_with(plan, results, VF_FLOAT64, wider->loops[vf_isa()], true)) return;
  run_with(plan, results, VF_FLOAT64, op->extended, false);
}

vf_status vf_run_fold(const vf_plan *plan, vf_tensor *const *results) {
  if (!vf_run_small_fold(plan, results)) run_scheduled(plan, results);
  return VF_OK;
}
