#include "backends/compiled/stages.h"

#include <math.h>

#include "backends/compiled/nests.h"
#include "backends/compiled/positions.h"
#include "backends/device/buffer.h"
#include "core/memory.h"
#include "engine/nests/lengths.h"

/* A stage whose teams have buffers of their own gets no more groups, which bounds those. */
#define MOST_GROUPS_WITH_SLOTS 1024

#define BUFFER_ALIGNMENT 256

typedef struct stages {
  vf_job *job;
  const vf_plan *plan;
  const vf_device_code *code;
  int64_t lanes; /* of the present stage */
  int64_t *offsets;
} stages;

static double count_positions(const stages *all, uint32_t axes) {
  const vf_work *work = &all->job->work;
  return (axes & VF_LANES ? (double)all->lanes : 1) *
         (axes >> VF_REPEAT_AXIS ? (double)work->repeats : 1) *
         vf_multiply_lengths(work->lengths, axes & ((1U << VF_MAX_AXES) - 1));
}

/* ---- One stage ---- */

static void make_nests(stages *all, int gradient) {
  const vf_operand *operand = gradient >= 0 ? all->plan->results[gradient].shape_of : NULL;
  all->lanes = vf_make_nests(all->job, operand ? all->plan->operand_count + gradient : -1,
                             operand && operand->role != VF_PER_LANE);
}

/* In bytes, from one position on an axis to the next. */
static uint64_t guide_stride(const vf_job *job, int stream, int axis) {
  const vf_work *work = &job->work;
  if (axis < VF_LANE_AXIS && job->has_brackets)
    return vf_magnitude(work->streams[stream].strides[axis]) *
           (uint64_t)vf_item_bytes((vf_dtype)work->streams[stream].dtype);
  const int nest = axis < VF_LANE_AXIS ? VF_STEP_NEST : axis - VF_LANE_AXIS;
  const vf_work_loop *loop = &work->loops[work->nests[nest + 1] - 1];
  const int64_t step = work->loops[work->nests[VF_NEST_COUNT] - 1].strides[stream];
  const int64_t positions = nest == VF_STEP_NEST ? 0 : loop->strides[VF_POSITION];
  return vf_magnitude(loop->strides[stream]) + (uint64_t)positions * vf_magnitude(step);
}

/* Whether the next row is nearer in memory than a row's next element. */
static bool rows_are_nearer(const vf_job *job, vf_device_guide guide) {
  const uint64_t row = guide_stride(job, guide.stream, guide.row);
  return row != 0 && row < guide_stride(job, guide.stream, guide.along);
}

static bool has_slots(const vf_device_code *code, int index) {
  for (int i = 0; i < code->buffer_count; i++)
    if (code->buffers[i].stage == index) return true;
  return false;
}

/* Sets the job's work up for a stage. There is no program if the stage has nothing to do. */
static vf_status prepare(const vf_program **program, stages *all, int index) {
  const vf_device_stage *stage = &all->code->stages[index];
  vf_job *job = all->job;
  bool is_needed = false;
  for (int r = 0; r < all->plan->result_count; r++)
    is_needed |= stage->results >> r & 1 && job->tensors[job->operand_count + r];
  *program = NULL;
  if (!is_needed) return VF_OK;
  make_nests(all, stage->gradient);
  const double rows = count_positions(all, stage->rows), n = count_positions(all, stage->shared);
  if (rows == 0) return VF_OK;
  VF_TRY(vf_check_steps(rows * fmax(n, 1)));
  job->work.rows = (int64_t)rows;
  job->work.n = (int64_t)n;
  job->work.across = rows_are_nearer(job, stage->guide);
  VF_TRY(vf_find_stage_program(program, job, stage));
  vf_share_rows(job, stage, *program,
                has_slots(all->code, index) ? MOST_GROUPS_WITH_SLOTS : INT64_MAX);
  return VF_OK;
}

/* ---- Buffers ---- */

/* Puts the buffers of one stage's teams, or with -1 those that outlast a stage, after `bytes`.
 * Gives where they end. */
static double place_buffers(stages *all, int index, double bytes) {
  const vf_job *job = all->job;
  const int64_t number_bytes = vf_item_bytes(job->recipe.numbers) * (1 + job->recipe.ranged);
  const double teams = index < 0 ? 1 : (double)vf_lesser(job->work.slots, job->work.rows);
  for (int i = 0; i < all->code->buffer_count; i++) {
    const vf_device_buffer *buffer = &all->code->buffers[i];
    if (buffer->stage != index) continue;
    if (index < 0) make_nests(all, buffer->gradient);
    const double count =
        teams * count_positions(all, buffer->axes | (buffer->gradient < 0 ? 0 : VF_LANES));
    const double own = count * (double)(buffer->of_integers ? 8 : number_bytes);
    all->offsets[i] = (int64_t)fmin(bytes, 0x1p62);
    bytes += ceil(own / BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
  }
  return bytes;
}

/* The teams of each stage use the same memory, after the buffers that outlast a stage. All of it is
 * taken before the first launch, so a stage with such teams is prepared here too, to count them. */
static vf_status make_values(vf_tensor **values, stages *all) {
  const double lasting = place_buffers(all, -1, 0);
  double bytes = lasting;
  for (int index = 0; index < all->code->stage_count; index++) {
    const vf_program *program = NULL;
    if (has_slots(all->code, index)) VF_TRY(prepare(&program, all, index));
    if (program) bytes = fmax(bytes, place_buffers(all, index, lasting));
  }
  if (bytes == 0) return VF_OK;
  if (bytes > 0x1p62)
    return vf_error(VF_ERR_NOMEM, "these lengths need %.3g bytes of scratch", bytes);
  VF_TRY(vf_new_buffer(values, &all->job->device->backend, VF_UINT8, VF_INTS((int64_t)bytes)));
  all->job->values = vf_memory_of(*values)->handle;
  return VF_OK;
}

/* ---- All of them ---- */

static vf_status launch_all(stages *all) {
  for (int index = 0; index < all->code->stage_count; index++) {
    const vf_program *program;
    VF_TRY(prepare(&program, all, index));
    if (program)
      VF_TRY(vf_launch_stage(all->job, &all->code->stages[index], program, all->offsets));
  }
  return VF_OK;
}

vf_status vf_run_stages(vf_job *job, const vf_plan *plan) {
  const vf_device_code *code = plan->op->device_code;
  if (code->checks_positions) VF_TRY(vf_find_position_flag(&job->flag, job->device));
  stages all = {job, plan, code, 0, vf_allocate_array(code->buffer_count + 1, sizeof(int64_t))};
  if (!all.offsets) return VF_ERR_NOMEM;
  for (int i = 0; i < code->buffer_count; i++) all.offsets[i] = 0;
  vf_tensor *values = NULL;
  vf_status status = make_values(&values, &all);
  if (status == VF_OK) status = launch_all(&all);
  if (code->checks_positions) vf_note_position_check(job->device, plan->op->info.name);
  vf_release(values);
  vf_free(all.offsets);
  return status;
}
