#include "backends/device/native.h"

#include "backends/device/buffer.h"
#include "backends/device/graph_call.h"
#include "backends/device/read.h"
#include "backends/placed.h"
#include "core/memory.h"

enum { INPUTS = 1 + VF_MAX_PARAMS };

/* It is on the heap, since the geometries of the largest op would take half of a small stack. */
typedef struct native_call {
  const vf_plan *plan;
  vf_native_fn kernel; /* NULL for the table's `run` */
  bool has_formula;
  vf_tensor *held[INPUTS], *made[VF_MAX_RESULTS];
  vf_buffer buffers[INPUTS], results[VF_MAX_RESULTS];
  const vf_buffer *inputs[INPUTS];
  vf_geometry geometries[]; /* one for each operand, and then one for each result */
} native_call;

/* A graph converts an input straight to its node's type. Where a dtype that was asked for would
 * round or wrap on the way, the input is converted to that first. Labels stay as they are. */
static bool needs_conversion(const vf_operand *operand) {
  if (operand->typed && !vf_is_float(operand->via)) return false;
  return operand->number.kind == VF_SCALAR_NONE &&
         !vf_can_cast(operand->tensor->dtype, operand->via, VF_CAST_SAFE);
}

/* Operands per element arrive broadcast, and 1-D if the op flattens them. Other tensors, such as
 * those with brackets, keep their shape. Only flattening, and a typed kernel without strides, need
 * repeated elements written out. */
static vf_status lay_out_input(native_call *c, int index, const vf_tensor *input) {
  const vf_plan *plan = c->plan;
  const vf_role role = plan->operands[index].role;
  const bool per_element = role == VF_PER_ELEMENT || (index == 0 && role != VF_BRACKETED);
  const vf_ints sizes = per_element ? vf_items_of(&plan->input) : vf_all_sizes(input);
  const bool flat = per_element && plan->flatten, strided = vf_is_strided(input->storage->backend);
  vf_geometry *g = &c->geometries[index];
  if (!flat && (strided || !c->kernel)) return vf_read_in_place(&c->held[index], g, input, sizes);
  if (strided && input->numel == plan->n && vf_is_contiguous(input))
    c->held[index] = vf_retain(input);
  else
    VF_TRY(vf_read_to_buffer(&c->held[index], input, sizes));
  vf_lay_out_densely(g, c->held[index]->offset, flat ? vf_ints_of(&plan->n, 1) : sizes);
  return VF_OK;
}

static vf_status prepare_input(native_call *c, int index) {
  const vf_operand *operand = &c->plan->operands[index];
  vf_tensor *converted = NULL;
  if (!operand->tensor) return VF_OK;
  if (c->has_formula && needs_conversion(operand))
    VF_TRY(vf_placed_copy(&converted, operand->tensor, operand->via));
  const vf_status status = lay_out_input(c, index, converted ? converted : operand->tensor);
  vf_release(converted);
  VF_TRY(status);
  c->buffers[index] = vf_buffer_at(c->held[index], &c->geometries[index]);
  c->inputs[index] = &c->buffers[index];
  return VF_OK;
}

static vf_status prepare_results(native_call *c, vf_backend *backend) {
  VF_TRY(vf_new_results(c->made, c->plan, backend));
  for (int r = 0; r < c->plan->result_count; r++) {
    const vf_tensor *made = c->made[r];
    vf_geometry *g = &c->geometries[c->plan->operand_count + r];
    const bool flat = vf_is_flattened(c->plan, &c->plan->results[r]);
    vf_lay_out_densely(g, 0, flat ? vf_ints_of(&made->numel, 1) : vf_all_sizes(made));
    c->results[r] = vf_buffer_at(made, g);
  }
  return VF_OK;
}

static vf_status call_run(bool *done, native_call *c, const vf_device *device) {
  const vf_plan *plan = c->plan;
  vf_op_run run = {plan->op, plan->args.values, plan->operand_count, c->inputs, c->results, NULL};
  vf_graph_call *formula = c->has_formula ? vf_new_graph_call(plan, &run, c->made) : NULL;
  if (c->has_formula && !formula) return VF_ERR_NOMEM;
  run.formula = formula;
  vf_device_call running = vf_begin_device_call(device);
  const vf_status status = device->table.run(&running.call, device->table.context, &run);
  vf_free(formula);
  VF_TRY(vf_end_device_call(done, &running, status));
  for (int r = 0; *done && r < plan->result_count; r++)
    if (vf_is_absent(&plan->results[r])) VF_TRY(vf_fill_(c->made[r], vf_scalar_int(0)));
  return VF_OK;
}

static vf_status call(bool *done, native_call *c, vf_device *device) {
  for (int i = 0; i < c->plan->operand_count; i++) VF_TRY(prepare_input(c, i));
  VF_TRY(prepare_results(c, &device->backend));
  if (!c->kernel) return call_run(done, c, device);
  vf_device_call running = vf_begin_device_call(device);
  const vf_status status = c->plan->op->call_native(c->kernel, &running.call, device->table.context,
                                                    c->results, c->inputs, 0, c->plan->args.values);
  return vf_end_device_call(done, &running, status);
}

static vf_status try_one(bool *done, vf_tensor **results, const vf_plan *plan,
                         vf_native_fn kernel) {
  const int tensors = plan->operand_count + plan->result_count;
  native_call *c = vf_allocate_zeroed(1, sizeof *c + (size_t)tensors * sizeof(vf_geometry));
  if (!c) return VF_ERR_NOMEM;
  c->plan = plan;
  c->kernel = kernel;
  c->has_formula = !kernel && vf_graph_covers(plan);
  const vf_status status = call(done, c, vf_device_of(plan->operands[0].tensor));
  vf_release_all(c->held, plan->operand_count);
  if (!*done)
    vf_release_all(c->made, plan->result_count);
  else
    for (int r = 0; r < plan->result_count; r++) results[r] = c->made[r];
  vf_free(c);
  return status;
}

vf_status vf_try_natives(bool *done, vf_tensor **results, const vf_plan *plan) {
  const vf_device *device = vf_device_of(plan->operands[0].tensor);
  const vf_native_fn kernel = vf_natives_of(&device->backend, plan->op)->forward;
  if (kernel) VF_TRY(try_one(done, results, plan, kernel));
  return *done || !device->table.run ? VF_OK : try_one(done, results, plan, NULL);
}
