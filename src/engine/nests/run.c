/* The engine for kernels that are nests of loops. It lines the tensors up, takes all the memory
 * that the call needs, checks the positions, and only then writes.
 *
 * Threads share the lanes or, if those are few, the parts of the kernel's split axis. Where several
 * lanes add to one gradient, the lanes go in chunks with totals of their own. The number of chunks
 * depends only on the shapes, so the bits do not depend on the threads. */
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "engine/execute.h"
#include "engine/nests/lengths.h"
#include "engine/nests/tensors.h"
#include "engine/vector/range.h"

/* docs/limits.md states this. */
#define MOST_SCRATCH_BYTES 0x1p32

#define MOST_CHUNKS 16

/* A chunk's totals must be cleared and merged, which pays if each takes this many terms. */
#define LEAST_TERMS 16

/* Fewer adjacent lanes than this would not fill the vectors across them. */
#define LEAST_LANES_ACROSS 8

/* The parts of the split axis begin at multiples of this, so that few tiles are cut. */
#define SPLIT_UNIT 16

typedef struct job {
  const vf_plan *plan;
  const vf_nests *nests;
  const vf_nest_function *function;
  vf_shape lanes; /* the sizes of the leading axes. One call goes along the axis `run` */
  int run;
  int64_t lane_count;
  int64_t most_lanes; /* of one call */
  int64_t chunks;     /* 0 unless a gradient is summed over lanes */
  int64_t parts;      /* of the split axis */
  int team;
  double work;
  char *memory; /* for each member of the team: its ports, its buffers and their addresses */
  int64_t member_bytes;
  bool watches_range;
  atomic_bool left_range;
  int count;
  vf_nest_tensor tensors[];
} job;

/* ---- The leading axes ---- */

static vf_status line_up_all(job *j, const vf_loops *loops, vf_tensor *const *results) {
  const vf_plan *plan = j->plan;
  vf_shape axes;
  vf_find_leading_axes(&axes, plan);
  j->lanes.rank = axes.rank;
  for (int i = 0; i < axes.rank; i++) j->lanes.items[i] = plan->input.items[axes.items[i]];
  for (int i = 0; i < plan->operand_count; i++)
    VF_TRY(vf_line_up_operand(&j->tensors[i], plan, &axes, loops, i));
  for (int r = 0; r < plan->result_count; r++)
    VF_TRY(
        vf_line_up_result(&j->tensors[plan->operand_count + r], plan, &axes, loops, r, results[r]));
  return VF_OK;
}

static bool continues(const job *j, int outer, int inner) {
  for (int i = 0; i < j->count; i++) {
    const int64_t *strides = j->tensors[i].used.strides;
    if ((uint64_t)strides[outer] != (uint64_t)strides[inner] * (uint64_t)j->lanes.items[inner])
      return false;
  }
  return true;
}

/* A call goes along the axis on which self is adjacent, or else the last. It takes in those before
 * that axis that continue it in every tensor. */
static void choose_run(job *j) {
  j->run = j->lanes.rank - 1;
  for (int axis = 0; axis < j->lanes.rank; axis++)
    if (j->tensors[0].used.strides[axis] == 1) j->run = axis;
  for (int axis = j->run - 1; axis >= 0 && continues(j, axis, j->run); axis--) {
    j->lanes.items[j->run] *= j->lanes.items[axis];
    j->lanes.items[axis] = 1;
  }
}

static int64_t run_length(const job *j) { return j->run < 0 ? 1 : j->lanes.items[j->run]; }

/* ---- Memory ---- */

static double buffer_bytes(const job *j, const vf_nest_buffer *buffer) {
  const vf_lengths *lengths = &j->plan->lengths;
  double bytes = (double)buffer->bytes * vf_multiply_lengths(lengths->items, buffer->axes);
  for (int axis = 0; buffer->blocks >> axis; axis++)
    if (buffer->blocks >> axis & 1) bytes *= (double)vf_lesser(lengths->items[axis], VF_NEST_BLOCK);
  return bytes > MOST_SCRATCH_BYTES ? bytes : (double)vf_align_up((int64_t)bytes, VF_ALIGNMENT);
}

static int64_t header_bytes(const job *j, const vf_nest_function *function) {
  const size_t ports = (size_t)j->count * sizeof(vf_nest_port);
  return vf_align_up((int64_t)(ports + (size_t)function->buffer_count * sizeof(void *)),
                     VF_ALIGNMENT);
}

static double scratch_bytes(const job *j, const vf_nest_function *function) {
  double bytes = (double)header_bytes(j, function);
  for (int i = 0; i < function->buffer_count; i++) bytes += buffer_bytes(j, &function->buffers[i]);
  return bytes;
}

/* Lanes that are not adjacent go one vector at a time. Each is a stream of its own, and many of
 * those would evict each other from the cache. */
static void choose_function(job *j, int width) {
  const vf_nests *nests = j->nests;
  const bool fills_vectors = nests->across.run && run_length(j) >= LEAST_LANES_ACROSS;
  const bool are_adjacent = fills_vectors && j->tensors[0].used.strides[j->run] == 1;
  const bool goes_across =
      (are_adjacent || (fills_vectors && nests->favours_across && width > 1)) &&
      scratch_bytes(j, &nests->across) <= MOST_SCRATCH_BYTES;
  j->function = goes_across ? &nests->across : &nests->along;
  j->most_lanes = goes_across && !are_adjacent ? width : INT64_MAX;
}

/* Sets the scratch of a member and the work of the call, and refuses too much of either. */
static vf_status measure_call(job *j) {
  const double own = scratch_bytes(j, j->function), check = scratch_bytes(j, &j->nests->check);
  const double bytes = own > check ? own : check;
  if (bytes > MOST_SCRATCH_BYTES)
    return vf_error(VF_ERR_SHAPE, "these lengths need %.3g bytes of scratch, but the limit is 2^32",
                    bytes);
  j->member_bytes = (int64_t)bytes;
  j->work = (double)j->lane_count * vf_multiply_lengths(j->plan->lengths.items, j->nests->busiest);
  return vf_check_steps(j->work);
}

static void share_work(job *j) {
  const int64_t work = (int64_t)j->work;
  int64_t largest = 0;
  bool has_shared = false;
  for (int i = 0; i < j->count; i++) {
    if (j->tensors[i].is_shared) largest = vf_greater(largest, j->tensors[i].numel + 1);
    has_shared |= j->tensors[i].is_shared;
  }
  const int64_t useful =
      has_shared ? vf_lesser(work / VF_WORK_PER_THREAD, work / largest / LEAST_TERMS) : 0;
  j->chunks = has_shared ? vf_clamped(vf_lesser(useful, j->lane_count), 1, MOST_CHUNKS) : 0;
  j->parts = 1;
  if (!has_shared && j->nests->split >= 0) {
    const int64_t units = vf_divide_up(j->plan->lengths.items[j->nests->split], SPLIT_UNIT);
    const int wanted = vf_team_size(units, work);
    if (j->lane_count < 4 * (int64_t)wanted) j->parts = wanted;
  }
  j->team = vf_team_size(has_shared ? j->chunks : j->lane_count * j->parts, work);
}

/* ---- Calls ---- */

static vf_nest start_nest(const job *j, const vf_nest_function *function, int64_t member) {
  char *memory = j->memory + member * j->member_bytes;
  vf_nest nest = {.lengths = j->plan->lengths.items, .args = j->plan->args.values};
  nest.ports = (vf_nest_port *)memory;
  nest.buffers = (void **)(nest.ports + j->count);
  for (int r = 0; r < j->plan->result_count; r++)
    nest.wanted |= (int64_t)!vf_is_absent(&j->plan->results[r]) << r;
  memory += header_bytes(j, function);
  for (int i = 0; i < function->buffer_count; i++) {
    nest.buffers[i] = memory;
    memory += (int64_t)buffer_bytes(j, &function->buffers[i]);
  }
  for (int i = 0; i < j->count; i++) {
    const vf_nest_tensor *tensor = &j->tensors[i];
    nest.ports[i].lane = j->run < 0 ? 0 : (vf_offset)tensor->used.strides[j->run];
    nest.ports[i].dtype = tensor->used.dtype;
    memcpy(nest.ports[i].strides, tensor->inner_strides, sizeof tensor->inner_strides);
  }
  return nest;
}

/* An empty tensor's strides may lead anywhere, but nothing is read there, so this adds integers. */
static void point_at_lane(vf_nest *nest, const job *j, int64_t lane, int64_t chunk) {
  for (int i = 0; i < j->count; i++) {
    const vf_nest_tensor *tensor = &j->tensors[i];
    const int64_t distance = tensor->is_summed ? vf_carry_distance(tensor) : 0;
    vf_offset offset = (vf_offset)(lane % run_length(j)) * nest->ports[i].lane;
    for (int64_t axis = j->lanes.rank - 1, rest = lane / run_length(j); axis >= 0 && rest > 0;
         axis--) {
      if (axis == j->run) continue;
      offset += (vf_offset)(rest % j->lanes.items[axis]) * (vf_offset)tensor->used.strides[axis];
      rest /= j->lanes.items[axis];
    }
    offset *= (vf_offset)vf_item_bytes(tensor->used.dtype);
    offset += (vf_offset)(tensor->is_shared ? 2 * chunk * distance : 0);
    const uintptr_t items = (uintptr_t)tensor->used.data + (uintptr_t)offset;
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    nest->ports[i].items = (void *)items;
    nest->ports[i].carries = tensor->is_summed ? (void *)(items + (uintptr_t)distance) : NULL;
    /* NOLINTEND(performance-no-int-to-ptr) */
  }
}

static void run_lanes(vf_nest *nest, const job *j, const vf_nest_function *function, int64_t first,
                      int64_t last, int64_t chunk) {
  for (int64_t lane = first; lane < last; lane += nest->lanes) {
    nest->lanes = vf_lesser(last - lane, run_length(j) - lane % run_length(j));
    nest->lanes = vf_lesser(nest->lanes, j->most_lanes);
    point_at_lane(nest, j, lane, chunk);
    function->run(nest);
  }
}

static void set_part(vf_nest *nest, const job *j, int64_t part) {
  const int64_t length = j->nests->split < 0 ? 0 : nest->lengths[j->nests->split];
  const int64_t units = vf_divide_up(length, SPLIT_UNIT);
  nest->first = vf_share(units, j->parts, part) * SPLIT_UNIT;
  nest->last = vf_lesser(vf_share(units, j->parts, part + 1) * SPLIT_UNIT, length);
}

static void run_member(job *j, int64_t member) {
  vf_nest nest = start_nest(j, j->function, member);
  const int64_t lanes = j->lane_count, count = j->chunks ? j->chunks : lanes * j->parts;
  const int64_t first = vf_share(count, j->team, member),
                last = vf_share(count, j->team, member + 1);
  set_part(&nest, j, 0);
  for (int64_t chunk = first; j->chunks && chunk < last; chunk++)
    run_lanes(&nest, j, j->function, vf_share(lanes, count, chunk),
              vf_share(lanes, count, chunk + 1), chunk);
  for (int64_t part = first / lanes; !j->chunks && part * lanes < last; part++) {
    set_part(&nest, j, part);
    run_lanes(&nest, j, j->function, vf_greater(first - part * lanes, 0),
              vf_lesser(last - part * lanes, lanes), 0);
  }
}

static vf_status run_members(vf_call *call, void *context, int64_t first, int64_t last) {
  (void)call;
  job *j = context;
  vf_range_watch watch;
  vf_start_watching(&watch, j->watches_range);
  for (int64_t member = first; member < last; member++) run_member(j, member);
  if (!vf_stayed_in_range(&watch)) atomic_store(&j->left_range, true);
  vf_stop_watching(&watch);
  return VF_OK;
}

static vf_status check_positions(const job *j) {
  if (!j->nests->check.run) return VF_OK;
  vf_nest nest = start_nest(j, &j->nests->check, 0);
  run_lanes(&nest, j, &j->nests->check, 0, j->lane_count, 0);
  const vf_outside *outside = &nest.outside;
  if (!outside->source) return VF_OK;
  return vf_error(VF_ERR_INDEX,
                  "position %" PRId64 " is outside the axis %s of %s, whose length is %" PRId64,
                  outside->position, j->plan->op->axes->names[outside->axis], outside->source,
                  nest.lengths[outside->axis]);
}

/* The results are left unfinished if the call has left the kernel's range. */
static vf_status run_in(job *j, char *memory) {
  const int operands = j->plan->operand_count;
  j->memory = memory;
  memory += j->team * j->member_bytes;
  for (int i = 0; i < j->count; i++) {
    if (i < operands)
      vf_copy_in(&j->tensors[i], memory);
    else
      vf_prepare_copy(&j->tensors[i], memory, j->chunks);
    memory += (int64_t)vf_copy_bytes(&j->tensors[i], j->chunks);
  }
  VF_TRY(check_positions(j));
  VF_TRY(vf_parallel(j->plan->op->info.name, j->team, (int64_t)j->work, run_members, j));
  for (int i = operands; i < j->count && !atomic_load(&j->left_range); i++)
    vf_copy_out(&j->tensors[i], j->chunks);
  return VF_OK;
}

static vf_status run_with(job *j, const vf_kernel *kernel, vf_tensor *const *results) {
  const vf_loops *loops = vf_widest_loops(kernel, INT64_MAX);
  j->nests = loops->nests;
  j->watches_range = kernel->watches_range;
  atomic_init(&j->left_range, false);
  VF_TRY(line_up_all(j, loops, results));
  choose_run(j);
  choose_function(j, loops->width);
  VF_TRY(measure_call(j));
  share_work(j);
  double bytes = (double)(j->team * j->member_bytes + VF_ALIGNMENT);
  for (int i = 0; i < j->count; i++) bytes += vf_copy_bytes(&j->tensors[i], j->chunks);
  void *memory = vf_allocate(bytes < (double)(SIZE_MAX / 2) ? (size_t)bytes : SIZE_MAX);
  if (!memory) return VF_ERR_NOMEM;
  const vf_status status = run_in(j, vf_align_pointer(memory));
  vf_free(memory);
  return status;
}

vf_status vf_check_nest_limits(const vf_plan *plan) {
  const vf_loops *loops = vf_has_vectors(plan) ? vf_widest_loops(plan->kernel, INT64_MAX) : NULL;
  if (!loops || !loops->nests || vf_count_lanes(plan) == 0) return VF_OK;
  job j = {.plan = plan, .nests = loops->nests, .function = &loops->nests->along};
  j.count = plan->operand_count + plan->result_count;
  j.lane_count = vf_count_lanes(plan);
  return measure_call(&j);
}

/* Without lanes, only the gradient of a tensor that was broadcast has elements. */
static vf_status clear_results(const vf_plan *plan, vf_tensor *const *results) {
  static const double zero = 0;
  for (int r = 0; r < plan->result_count; r++)
    if (results[r]->numel > 0)
      vf_copy_array(vf_array_of(results[r]),
                    (vf_array){.data = (char *)&zero, .dtype = VF_FLOAT64});
  return VF_OK;
}

vf_status vf_run_nests(const vf_plan *plan, const vf_kernel *kernel, vf_tensor *const *results) {
  const int count = plan->operand_count + plan->result_count;
  if (vf_count_lanes(plan) == 0) return clear_results(plan, results);
  job *j = vf_allocate(sizeof *j + (size_t)count * sizeof *j->tensors);
  if (!j) return VF_ERR_NOMEM;
  j->plan = plan;
  j->count = count;
  j->lane_count = vf_count_lanes(plan);
  while (kernel->watches_range && !vf_keeps_range_flags()) kernel = kernel->wider;
  vf_status status = run_with(j, kernel, results);
  while (status == VF_OK && atomic_load(&j->left_range)) {
    kernel = kernel->wider;
    status = run_with(j, kernel, results);
  }
  vf_free(j);
  return status;
}
