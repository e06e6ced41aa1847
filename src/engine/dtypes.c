#include "engine/dtypes.h"

#include <inttypes.h>

#include "core/error.h"
#include "core/text.h"

/* Lower is better: the narrowest, except that integers would rather stay integers, and otherwise
 * take the widest float, since their result is float64. */
static int64_t cost(vf_dtype kernel, vf_dtype input) {
  if (vf_is_float(kernel) && !vf_is_float(input)) return 32 - vf_item_bytes(kernel);
  return vf_item_bytes(kernel);
}

const vf_kernel *vf_choose_kernel(const vf_op *op, vf_dtype dtype, int64_t least_bytes) {
  const vf_kernel *best = NULL, *end = op->kernels + op->kernel_count;
  for (const vf_kernel *kernel = op->kernels; kernel < end; kernel++)
    if (kernel->dtype == dtype && vf_item_bytes(dtype) >= least_bytes) return kernel;
  for (const vf_kernel *kernel = op->kernels; kernel < end; kernel++) {
    if (vf_item_bytes(kernel->dtype) < least_bytes) continue;
    if (!vf_can_cast(dtype, kernel->dtype, VF_CAST_SAFE)) continue;
    if (!best || cost(kernel->dtype, dtype) < cost(best->dtype, dtype)) best = kernel;
  }
  return best;
}

static VF_COLD VF_NOINLINE vf_status refuse_dtype(const vf_plan *plan) {
  const vf_op *op = plan->op;
  if (vf_choose_kernel(op, plan->dtype, 1))
    return vf_error(VF_ERR_UNSUPPORTED,
                    "a lane of %" PRId64 " elements needs a kernel with a 64-bit dtype", plan->n);
  vf_shown listed;
  vf_text text = vf_text_in(listed.text, sizeof listed.text);
  for (int i = 0; i < op->kernel_count; i++)
    vf_text_add(&text, "%s%s", i ? ", " : "", vf_dtype_name(op->kernels[i].dtype));
  return vf_error(VF_ERR_DTYPE, "the input is %s, which none of the op's dtypes holds: %s",
                  vf_dtype_name(plan->dtype), listed.text);
}

/* A tensor with a dtype of its own takes any integers if that is an integer dtype. */
static VF_NOINLINE vf_status check_conversion(const char *name, vf_dtype from, vf_dtype to) {
  const bool integers = to != VF_BOOL && !vf_is_float(to);
  if (from == to ||
      (integers ? from != VF_BOOL && !vf_is_float(from) : vf_can_cast(from, to, VF_CAST_SAME_KIND)))
    return VF_OK;
  return vf_error(VF_ERR_DTYPE, "%s is %s, but must be %s", name, vf_dtype_name(from),
                  integers ? "of an integer dtype" : vf_dtype_name(to));
}

static vf_status check_tensor_arguments(const vf_plan *plan) {
  const vf_op *op = plan->op;
  if (op->info.self_dtype != VF_AUTO)
    VF_TRY(check_conversion(op->info.self_name, plan->operands[0]->dtype, op->info.self_dtype));
  for (int i = 0; i < op->info.param_count; i++) {
    const vf_param_info *param = &op->params[i].info;
    if (param->type != VF_TYPE_TENSOR || !plan->args.values[i].tensor) continue;
    const vf_dtype dtype = plan->args.values[i].tensor->dtype;
    if (param->dtype != VF_AUTO)
      VF_TRY(check_conversion(param->name, dtype, param->dtype));
    else if (plan->args.dtype == VF_AUTO && !vf_can_cast(dtype, plan->dtype, VF_CAST_SAME_KIND))
      return vf_error(VF_ERR_DTYPE, "%s is %s, which same_kind casting cannot turn into %s",
                      param->name, vf_dtype_name(dtype), vf_dtype_name(plan->dtype));
  }
  return VF_OK;
}

/* On entry, an operand's dtype is VF_AUTO unless its description fixes one. */
static void promote_operands(vf_plan *plan) {
  plan->dtype = plan->args.dtype;
  for (int i = 0; i < plan->operand_count && plan->args.dtype == VF_AUTO; i++)
    if (plan->operand_dtypes[i] == VF_AUTO)
      plan->dtype = vf_promote_dtypes(plan->dtype, plan->operands[i]->dtype);
  if (plan->dtype == VF_AUTO) plan->dtype = plan->operand_dtypes[0];
  for (int i = 0; i < plan->operand_count; i++)
    if (plan->operand_dtypes[i] == VF_AUTO) plan->operand_dtypes[i] = plan->dtype;
}

vf_status vf_plan_dtypes(vf_plan *plan, bool inplace) {
  const vf_op *op = plan->op;
  const bool requested = plan->args.dtype != VF_AUTO;
  promote_operands(plan);
  VF_TRY(check_tensor_arguments(plan));
  if (op->refuse_bool && plan->dtype == VF_BOOL)
    return vf_error(VF_ERR_DTYPE, "the input is bool, but must be numbers: cast it first");
  if (inplace && requested && plan->dtype != plan->operands[0]->dtype)
    return vf_error(VF_ERR_DTYPE, "dtype is %s, but in place it must be self's, %s",
                    vf_dtype_name(plan->dtype), vf_dtype_name(plan->operands[0]->dtype));

  /* A fold counts and indexes in integers as wide as its elements. */
  const bool long_fold = op->info.kind == VF_OP_FOLD && plan->n > INT32_MAX;
  plan->kernel = vf_choose_kernel(op, plan->dtype, long_fold ? 8 : 1);
  if (!plan->kernel) return refuse_dtype(plan);

  const bool floated = vf_is_float(plan->kernel->dtype) && !vf_is_float(plan->dtype);
  if (floated && requested)
    return vf_error(VF_ERR_DTYPE, "dtype is %s, but must be a floating-point dtype",
                    vf_dtype_name(plan->dtype));
  vf_dtype own = plan->dtype;
  if (floated)
    own = VF_FLOAT64;
  else if (!requested && !inplace)
    own = vf_own_result_dtype(op, plan->dtype);
  for (int i = 0; i < op->info.result_count; i++)
    plan->result_dtypes[i] = op->result_dtypes[i] != VF_AUTO ? op->result_dtypes[i] : own;
  return VF_OK;
}
