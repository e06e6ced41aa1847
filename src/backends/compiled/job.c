#include "backends/compiled/job.h"

#include <string.h>

#include "backends/device/buffer.h"
#include "core/memory.h"
#include "core/strided/convert.h"

/* text/work.h explains teams, parts and launches. */

/* A team is kept small enough that each of its work items gets at least this many elements. */
#define LEAST_STEPS 8

/* Across the rows, a group takes at least this many neighbouring rows if it can, so that its
 * reads are adjacent in memory. Only its remaining work items go into larger teams. */
#define LEAST_COLUMNS 32

/* Rows are cut into parts until there are this many groups, which fills any device. */
#define ENOUGH_GROUPS 1024

/* Every part merges the states of all of them, so their number has a limit. */
#define MOST_PARTS 1024

/* A call of fewer elements is not worth the compilation of a special program. */
#define LEAST_SPECIAL_WORK 65536

/* ---- Streams ---- */

vf_job *vf_new_job(vf_device *device, const vf_recipe *recipe, int buffer_count) {
  vf_job *job = vf_allocate(sizeof *job + (size_t)buffer_count * sizeof(int64_t));
  if (!job) return NULL;
  memset(job, 0, offsetof(vf_job, axes));
  memset(&job->work, 0, offsetof(vf_work, loops));
  job->device = device;
  job->recipe = *recipe;
  job->buffer_count = buffer_count;
  return job;
}

void vf_add_tensor(vf_job *job, const vf_tensor *tensor) {
  job->tensors[job->count] = tensor;
  job->work.streams[job->count++] = (vf_work_stream){
      .dtype = tensor->dtype, .offset = tensor->offset * vf_item_bytes(tensor->dtype)};
}

void vf_add_number(vf_job *job, vf_dtype dtype, const void *element, vf_dtype element_dtype) {
  vf_work_stream *stream = &job->work.streams[job->count++];
  *stream = (vf_work_stream){.dtype = dtype, .offset = -1};
  vf_convert(&stream->number, dtype, element, element_dtype, 1);
}

void vf_add_unwanted(vf_job *job) {
  job->work.streams[job->count++] = (vf_work_stream){.dtype = VF_AUTO, .offset = -1};
}

/* ---- The program ---- */

static vf_specialty find_specialty(const vf_job *job) {
  const vf_work *work = &job->work;
  vf_specialty found = {0, 0, 0};
  const bool suits = work->nests[VF_NEST_COUNT] == VF_NEST_COUNT &&
                     job->count <= VF_MOST_SPECIAL_STREAMS &&
                     (double)work->rows * (double)work->n >= LEAST_SPECIAL_WORK;
  for (int s = 0; suits && s < job->count; s++) {
    const vf_tensor *tensor = job->tensors[s];
    const int64_t stride = work->loops[VF_STEP_NEST].strides[s];
    found.dtypes |= (uint64_t)work->streams[s].dtype << 4 * s;
    found.constants |= (uint32_t)!tensor << s;
    found.adjacent |= (uint32_t)(tensor && stride == vf_item_bytes(tensor->dtype)) << s;
  }
  return found;
}

vf_status vf_find_stage_program(const vf_program **program, const vf_job *job,
                                const vf_device_stage *stage) {
  vf_recipe recipe = job->recipe;
  recipe.lines = stage->lines;
  recipe.specialty = find_specialty(job);
  return vf_find_program(program, job->device, &recipe);
}

/* ---- Sharing the work out ---- */

/* Parts keep the device busy where the rows are few. They also limit the rounding error, which
 * grows with the number of leaves that one work item merges in turn. */
static void cut_parts(vf_work *work, int64_t most_parts) {
  const int64_t leaves = work->n / work->team / VF_WORK_LEAF, n = vf_greater(work->n, 1);
  const int64_t to_fill = vf_lesser(leaves, ENOUGH_GROUPS / vf_greater(work->tiles, 1));
  const int64_t wanted = vf_greater(to_fill, vf_divide_up(leaves, VF_WORK_LEAF));
  work->part_length = vf_divide_up(n, vf_clamped(wanted, 1, most_parts));
  work->parts = vf_divide_up(n, work->part_length);
}

/* A short row gets one work item, and a long one up to a whole group. */
void vf_share_rows(vf_job *job, const vf_device_stage *stage, const vf_program *program,
                   int64_t most_groups) {
  vf_work *work = &job->work;
  const int64_t group = program->group_size;
  const int64_t columns =
      work->across ? vf_power_of_two_within(work->rows, vf_lesser(LEAST_COLUMNS, group)) : 1;
  work->team = vf_power_of_two_within(work->n / LEAST_STEPS, job->scans ? 1 : group / columns);
  work->tiles = vf_lesser(vf_divide_up(work->rows, group / work->team), most_groups);
  work->slots = work->tiles * (group / work->team);
  cut_parts(work, stage->has_parts && !job->in_order ? MOST_PARTS : 1);
}

/* ---- Launching ---- */

enum { SCRATCH, VALUES, FLAG, FIRST_STREAM };

/* What has no buffer gets that of some stream, which the kernel leaves alone. */
static void list_buffers(void **buffers, const vf_job *job, const vf_tensor *scratch) {
  const vf_tensor *any = NULL;
  for (int s = 0; !any; s++) any = job->tensors[s];
  buffers[SCRATCH] = vf_memory_of(scratch ? scratch : any)->handle;
  buffers[VALUES] = job->values ? job->values : vf_memory_of(any)->handle;
  buffers[FLAG] = job->flag ? job->flag : vf_memory_of(any)->handle;
  for (int s = 0; s < job->count; s++)
    buffers[FIRST_STREAM + s] = vf_memory_of(job->tensors[s] ? job->tensors[s] : any)->handle;
}

static vf_status launch_each_pass(vf_job *job, const vf_device_stage *stage, vf_launch *launch,
                                  int64_t first) {
  const vf_backend_table *table = &job->device->table;
  vf_work *work = &job->work;
  for (work->launch = first; work->launch <= stage->pass_count; work->launch++) {
    const bool by_parts = stage->emits || work->launch < stage->pass_count;
    launch->groups = (size_t)(work->tiles * (by_parts ? work->parts : 1));
    vf_device_call running = vf_begin_device_call(job->device);
    VF_TRY(
        vf_end_device_call(NULL, &running, table->launch(&running.call, table->context, launch)));
  }
  return VF_OK;
}

vf_status vf_launch_stage(vf_job *job, const vf_device_stage *stage, const vf_program *program,
                          const int64_t *offsets) {
  if (*program->failure) return vf_error(VF_ERR_BACKEND, "%s", program->failure);
  vf_work *work = &job->work;
  vf_tensor *scratch = NULL;
  if (work->parts > 1 && stage->cells > 0)
    VF_TRY(vf_new_buffer(&scratch, &job->device->backend, VF_UINT8,
                         VF_INTS(stage->cells, work->parts, work->rows, job->recipe.state_bytes)));
  const size_t used =
      offsetof(vf_work, loops) + (size_t)work->nests[VF_NEST_COUNT] * sizeof(vf_work_loop);
  const size_t offset_bytes = (size_t)job->buffer_count * sizeof *offsets;
  if (offset_bytes > 0) memcpy((char *)job + offsetof(vf_job, work) + used, offsets, offset_bytes);
  void *buffers[FIRST_STREAM + VF_MAX_TENSORS];
  list_buffers(buffers, job, scratch);
  vf_launch launch = {.program = program->handle,
                      .group_size = (size_t)program->group_size,
                      .data = work,
                      .bytes = used + offset_bytes,
                      .buffers = buffers,
                      .buffer_count = FIRST_STREAM + job->count};
  const vf_status status = launch_each_pass(job, stage, &launch, scratch ? 0 : stage->pass_count);
  vf_release(scratch);
  return status;
}
