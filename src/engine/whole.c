/* The engine for tensor kernels: it converts whole tensors to the kernel's dtypes and back. */
#include "core/call.h"
#include "core/error.h"
#include "core/tensor/scalar.h"
#include "core/text.h"
#include "engine/dtypes.h"
#include "engine/execute.h"

/* Tensors made for one call. Each input or result makes four at most. */
typedef struct made {
  int count;
  vf_tensor *tensors[4 * (1 + VF_MAX_PARAMS + VF_MAX_RESULTS)];
} made;

static vf_status convert(made *m, const vf_tensor **tensor, vf_dtype dtype) {
  if ((*tensor)->dtype == dtype) return VF_OK;
  VF_TRY(vf_host_copy(&m->tensors[m->count], *tensor, dtype));
  *tensor = m->tensors[m->count++];
  return VF_OK;
}

/* The planes are the converted integers and the original ones, and the context is their name. */
static vf_status check_unwrapped(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                                 int64_t columns) {
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      vf_scalar values[2];
      for (int s = 0; s < 2; s++) {
        const int64_t offset = row * planes[s].row_stride + column * planes[s].column_stride;
        values[s] = vf_load_scalar(planes[s].data + offset * vf_item_bytes(planes[s].dtype),
                                   planes[s].dtype);
      }
      if (values[0].kind != values[1].kind || values[0].large != values[1].large)
        return vf_fail(call, VF_ERR_DTYPE, "%s holds %s, which does not fit %s",
                       (const char *)context, vf_show_scalar(values[1]).text,
                       vf_dtype_name(planes[0].dtype));
    }
  }
  return VF_OK;
}

/* An input with a dtype of its own takes any integers. One that wrapped would pass for another,
 * as an index of 2^64 - 1 would for -1. */
static vf_status convert_input(made *m, const vf_plan *plan, const vf_tensor **tensor,
                               const char *name, vf_dtype own) {
  const vf_tensor *given = *tensor;
  if (own == VF_AUTO) {
    VF_TRY(convert(m, tensor, plan->dtype));
    return convert(m, tensor, plan->kernel->dtype);
  }
  VF_TRY(convert(m, tensor, own));
  if (vf_is_float(own) || vf_can_cast(given->dtype, own, VF_CAST_SAFE)) return VF_OK;
  return vf_visit_tiles(&(vf_call){.name = plan->op->info.name},
                        (const vf_tensor *[]){*tensor, given}, 2, check_unwrapped, (void *)name);
}

static vf_status flatten(made *m, const vf_tensor **tensor) {
  if (!vf_is_contiguous(*tensor)) {
    VF_TRY(vf_host_copy(&m->tensors[m->count], *tensor, (*tensor)->dtype));
    *tensor = m->tensors[m->count++];
  }
  const vf_geometry line = {1, (*tensor)->offset, {(*tensor)->numel}, {1}, {VF_NEW_AXIS}};
  VF_TRY(vf_view_of(&m->tensors[m->count], *tensor, &line));
  *tensor = m->tensors[m->count++];
  return VF_OK;
}

static vf_status prepare_inputs(made *m, const vf_plan *plan, const vf_tensor **self,
                                vf_value *args) {
  const vf_op *op = plan->op;
  *self = plan->operands[0];
  VF_TRY(convert_input(m, plan, self, op->info.self_name, op->info.self_dtype));
  if (plan->args.flatten) VF_TRY(flatten(m, self));
  for (int i = 0; i < op->info.param_count; i++) {
    const vf_param_info *param = &op->params[i].info;
    args[i] = plan->args.values[i];
    if (param->type != VF_TYPE_TENSOR || !args[i].tensor) continue;
    VF_TRY(convert_input(m, plan, &args[i].tensor, param->name, param->dtype));
  }
  return VF_OK;
}

static vf_status run(made *m, const vf_plan *plan, vf_tensor *const *results) {
  const vf_op *op = plan->op;
  const int count = op->info.result_count;
  const vf_tensor *self, *written[VF_MAX_RESULTS], *targets[VF_MAX_RESULTS];
  vf_value args[VF_MAX_PARAMS];
  VF_TRY(prepare_inputs(m, plan, &self, args));
  for (int i = 0; i < count; i++) {
    const vf_dtype dtype = vf_kernel_result_dtype(plan, i);
    written[i] = results[i];
    if (results[i]->dtype != dtype || plan->result_dtypes[i] != dtype) {
      VF_TRY(vf_new_root(&m->tensors[m->count], dtype, vf_result_sizes(plan), NULL));
      written[i] = m->tensors[m->count++];
    }
    targets[i] = written[i];
    /* To the kernel the input is 1-D, and so is a result that keeps its dimension. */
    if (plan->args.flatten && plan->args.keepdim) VF_TRY(flatten(m, &targets[i]));
  }

  vf_call call = {.name = op->info.name};
  const unsigned serial = vf_message_serial();
  const vf_status status = op->tensor(&call, (vf_tensor *const *)targets, self, args);
  vf_call_end(&call);
  VF_TRY(vf_explain(status, serial));

  for (int i = 0; i < count; i++) {
    if (written[i] == results[i]) continue;
    if (results[i]->dtype != plan->result_dtypes[i])
      VF_TRY(convert(m, &written[i], plan->result_dtypes[i]));
    vf_copy_array(vf_array_of(results[i]), vf_array_of(written[i]));
  }
  return VF_OK;
}

vf_status vf_run_whole(const vf_plan *plan, vf_tensor *const *results) {
  made m;
  m.count = 0;
  const vf_status status = run(&m, plan, results);
  vf_release_all(m.tensors, m.count);
  return status;
}
