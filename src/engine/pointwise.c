/* The engine for pointwise ops. */
#include "core/parallel.h"
#include "engine/execute.h"
#include "engine/stage.h"

/* A loop cut into tiles. If it is long, the elements beyond the last whole vector get a tile of
 * their own, so that only they need padding. */
typedef struct tiling {
  int64_t size, body, tile, count;
} tiling;

typedef struct span {
  int64_t first, count;
} span;

static tiling cut_into_tiles(int64_t size, int64_t tile, int64_t width) {
  const int64_t body = size >= 8 * width ? vf_align_down(size, width) : size;
  return (tiling){size, body, tile, vf_divide_up(body, tile) + (body < size)};
}

static span tile_at(const tiling *t, int64_t index) {
  const bool rest = t->body < t->size && index == t->count - 1;
  if (rest) return (span){t->body, t->size - t->body};
  const int64_t first = index * t->tile;
  return (span){first, vf_lesser(t->tile, t->body - first)};
}

typedef struct pointwise_job {
  const vf_plan *plan;
  const vf_loops *loops;
  vf_layout layout; /* its `lanes` without the two loops below */
  vf_extent down, right;
  tiling rows, columns;
} pointwise_job;

static vf_status run_tiles(vf_call *call, void *context, int64_t first, int64_t last) {
  (void)call;
  const pointwise_job *job = context;
  const int streams = vf_position_stream(&job->layout);
  vf_stage stage;
  vf_block block;
  block.n = block.seen = 0;
  block.args = job->plan->args.values;
  for (int64_t tile = first; tile < last; tile++) {
    const int64_t band = tile / job->columns.count;
    const span rows = tile_at(&job->rows, band % job->rows.count);
    const span columns = tile_at(&job->columns, tile % job->columns.count);
    vf_window window = {{0},        &job->down,    &job->right,
                        rows.count, columns.count, vf_align_up(columns.count, job->loops->width)};
    vf_walk_seek(&job->layout.lanes, band / job->rows.count, window.offsets);
    vf_shift_window(&window, streams, rows.first, columns.first);
    vf_stage_block(&block, &stage, &job->layout, &window, 0, streams);
    job->loops->finish(NULL, &block);
    vf_deliver_block(&block, &job->layout, &window);
  }
  return VF_OK;
}

/* A stream that runs across the columns is read in tiles of several rows, to use whole lines. */
static bool is_crossed(const pointwise_job *job) {
  for (int s = 0; s < vf_position_stream(&job->layout); s++)
    if (vf_magnitude(job->right.strides[s]) > 1) return true;
  return false;
}

vf_status vf_run_pointwise(const vf_plan *plan, vf_tensor *const *results) {
  pointwise_job job;
  job.plan = plan;
  job.loops = plan->kernel->loops[vf_isa()];
  vf_lay_out(&job.layout, plan, results);
  vf_use_loops(&job.layout, plan->op, plan->kernel->dtype, job.loops);
  const int64_t width = job.loops->width;
  job.right = vf_walk_take_inner(&job.layout.lanes, width);
  job.down = vf_walk_take_inner(&job.layout.lanes, 1);

  const int64_t capacity = vf_stage_capacity(&job.layout, 0, vf_position_stream(&job.layout));
  const int64_t least_rows = is_crossed(&job) ? vf_lesser(job.down.size, 16) : 1;
  const int64_t tile =
      vf_align_down(vf_lesser(job.right.size + width - 1, capacity / least_rows), width);
  job.columns = cut_into_tiles(job.right.size, tile, width);
  job.rows = cut_into_tiles(job.down.size, capacity / tile, 1);
  const int64_t tiles = vf_walk_length(&job.layout.lanes) * job.rows.count * job.columns.count;
  return vf_parallel(plan->op->info.name, tiles, results[0]->numel, run_tiles, &job);
}
