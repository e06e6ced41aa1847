#include "backends/compiled/op.h"

#include <string.h>

#include "backends/compiled/nests.h"
#include "backends/compiled/stages.h"
#include "backends/place.h"
#include "backends/placed.h"
#include "core/memory.h"
#include "engine/execute.h"

typedef struct compiled_call {
  vf_plan plan; /* its operands are replaced by their converted copies, where they have one */
  vf_device *device;
  const vf_kernel *kernel;
  vf_recipe recipe;
  vf_tensor *converted[1 + VF_MAX_PARAMS]; /* see needs_conversion */
} compiled_call;

/* ---- Choosing the program ---- */

/* A formula's exact integers have 64 bits on a device, whatever its numbers are. */
static bool is_always_exact(const vf_plan *plan, int index) {
  const vf_operand *operand = &plan->operands[index];
  return plan->op->device_code->integer_operands >> index & 1 && operand->tensor &&
         operand->tensor->dtype != VF_UINT64 &&
         vf_can_cast(operand->tensor->dtype, operand->dtype, VF_CAST_SAFE);
}

/* Any other operand whose integers may be too large is downloaded, and checked as on the host. */
static VF_NOINLINE vf_status choose_kernel(const vf_kernel **kernel, const vf_plan *plan) {
  vf_plan on_host;
  vf_copy_plan(&on_host, plan);
  vf_tensor *copies[1 + VF_MAX_PARAMS] = {NULL};
  vf_status status = VF_OK;
  for (int i = 0; i < plan->operand_count && status == VF_OK; i++) {
    if (is_always_exact(plan, i)) on_host.operands[i].tensor = NULL;
    if (!vf_needs_integer_check(&on_host, i)) continue;
    status = vf_count_trip(plan->operands[i].tensor->storage->backend, "a check of its integers");
    if (status == VF_OK) status = vf_placed_read(&copies[i], plan->operands[i].tensor);
    on_host.operands[i].tensor = copies[i];
  }
  if (status == VF_OK) status = vf_check_integers(kernel, &on_host);
  vf_release_all(copies, plan->operand_count);
  return status;
}

/* A device has no flags to tell of an overflow, so a kernel that watches its range takes the widest
 * floats from the start. Without float64, a `wide` one makes do with float32. */
static vf_dtype choose_numbers(const vf_kernel *kernel, bool has_float64) {
  if (kernel->dtype != VF_FLOAT32) return kernel->loops[0]->numbers;
  if (!has_float64) return VF_FLOAT32;
  return kernel->watches_range ? VF_FLOAT64 : kernel->loops[0]->numbers;
}

/* If those floats are the kernel's own, they get an exponent beside them. */
static bool needs_more_range(const vf_kernel *kernel, vf_dtype numbers) {
  return kernel->watches_range && numbers == kernel->dtype;
}

/* A header's state is a struct of vectors. This counts them in the host's largest state, and gives
 * each the room of one number, which is what a vector is on a device. */
static int64_t count_state_bytes(const vf_loops *loops, int64_t number_bytes) {
  int64_t bytes = vf_greater(loops->scan_bytes, 1);
  for (int p = 0; p < loops->pass_count; p++)
    bytes = vf_greater(bytes, loops->passes[p].state_bytes);
  const int64_t vectors = vf_divide_up(bytes, loops->width * vf_item_bytes(loops->numbers));
  return vf_align_up(vectors * number_bytes, 8);
}

static vf_recipe choose_recipe(const compiled_call *call) {
  const vf_dtype numbers = choose_numbers(call->kernel, call->device->table.has_float64);
  const bool ranged = needs_more_range(call->kernel, numbers);
  const int64_t number_bytes = vf_item_bytes(numbers) * (1 + ranged);
  const int64_t state_bytes = call->plan.op->device_code->handwritten
                                  ? count_state_bytes(call->kernel->loops[0], number_bytes)
                                  : vf_greater(number_bytes, 8);
  return (vf_recipe){.numbers = numbers, .ranged = ranged, .state_bytes = state_bytes};
}

/* The dtype in which an operand's number reaches the kernel. */
static vf_dtype number_dtype(const vf_plan *plan, const vf_operand *operand) {
  if (plan->compares_keys) return vf_number_dtype(operand->number);
  return operand->typed && !vf_is_float(operand->dtype) ? operand->dtype : plan->kernel->dtype;
}

static bool needs_float64(const compiled_call *call) {
  const vf_plan *plan = &call->plan;
  bool needs = call->recipe.numbers == VF_FLOAT64;
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_operand *operand = &plan->operands[i];
    needs |= operand->typed && operand->dtype == VF_FLOAT64;
    needs |= operand->tensor && operand->tensor->dtype == VF_FLOAT64;
  }
  for (int r = 0; r < plan->result_count; r++) needs |= plan->results[r].dtype == VF_FLOAT64;
  return needs;
}

/* Why the device cannot run the call, or NULL if it can. */
static const char *find_obstacle(const compiled_call *call) {
  if (call->recipe.ranged && call->plan.op->device_code->handwritten)
    return "the device has no wider float, which its header needs for extended_range";
  return !call->device->table.has_float64 && needs_float64(call) ? "the device has no float64"
                                                                 : NULL;
}

/* ---- Operands and arguments ---- */

/* An op converts a tensor's elements first to the operand's dtype, and then to the kernel's
 * numbers. A device's kernel skips the first step. Where that step could round, wrap or saturate,
 * the tensor is converted to the operand's dtype beforehand. */
static bool needs_conversion(const vf_operand *operand, vf_dtype numbers) {
  if (!operand->tensor || operand->number.kind != VF_SCALAR_NONE) return false;
  const vf_dtype from = operand->tensor->dtype, via = operand->via;
  if (!vf_is_float(via) && vf_is_float(from)) return true;
  const bool was_checked = operand->typed && !vf_is_float(via);
  return !was_checked && via != numbers && !vf_can_cast(from, via, VF_CAST_SAFE);
}

static vf_status add_operand(vf_job *job, compiled_call *call, int index) {
  vf_operand *operand = &call->plan.operands[index];
  if (needs_conversion(operand, call->recipe.numbers)) {
    VF_TRY(vf_placed_copy(&call->converted[index], operand->tensor, operand->via));
    operand->tensor = call->converted[index];
  }
  const bool has_number = operand->number.kind != VF_SCALAR_NONE;
  const vf_scalar number = has_number ? operand->number : vf_scalar_int(0);
  if (operand->tensor && !has_number)
    vf_add_tensor(job, operand->tensor);
  else
    vf_add_number(job, number_dtype(&call->plan, operand), &number.integer,
                  vf_number_dtype(number));
  return VF_OK;
}

/* The bits of `value`, as the widest float that the device has. */
static int64_t real_word(double value, bool has_float64) {
  const float narrow = (float)value;
  int64_t word = 0;
  if (has_float64)
    memcpy(&word, &value, sizeof value);
  else
    memcpy(&word, &narrow, sizeof narrow);
  return word;
}

static vf_work_value argument_of(const vf_param_info *param, vf_value value, bool has_float64) {
  const vf_type type = param->type;
  const bool is_number = type == VF_TYPE_INT || type == VF_TYPE_FLOAT || type == VF_TYPE_BOOL;
  if (type == VF_TYPE_SCALAR || (is_number && param->optional)) {
    const vf_scalar scalar = value.scalar;
    const bool is_real = scalar.kind == VF_SCALAR_FLOAT;
    return (vf_work_value){
        {scalar.kind, is_real ? real_word(scalar.real, has_float64) : scalar.integer}};
  }
  if (type == VF_TYPE_FLOAT) return (vf_work_value){{real_word(value.real, has_float64)}};
  if (type == VF_TYPE_BOOL) return (vf_work_value){{value.boolean}};
  return (vf_work_value){{type == VF_TYPE_INT || param->choices ? value.integer : 0}};
}

static vf_status add_result(vf_job *job, const vf_result *planned, vf_tensor *result) {
  if (!vf_is_absent(planned)) {
    vf_add_tensor(job, result);
    return VF_OK;
  }
  vf_add_unwanted(job);
  return vf_fill_(result, vf_scalar_int(0));
}

/* ---- The call ---- */

static void add_arguments(vf_work *work, const vf_plan *plan, bool has_float64) {
  const vf_value *values = plan->args.values;
  for (int i = 0; i < plan->op->info.param_count; i++)
    work->args[i] = argument_of(&plan->op->params[i].info, values[i], has_float64);
  work->args[VF_EPSILON].words[0] = real_word(values[VF_EPSILON].real, has_float64);
  work->args[VF_LOWEST].words[0] = values[VF_LOWEST].integer;
  work->args[VF_HIGHEST].words[0] = values[VF_HIGHEST].integer;
  work->compares_keys = plan->compares_keys;
  work->lengths[0] = plan->n;
  for (int axis = 0; plan->op->axes && axis < plan->op->axes->count; axis++)
    work->lengths[axis] = plan->lengths.items[axis];
}

static vf_status run_job(vf_job *job, compiled_call *call, vf_tensor *const *results) {
  const vf_plan *plan = &call->plan;
  const vf_loops *loops = call->kernel->loops[0];
  job->scans = plan->op->device_code->scans;
  job->in_order = job->scans && vf_is_float(loops->numbers) && !loops->regroups;
  job->operand_count = plan->operand_count;
  add_arguments(&job->work, plan, call->device->table.has_float64);
  for (int i = 0; i < plan->operand_count; i++) VF_TRY(add_operand(job, call, i));
  for (int r = 0; r < plan->result_count; r++)
    VF_TRY(add_result(job, &plan->results[r], results[r]));
  VF_TRY(vf_line_up_streams(job, plan));
  return vf_run_stages(job, plan);
}

static vf_status launch(compiled_call *call, vf_tensor *const *results) {
  vf_job *job = vf_new_job(call->device, &call->recipe, call->plan.op->device_code->buffer_count);
  if (!job) return VF_ERR_NOMEM;
  const vf_status status = run_job(job, call, results);
  vf_free(job);
  return status;
}

/* Reads back a position or a count that was computed as int64, and gives it its dtype if it fits.
 */
static vf_status narrow_positions(vf_tensor **result, const vf_plan *plan, int index) {
  const vf_dtype dtype = plan->results[index].dtype;
  vf_tensor *computed = *result, *read;
  VF_TRY(vf_count_trip(computed->storage->backend, "a check of its positions"));
  VF_TRY(vf_placed_read(&read, computed));
  const vf_status status = vf_check_positions(plan, index, read, dtype);
  vf_release(read);
  VF_TRY(status);
  VF_TRY(vf_placed_copy(result, computed, dtype));
  vf_release(computed);
  return VF_OK;
}

static vf_status run(compiled_call *call, const vf_plan *plan, vf_tensor **results) {
  vf_result *computed = call->plan.results;
  for (int r = 0; r < plan->result_count; r++)
    if (vf_may_not_hold(computed[r].dtype, &computed[r])) computed[r].dtype = VF_INT64;
  VF_TRY(vf_new_results(results, &call->plan, &call->device->backend));
  VF_TRY(vf_check_nest_limits(plan));
  VF_TRY(launch(call, results));
  for (int r = 0; r < plan->result_count; r++)
    if (computed[r].dtype != plan->results[r].dtype) VF_TRY(narrow_positions(&results[r], plan, r));
  return VF_OK;
}

static void begin_call(compiled_call *call, const vf_plan *plan) {
  vf_copy_plan(&call->plan, plan);
  call->device = vf_device_of(plan->operands[0].tensor);
  memset(call->converted, 0, sizeof call->converted);
}

/* A formula that does not compile is an error. A handwritten header that does not is only an
 * obstacle, since it may be valid C that no device takes. */
static vf_status try_header(const char **obstacle, const compiled_call *call) {
  const vf_program *program;
  vf_recipe general = call->recipe;
  general.lines = call->plan.op->device_code->stages[0].lines;
  VF_TRY(vf_find_program(&program, call->device, &general));
  *obstacle = *program->failure ? program->failure : NULL;
  return VF_OK;
}

vf_status vf_run_compiled(const char **obstacle, vf_tensor **results, const vf_plan *plan) {
  const vf_device_code *code = plan->op->device_code;
  const bool has_text = code && plan->kernel->loops[0]->width > 0;
  if ((*obstacle = has_text ? NULL : "the op has no text for devices")) return VF_OK;

  compiled_call call;
  begin_call(&call, plan);
  VF_TRY(choose_kernel(&call.kernel, plan));
  call.recipe = choose_recipe(&call);
  *obstacle = find_obstacle(&call);
  if (!*obstacle && code->handwritten) VF_TRY(try_header(obstacle, &call));
  if (*obstacle) return VF_OK;

  const vf_status status = run(&call, plan, results);
  vf_release_all(call.converted, plan->operand_count);
  return status;
}
