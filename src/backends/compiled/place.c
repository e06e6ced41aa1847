/* A device that compiles, as the rest of the runtime sees it. One program copies, casts and fills
 * between any two geometries, so reads and writes need no route and cache nothing. */
#include "backends/compiled/nests.h"
#include "backends/compiled/positions.h"
#include "backends/device/op.h"
#include "backends/device/transfer.h"
#include "backends/device/write.h"
#include "backends/placed.h"
#include "core/memory.h"
#include "core/tensor/overlap.h"

/* Each element is a lane, in the order of the target's memory. An axis along which the target has a
 * stride of 0 is left out: only a fill writes to such a target, and once is enough. */
static void add_axes(vf_job *job, const vf_tensor *target, const vf_tensor *source) {
  const vf_array from = vf_array_without_data(source);
  for (int axis = 0; axis < target->rank; axis++) {
    if (target->strides[axis] == 0 || target->sizes[axis] == 1) continue;
    const int64_t read =
        vf_broadcast_stride(from, target->rank, axis) * vf_item_bytes(source->dtype);
    const int64_t written = target->strides[axis] * vf_item_bytes(target->dtype);
    job->axes[job->rank++] = (vf_job_axis){.loop = {target->sizes[axis], {read, written}}};
  }
  job->leading = job->rank;
  vf_order_lanes(job, 1);
}

static vf_status launch_copy(vf_job *job, vf_device_memory *memory) {
  static const vf_device_stage stage = {.lines = vf_copy_lines};
  const vf_program *program;
  job->work.rows = vf_make_nests(job, -1, false);
  job->work.n = 1;
  VF_TRY(vf_find_stage_program(&program, job, &stage));
  vf_share_rows(job, &stage, program, INT64_MAX);
  vf_lock_memory(memory);
  memory->version++; /* an input that was flattened for a native kernel may be cached */
  const vf_status status = vf_launch_stage(job, &stage, program, NULL);
  vf_unlock_memory(memory);
  return status;
}

/* `source` is on the device and apart from `target`, or else it is one element on the host. */
static vf_status run_copy(vf_tensor *target, const vf_tensor *source) {
  vf_device_memory *memory = vf_memory_of(target);
  vf_job *job = vf_new_job(memory->device, &(vf_recipe){.numbers = VF_INT64, .state_bytes = 8}, 0);
  if (!job) return VF_ERR_NOMEM;
  if (source->storage->backend)
    vf_add_tensor(job, source);
  else
    vf_add_number(job, target->dtype, vf_array_of(source).data, source->dtype);
  vf_add_tensor(job, target);
  add_axes(job, target, source);
  const vf_status status = launch_copy(job, memory);
  vf_free(job);
  return status;
}

static bool can_convert(const vf_device *device, vf_dtype to, vf_dtype from) {
  return device->table.has_float64 || to == from || (to != VF_FLOAT64 && from != VF_FLOAT64);
}

static vf_status copy(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                      vf_dtype dtype) {
  if (source->storage->backend != backend ||
      !can_convert(vf_as_device(backend), dtype, source->dtype))
    return vf_send_to_device(result, backend, source, dtype, vf_all_sizes(source));
  vf_tensor *made;
  VF_TRY(vf_new_buffer(&made, backend, dtype, vf_all_sizes(source)));
  const vf_status status = made->numel > 0 ? run_copy(made, source) : VF_OK;
  if (status == VF_OK)
    *result = made;
  else
    vf_release(made);
  return status;
}

static bool can_copy_from(const vf_tensor *source, const vf_tensor *target) {
  if (!source->storage->backend) return source->numel == 1;
  return can_convert(vf_device_of(target), target->dtype, source->dtype) &&
         !vf_may_overlap(target, source);
}

static vf_status write_elements(vf_tensor *target, const vf_tensor *source) {
  if (target->numel == 0) return VF_OK;
  if (can_copy_from(source, target)) return run_copy(target, source);
  vf_tensor *values;
  VF_TRY(copy(&values, target->storage->backend, source, target->dtype));
  const vf_status status = run_copy(target, values);
  vf_release(values);
  return status;
}

/* Scattered elements are brought together before they are downloaded. */
static vf_status read_elements(vf_tensor **result, const vf_tensor *source) {
  VF_TRY(vf_report_positions(vf_device_of(source)));
  vf_geometry g;
  vf_geometry_of(&g, source);
  if (source->numel == 0 || vf_transfers_well(&g, source->dtype))
    return vf_fetch_tensor(result, source);
  vf_tensor *dense;
  VF_TRY(copy(&dense, source->storage->backend, source, source->dtype));
  const vf_status status = vf_fetch_tensor(result, dense);
  vf_release(dense);
  return status;
}

const vf_place vf_compiling_place = {.empty = vf_new_buffer,
                                     .copy = copy,
                                     .read = read_elements,
                                     .write = write_elements,
                                     .op = vf_run_on_device,
                                     .view = vf_view_on_device};
