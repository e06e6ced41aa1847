#include "backends/device/op.h"

#include "backends/compiled/op.h"
#include "backends/device/buffer.h"
#include "backends/device/read.h"
#include "backends/placed.h"
#include "core/memory.h"
#include "engine/execute.h"

enum { INPUTS = 1 + VF_MAX_PARAMS };

static bool has_empty_tensor(const vf_plan *plan) {
  for (int i = 0; i < plan->operand_count; i++)
    if (plan->operands[i].tensor && plan->operands[i].tensor->numel == 0) return true;
  for (int r = 0; r < plan->result_count; r++)
    for (int axis = 0; axis < plan->results[r].shape.rank; axis++)
      if (plan->results[r].shape.sizes[axis] == 0) return true;
  return false;
}

/* ---- On the host ---- */

/* A tensor that is given twice is read once. */
static vf_status fetch_inputs(vf_tensor **copies, vf_plan *plan) {
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_tensor *input = plan->operands[i].tensor;
    if (!input || !input->storage->backend) continue;
    VF_TRY(vf_placed_read(&copies[i], input));
    for (int other = i; other < plan->operand_count; other++)
      if (plan->operands[other].tensor == input) plan->operands[other].tensor = copies[i];
  }
  return VF_OK;
}

/* Runs a copy of the plan on the host. It is on the heap, since the kernel may need most of a small
 * stack. vf_is_flattened compares `shape_of` with the address of the operands, so that has to point
 * into the copy. */
static vf_status fall_back(vf_tensor **results, const vf_plan *plan) {
  vf_plan *on_host = vf_allocate(sizeof *on_host);
  if (!on_host) return VF_ERR_NOMEM;
  vf_copy_plan(on_host, plan);
  for (int r = 0; r < plan->result_count; r++)
    if (plan->results[r].shape_of)
      on_host->results[r].shape_of =
          on_host->operands + (plan->results[r].shape_of - plan->operands);
  vf_tensor *copies[INPUTS] = {NULL};
  vf_status status = fetch_inputs(copies, on_host);
  if (status == VF_OK) status = vf_new_results(results, plan, NULL);
  if (status == VF_OK) status = vf_execute_fresh(on_host, results);
  vf_release_all(copies, plan->operand_count);
  vf_free(on_host);
  return status;
}

/* ---- By a native kernel ---- */

typedef struct native_inputs {
  vf_tensor *held[INPUTS];
  vf_buffer buffers[INPUTS];
  const vf_buffer *present[INPUTS];
  vf_geometry *geometries; /* one for each operand, and then one for each result */
} native_inputs;

/* lay_out_densely points a buffer's `sizes` into its geometry, which is found again from that. */
const vf_geometry *vf_buffer_geometry(const vf_buffer *buffer) {
  return (const vf_geometry *)((const char *)buffer->sizes - offsetof(vf_geometry, sizes));
}

/* The buffer of a tensor that has as many elements as `sizes`, and is row-major. */
static vf_buffer lay_out_densely(vf_geometry *g, const vf_tensor *tensor, vf_ints sizes) {
  *g = (vf_geometry){
      .rank = (int)sizes.count, .offset = tensor->offset, .sizes = {1}, .strides = {1}};
  vf_row_major_strides(g->strides, sizes);
  int64_t numel = 1;
  for (int axis = 0; axis < g->rank; axis++) {
    g->sizes[axis] = sizes.items[axis];
    numel *= sizes.items[axis];
  }
  return (vf_buffer){vf_memory_of(tensor)->handle, tensor->dtype, g->rank, g->sizes, numel};
}

static void broadcast_strides(vf_geometry *g, const vf_tensor *tensor) {
  const vf_array array = vf_array_without_data(tensor);
  for (int axis = 0; axis < g->rank; axis++)
    g->strides[axis] = vf_broadcast_stride(array, g->rank, axis);
}

/* Operands per element arrive broadcast, and 1-D if the op flattens them. Other tensors, such as
 * those with brackets, keep their shape. On a strided back end each stays where it lies, unless
 * flattening has to move it. */
static vf_status prepare_input(native_inputs *inputs, const vf_plan *plan, int index) {
  const vf_tensor *input = plan->operands[index].tensor;
  if (!input) return VF_OK;
  const vf_role role = plan->operands[index].role;
  const bool per_element = role == VF_PER_ELEMENT || (index == 0 && role != VF_BRACKETED);
  const vf_ints sizes = per_element ? vf_items_of(&plan->input) : vf_all_sizes(input);
  const bool flat = per_element && plan->flatten;
  const bool stays = vf_is_strided(input->storage->backend) &&
                     (!flat || (input->numel == plan->n && vf_is_contiguous(input)));
  if (stays)
    inputs->held[index] = vf_retain(input);
  else
    VF_TRY(vf_read_to_buffer(&inputs->held[index], input, sizes));
  vf_geometry *g = &inputs->geometries[index];
  inputs->buffers[index] =
      lay_out_densely(g, inputs->held[index], flat ? vf_ints_of(&plan->n, 1) : sizes);
  if (stays && !flat) broadcast_strides(g, input);
  inputs->present[index] = &inputs->buffers[index];
  return VF_OK;
}

static vf_status call_kernel(bool *done, vf_tensor **results, native_inputs *inputs,
                             const vf_plan *plan, vf_native_fn kernel) {
  vf_device *device = vf_device_of(plan->operands[0].tensor);
  vf_buffer buffers[VF_MAX_RESULTS];
  vf_geometry *geometries = inputs->geometries + plan->operand_count;
  for (int i = 0; i < plan->operand_count; i++) VF_TRY(prepare_input(inputs, plan, i));
  VF_TRY(vf_new_results(results, plan, &device->backend));
  for (int i = 0; i < plan->op->info.result_count; i++) {
    const bool flat = vf_is_flattened(plan, &plan->results[i]);
    buffers[i] =
        lay_out_densely(&geometries[i], results[i],
                        flat ? vf_ints_of(&results[i]->numel, 1) : vf_all_sizes(results[i]));
  }
  vf_device_call running = vf_begin_device_call(device);
  const vf_status status = plan->op->call_native(kernel, &running.call, device->table.context,
                                                 buffers, inputs->present, 0, plan->args.values);
  return vf_end_device_call(done, &running, status);
}

/* The geometries are on the heap, since those of the largest op would take half of a small stack.
 */
static VF_NOINLINE vf_status try_native(bool *done, vf_tensor **results, const vf_plan *plan,
                                        vf_native_fn kernel) {
  native_inputs inputs;
  for (int i = 0; i < plan->operand_count; i++) {
    inputs.held[i] = NULL;
    inputs.present[i] = NULL;
  }
  inputs.geometries =
      vf_allocate_array(plan->operand_count + plan->result_count, sizeof(vf_geometry));
  if (!inputs.geometries) return VF_ERR_NOMEM;
  vf_tensor *made[VF_MAX_RESULTS] = {NULL};
  const vf_status status = call_kernel(done, made, &inputs, plan, kernel);
  vf_release_all(inputs.held, plan->operand_count);
  vf_free(inputs.geometries);
  if (!*done)
    vf_release_all(made, plan->result_count);
  else
    for (int i = 0; i < plan->result_count; i++) results[i] = made[i];
  return status;
}

/* A call with an empty tensor runs on the host, so that no kernel has to handle one. That is not
 * counted as a fallback. */
vf_status vf_run_on_device(vf_tensor **results, const vf_plan *plan) {
  if (has_empty_tensor(plan)) return fall_back(results, plan);
  vf_device *device = vf_device_of(plan->operands[0].tensor);
  const vf_native_fn kernel = vf_natives_of(&device->backend, plan->op)->forward;
  bool done = false;
  if (kernel) VF_TRY(try_native(&done, results, plan, kernel));
  if (done) return VF_OK;
  const char *obstacle = NULL;
  if (device->table.compile) {
    VF_TRY(vf_run_compiled(&obstacle, results, plan));
    if (!obstacle) return VF_OK;
  }
  VF_TRY(vf_count_fallback(device, plan->op, obstacle));
  return fall_back(results, plan);
}
