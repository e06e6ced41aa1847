#include "backends/compiled/op.h"

#include <string.h>
#include <viewfold/reductions.h>

#include "backends/compiled/job.h"
#include "backends/place.h"
#include "backends/placed.h"
#include "engine/execute.h"

typedef struct compiled_call {
  vf_plan plan; /* its operands are replaced by their converted copies, where they have one */
  vf_device *device;
  const vf_kernel *kernel;
  vf_recipe recipe;
  vf_tensor *converted[VF_MAX_PORTS]; /* see needs_conversion */
  vf_tensor *terms[VF_MAX_RESULTS];   /* of the gradients that are sums, in the input's shape */
} compiled_call;

/* ---- Choosing the program ---- */

/* An operand whose integers may be too large is downloaded, and checked as on the host. */
static VF_NOINLINE vf_status choose_kernel(const vf_kernel **kernel, const vf_plan *plan) {
  vf_plan on_host;
  vf_copy_plan(&on_host, plan);
  vf_tensor *copies[VF_MAX_PORTS] = {NULL};
  vf_status status = VF_OK;
  for (int i = 0; i < plan->operand_count && status == VF_OK; i++) {
    if (!vf_needs_integer_check(plan, i)) continue;
    status = vf_placed_read(&copies[i], plan->operands[i].tensor);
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

/* A state is a struct of vectors. This counts them in the host's largest state, and gives each the
 * room of one number, which is what a vector is on a device. */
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
  return (vf_recipe){.code = call->plan.op->device_code,
                     .numbers = numbers,
                     .ranged = ranged,
                     .state_bytes = count_state_bytes(call->kernel->loops[0],
                                                      vf_item_bytes(numbers) * (1 + ranged))};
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
  if (call->recipe.ranged && call->recipe.code->handwritten)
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

/* ---- Results ---- */

static vf_status add_result(vf_job *job, vf_array *array, compiled_call *call, int index,
                            vf_tensor *result) {
  const vf_plan *plan = &call->plan;
  if (plan->results[0].shape_of && vf_has_stream(vf_summed_results(plan), index)) {
    VF_TRY(vf_placed_empty(&call->terms[index], call->recipe.numbers, vf_items_of(&plan->input),
                           result));
    result = call->terms[index];
  }
  *array = vf_array_without_data(result);
  if (!vf_is_absent(&plan->results[index])) {
    vf_add_tensor(job, result);
    return VF_OK;
  }
  vf_add_unwanted(job);
  return vf_fill_(result, vf_scalar_int(0));
}

/* Sums a gradient's terms over the axes along which its operand was broadcast. */
static vf_status sum_terms(vf_tensor *result, const vf_tensor *terms, bool has_float64) {
  vf_axis axes[VF_MAX_RANK];
  int count = 0;
  for (int axis = 0, own = result->rank - terms->rank; axis < terms->rank; axis++, own++)
    if (own < 0 || result->sizes[own] != terms->sizes[axis]) axes[count++] = vf_axis_at(axis);
  vf_geometry g;
  vf_tensor *totals, *shaped = NULL;
  vf_geometry_of(&g, result);
  VF_TRY(vf_sum(&totals, terms, (vf_axes){axes, count}, false, has_float64 ? VF_FLOAT64 : VF_AUTO));
  vf_status status = vf_view_of(&shaped, totals, &g);
  if (status == VF_OK) status = vf_placed_write(result, shaped);
  vf_release(shaped);
  vf_release(totals);
  return status;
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
}

static VF_NOINLINE vf_status launch(compiled_call *call, const vf_program *program,
                                    vf_tensor *const *results) {
  const vf_plan *plan = &call->plan;
  vf_job job;
  vf_layout layout;
  vf_outputs outputs = {.summed = 0};
  VF_TRY(vf_begin_job(&job, call->device, program));
  const vf_loops *loops = call->kernel->loops[0];
  job.in_order = loops->scan_bytes > 0 && vf_is_float(loops->numbers) && !loops->regroups;
  add_arguments(&job.work, plan, call->device->table.has_float64);
  for (int i = 0; i < plan->operand_count; i++) VF_TRY(add_operand(&job, call, i));
  for (int r = 0; r < plan->result_count; r++)
    VF_TRY(add_result(&job, &outputs.arrays[r], call, r, results[r]));
  vf_extent room[VF_MAX_RANK];
  vf_lay_out(&layout, room, plan, &outputs, false);
  return vf_run_job(&job, &layout.lanes.outer, &layout.steps.outer);
}

/* Reads back a position or a count that was computed as int64, and gives it its dtype if it fits.
 */
static vf_status narrow_positions(vf_tensor **result, const vf_plan *plan, int index) {
  const vf_dtype dtype = plan->results[index].dtype;
  vf_tensor *computed = *result, *read;
  VF_TRY(vf_placed_read(&read, computed));
  const vf_status status = vf_check_positions(plan, index, read, dtype);
  vf_release(read);
  VF_TRY(status);
  VF_TRY(vf_placed_copy(result, computed, dtype));
  vf_release(computed);
  return VF_OK;
}

static vf_status run(compiled_call *call, const vf_plan *plan, const vf_program *program,
                     vf_tensor **results) {
  vf_result *computed = call->plan.results;
  for (int r = 0; r < plan->result_count; r++)
    if (vf_may_not_hold(computed[r].dtype, &computed[r])) computed[r].dtype = VF_INT64;
  VF_TRY(vf_new_results(results, &call->plan, &call->device->backend));
  VF_TRY(launch(call, program, results));
  for (int r = 0; r < plan->result_count; r++) {
    if (call->terms[r])
      VF_TRY(sum_terms(results[r], call->terms[r], call->device->table.has_float64));
    if (computed[r].dtype != plan->results[r].dtype) VF_TRY(narrow_positions(&results[r], plan, r));
  }
  return VF_OK;
}

static void begin_call(compiled_call *call, const vf_plan *plan) {
  vf_copy_plan(&call->plan, plan);
  call->device = vf_device_of(plan->operands[0].tensor);
  memset(call->converted, 0, sizeof call->converted);
  memset(call->terms, 0, sizeof call->terms);
}

static const char *find_missing_text(const vf_plan *plan) {
  if (plan->op->device_code && plan->kernel->loops[0]->width > 0) return NULL;
  return plan->op->axes ? "only the host runs a formula with named axes, subscripts or many tensors"
                        : "the op has no text for devices";
}

/* A formula that does not compile is an error. A handwritten header that does not is only an
 * obstacle, since it may be valid C that no device takes. */
vf_status vf_run_compiled(const char **obstacle, vf_tensor **results, const vf_plan *plan) {
  const vf_device_code *code = plan->op->device_code;
  if ((*obstacle = find_missing_text(plan))) return VF_OK;

  compiled_call call;
  begin_call(&call, plan);
  VF_TRY(choose_kernel(&call.kernel, plan));
  call.recipe = choose_recipe(&call);
  if ((*obstacle = find_obstacle(&call))) return VF_OK;

  const vf_program *program;
  VF_TRY(vf_find_program(&program, call.device, &call.recipe));
  *obstacle = code->handwritten && *program->failure ? program->failure : NULL;
  if (*obstacle) return VF_OK;

  const vf_status status = run(&call, plan, program, results);
  vf_release_all(call.converted, plan->operand_count);
  vf_release_all(call.terms, plan->result_count);
  return status;
}
