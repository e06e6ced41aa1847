#include "backends/compiled/job.h"

#include <string.h>

#include "backends/device/buffer.h"
#include "core/strided/convert.h"

/* text/work.h explains teams, parts and launches. */

/* A team is kept small enough that each of its work items gets at least this many elements. */
#define LEAST_STEPS 8

/* Across the lanes, a group takes at least this many neighbouring lanes if it can, so that its
 * reads are adjacent in memory. Only its remaining work items go into larger teams. */
#define LEAST_COLUMNS 32

/* Lanes are cut into parts until there are this many groups, which fills any device. */
#define ENOUGH_GROUPS 1024

/* Every part merges the states of all of them, so their number has a limit. */
#define MOST_PARTS 1024

/* ---- Streams and loops ---- */

vf_status vf_begin_job(vf_job *job, vf_device *device, const vf_program *program) {
  if (*program->failure) return vf_error(VF_ERR_BACKEND, "%s", program->failure);
  memset(job, 0, offsetof(vf_job, work.loops));
  job->device = device;
  job->program = program;
  return VF_OK;
}

void vf_add_tensor(vf_job *job, const vf_tensor *tensor) {
  job->tensors[job->count] = tensor;
  job->work.streams[job->count++] =
      (vf_work_stream){tensor->dtype, tensor->offset * vf_item_bytes(tensor->dtype), 0};
}

void vf_add_number(vf_job *job, vf_dtype dtype, const void *element, vf_dtype element_dtype) {
  vf_work_stream *stream = &job->work.streams[job->count++];
  *stream = (vf_work_stream){dtype, -1, 0};
  vf_convert(&stream->number, dtype, element, element_dtype, 1);
}

void vf_add_unwanted(vf_job *job) {
  job->work.streams[job->count++] = (vf_work_stream){VF_AUTO, -1, 0};
}

/* Gives the number of loops. */
static int64_t copy_loops(vf_work_loop *loops, const vf_job *job, const vf_walk *walk) {
  loops[0] = (vf_work_loop){.size = 1};
  for (int i = 0; i < walk->count; i++) {
    loops[i] = (vf_work_loop){.size = walk->extents[i].size};
    for (int s = 0; s < job->count; s++)
      if (job->tensors[s])
        loops[i].strides[s] = walk->extents[i].strides[s] * vf_item_bytes(job->tensors[s]->dtype);
  }
  return vf_greater(walk->count, 1);
}

/* ---- Sharing the work out ---- */

/* Whether, in the first stream, the next lane is nearer than a lane's next element. */
static bool lanes_are_nearer(const vf_work *work) {
  const vf_work_loop *lane = &work->loops[work->lane_loops - 1];
  const vf_work_loop *step = &work->loops[work->lane_loops + work->step_loops - 1];
  return lane->strides[0] != 0 && vf_magnitude(lane->strides[0]) < vf_magnitude(step->strides[0]);
}

/* A short lane gets one work item, and a long one up to a whole group. */
static void form_teams(vf_work *work, const vf_program *program) {
  const int64_t group = program->group_size;
  work->across = lanes_are_nearer(work);
  const int64_t columns =
      work->across ? vf_power_of_two_within(work->lanes, vf_lesser(LEAST_COLUMNS, group)) : 1;
  work->team =
      vf_power_of_two_within(work->n / LEAST_STEPS, program->code.scans ? 1 : group / columns);
  work->tiles = vf_divide_up(work->lanes, group / work->team);
}

/* Parts keep the device busy where the lanes are few. They also limit the rounding error, which
 * grows with the number of leaves that one work item merges in turn. */
static void cut_parts(vf_work *work, bool in_order) {
  const int64_t leaves = work->n / work->team / VF_WORK_LEAF;
  const int64_t to_fill = vf_lesser(leaves, ENOUGH_GROUPS / work->tiles);
  const int64_t wanted = vf_greater(to_fill, vf_divide_up(leaves, VF_WORK_LEAF));
  work->part_length = vf_divide_up(work->n, vf_clamped(wanted, 1, in_order ? 1 : MOST_PARTS));
  work->parts = vf_divide_up(work->n, work->part_length);
}

/* ---- Launching ---- */

/* A stream without a tensor gets some other stream's buffer, which the kernel leaves alone. */
static void list_buffers(void **buffers, const vf_job *job, const vf_tensor *scratch) {
  const vf_tensor *any = NULL;
  for (int s = 0; !any; s++) any = job->tensors[s];
  buffers[0] = vf_memory_of(scratch ? scratch : any)->handle;
  for (int s = 0; s < job->count; s++)
    buffers[1 + s] = vf_memory_of(job->tensors[s] ? job->tensors[s] : any)->handle;
}

static vf_status launch_once(const vf_job *job, const vf_tensor *scratch) {
  const vf_work *work = &job->work;
  const vf_device_code *code = &job->program->code;
  const bool by_parts = code->emits || work->launch < code->pass_count;
  void *buffers[1 + VF_MAX_PORTS];
  list_buffers(buffers, job, scratch);
  const vf_launch launch = {.program = job->program->handle,
                            .groups = (size_t)(work->tiles * (by_parts ? work->parts : 1)),
                            .group_size = (size_t)job->program->group_size,
                            .data = work,
                            .bytes = offsetof(vf_work, loops) +
                                     (size_t)(work->lane_loops + work->step_loops) *
                                         sizeof(vf_work_loop),
                            .buffers = buffers,
                            .buffer_count = 1 + job->count};
  const vf_backend_table *table = &job->device->table;
  vf_device_call running = vf_begin_device_call(job->device);
  return vf_end_device_call(NULL, &running, table->launch(&running.call, table->context, &launch));
}

static vf_status launch_all(vf_job *job) {
  vf_work *work = &job->work;
  const int passes = job->program->code.pass_count;
  vf_tensor *scratch = NULL;
  if (work->parts > 1 && passes > 0)
    VF_TRY(
        vf_new_buffer(&scratch, &job->device->backend, VF_UINT8,
                      VF_INTS(passes, work->parts, work->lanes, job->program->recipe.state_bytes)));
  vf_status status = VF_OK;
  for (work->launch = scratch ? 0 : passes; work->launch <= passes && status == VF_OK;
       work->launch++)
    status = launch_once(job, scratch);
  vf_release(scratch);
  return status;
}

vf_status vf_run_job(vf_job *job, const vf_walk *lanes, const vf_walk *steps) {
  vf_work *work = &job->work;
  work->lanes = vf_walk_length(lanes);
  work->n = vf_walk_length(steps);
  work->lane_loops = copy_loops(work->loops, job, lanes);
  work->step_loops = copy_loops(work->loops + work->lane_loops, job, steps);
  form_teams(work, job->program);
  cut_parts(work, job->in_order);
  return launch_all(job);
}
