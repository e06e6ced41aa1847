/* The steps of a plan that decide which kernel serves the operands, and which dtypes come out. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "core/text.h"
#include "engine/plan.h"

/* Lower is better. The narrowest kernel wins, but an input of integers takes a kernel of floats
 * only if there is no other, and then the widest, since its result is float64. */
static int64_t cost(vf_dtype kernel, vf_dtype input) {
  if (vf_is_float(kernel) && !vf_is_float(input)) return 32 - vf_item_bytes(kernel);
  return vf_item_bytes(kernel);
}

static inline const vf_kernel *kernel_of_dtype(const vf_op *op, vf_dtype dtype) {
  for (const vf_kernel *kernel = op->kernels; kernel < op->kernels + op->kernel_count; kernel++)
    if (kernel->dtype == dtype) return kernel;
  return NULL;
}

/* The best of the op's kernels that hold both dtypes; NULL if there is none. */
static const vf_kernel *choose_kernel(const vf_op *op, vf_dtype dtype, vf_dtype other) {
  const vf_kernel *best = dtype == other ? kernel_of_dtype(op, dtype) : NULL;
  const vf_kernel *end = op->kernels + op->kernel_count;
  if (best) return best;
  for (const vf_kernel *kernel = op->kernels; kernel < end; kernel++) {
    if (!vf_can_cast(dtype, kernel->dtype, VF_CAST_SAFE)) continue;
    if (!vf_can_cast(other, kernel->dtype, VF_CAST_SAFE)) continue;
    if (!best || cost(kernel->dtype, dtype) < cost(best->dtype, dtype)) best = kernel;
  }
  return best;
}

/* In a vector kernel, an operand with a float dtype of its own arrives as the kernel's numbers. So
 * a kernel of integers will not do, and one that is as wide as that operand is best. */
static const vf_kernel *kernel_for(const vf_plan *plan) {
  const vf_op *op = plan->op;
  vf_dtype floats = VF_AUTO;
  for (int i = 0; vf_has_vectors(plan) && i < plan->operand_count; i++)
    if (plan->operands[i].typed && vf_is_float(plan->operands[i].dtype))
      floats = vf_promote_dtypes(floats, plan->operands[i].dtype);
  if (floats == VF_AUTO) return choose_kernel(op, plan->dtype, plan->dtype);
  const vf_kernel *best = choose_kernel(op, plan->dtype, floats);
  const vf_dtype least = vf_promote_dtypes(plan->dtype, VF_FLOAT32);
  return best ? best : choose_kernel(op, least, least);
}

static VF_COLD VF_NOINLINE vf_status refuse_dtype(const vf_plan *plan) {
  const vf_op *op = plan->op;
  vf_shown listed;
  vf_text text = vf_text_in(listed.text, sizeof listed.text);
  for (int i = 0; i < op->kernel_count; i++)
    vf_text_add(&text, "%s%s", i ? ", " : "", vf_dtype_name(op->kernels[i].dtype));
  if (choose_kernel(op, plan->dtype, plan->dtype))
    return vf_error(VF_ERR_DTYPE, "an operand is of floats, but the op's dtypes are %s",
                    listed.text);
  return vf_error(VF_ERR_DTYPE, "the input is %s, which none of the op's dtypes holds: %s",
                  vf_dtype_name(plan->dtype), listed.text);
}

/* A tensor with a dtype of its own takes any integers if that is an integer dtype. */
static VF_NOINLINE vf_status check_conversion(const vf_operand *operand) {
  const vf_dtype from = operand->tensor->dtype, to = operand->dtype;
  const bool integers = operand->typed && to != VF_BOOL && !vf_is_float(to);
  if (integers ? from != VF_BOOL && !vf_is_float(from) : vf_can_cast(from, to, VF_CAST_SAME_KIND))
    return VF_OK;
  if (operand->typed)
    return vf_error(VF_ERR_DTYPE, "%s is %s, but must be %s", operand->name, vf_dtype_name(from),
                    integers ? "of an integer dtype" : vf_dtype_name(to));
  return vf_error(VF_ERR_DTYPE, "%s is %s, which same_kind casting cannot turn into %s",
                  operand->name, vf_dtype_name(from), vf_dtype_name(to));
}

/* A tensor kernel's other operands follow self. */
static vf_dtype promote_operands(const vf_plan *plan) {
  const vf_operand *self = &plan->operands[0];
  vf_dtype dtype = self->typed ? VF_AUTO : self->tensor->dtype;
  for (int i = 1; i < plan->operand_count; i++) {
    const vf_operand *operand = &plan->operands[i];
    if (operand->tensor && !operand->typed && operand->role != VF_ANY_SHAPE)
      dtype = vf_promote_dtypes(dtype, operand->tensor->dtype);
  }
  return dtype == VF_AUTO ? self->dtype : dtype;
}

/* The number that an absent operand acts as keeps its value, so it promotes a kernel of integers
 * that cannot hold it. An infinity does not: among integers it is an end of their dtype. */
static VF_NOINLINE vf_dtype promote_with_absent(vf_dtype dtype, vf_scalar absent) {
  const double number = vf_scalar_as_double(absent);
  if (!isfinite(number)) return dtype;
  if (number != floor(number) || fabs(number) > 0x1p63) return VF_FLOAT64;
  const int64_t whole = absent.kind == VF_SCALAR_INT ? absent.integer
                        : number < 0x1p63            ? (int64_t)number
                                                     : INT64_MAX;
  for (vf_dtype wider = VF_INT8;; dtype = vf_promote_dtypes(dtype, wider++)) {
    if (vf_is_float(dtype)) return dtype;
    if (whole < 0 ? whole >= vf_lowest_of(dtype) : (uint64_t)whole <= vf_highest_of(dtype))
      return dtype;
  }
}

static bool acts_as_number(const vf_operand *operand) {
  return !operand->tensor && operand->number.kind != VF_SCALAR_NONE;
}

static vf_dtype choose_dtype(const vf_plan *plan) {
  vf_dtype dtype = promote_operands(plan);
  for (int i = 1; i < plan->operand_count && !vf_is_float(dtype); i++) {
    const vf_operand *operand = &plan->operands[i];
    if (!acts_as_number(operand) || operand->typed) continue;
    const vf_kernel *kernel = choose_kernel(plan->op, dtype, dtype);
    if (!kernel || vf_is_float(kernel->dtype)) continue;
    const vf_dtype holding = promote_with_absent(kernel->dtype, operand->number);
    if (holding != kernel->dtype) dtype = holding;
  }
  return dtype;
}

/* A dtype that the caller or the description asks for is a step on an operand's way to the kernel.
 * Floats that it was only promoted to are not, since they may be narrower than both. */
static vf_status convert_operands(vf_plan *plan, bool requested) {
  for (int i = 0; i < plan->operand_count; i++) {
    vf_operand *operand = &plan->operands[i];
    if (!operand->typed) operand->via = operand->dtype = plan->dtype;
    if (!operand->tensor || operand->tensor->dtype == operand->dtype) continue;
    if (operand->typed || !requested) VF_TRY(check_conversion(operand));
    if (!operand->typed && !requested && vf_is_float(plan->dtype))
      operand->via = operand->tensor->dtype;
  }
  return VF_OK;
}

/* The integers of an absent operand must stay exact, as those of a tensor do. */
static vf_status keep_absent_exact(vf_plan *plan) {
  for (int i = 1; i < plan->operand_count && vf_has_vectors(plan); i++) {
    const vf_operand *operand = &plan->operands[i];
    if (!acts_as_number(operand) || !operand->typed || vf_is_float(operand->dtype)) continue;
    const vf_scalar number = operand->number;
    VF_TRY(vf_plan_exact(plan, operand->name,
                         number.kind == VF_SCALAR_FLOAT ? (int64_t)number.real : number.integer));
  }
  return VF_OK;
}

/* `integers` is the result's dtype, or int64 if that is a float. */
static inline void add_facts(vf_plan *plan, vf_dtype kernel, vf_dtype integers) {
  vf_value *facts = plan->args.values;
  facts[VF_EPSILON].real = kernel == VF_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
  facts[VF_LOWEST].integer = integers == VF_INT64 ? INT64_MIN : vf_lowest_of(integers);
  facts[VF_HIGHEST].integer = integers == VF_INT64 ? INT64_MAX : (int64_t)vf_highest_of(integers);
}

static VF_NOINLINE vf_status plan_any_dtypes(vf_plan *plan, vf_dtype requested, unsigned rules) {
  plan->dtype = requested != VF_AUTO ? requested : choose_dtype(plan);
  VF_TRY(convert_operands(plan, requested != VF_AUTO));
  const vf_dtype dtype = plan->dtype, own = plan->operands[0].tensor->dtype;
  if (rules & VF_REFUSE_BOOL && dtype == VF_BOOL)
    return vf_error(VF_ERR_DTYPE, "the input is bool, but must be numbers: cast it first");
  if (plan->inplace && requested != VF_AUTO && dtype != own)
    return vf_error(VF_ERR_DTYPE, "dtype is %s, but in place it must be self's, %s",
                    vf_dtype_name(dtype), vf_dtype_name(own));
  plan->compares_keys = rules & VF_ONLY_COMPARES && vf_promotes_integers_to_floats(plan);
  plan->kernel =
      plan->compares_keys ? choose_kernel(plan->op, VF_UINT64, VF_UINT64) : kernel_for(plan);
  if (!plan->kernel) return refuse_dtype(plan);

  const bool floated = vf_is_float(plan->kernel->dtype) && !vf_is_float(dtype);
  if (floated && requested != VF_AUTO)
    return vf_error(VF_ERR_DTYPE, "dtype is %s, but must be a floating-point dtype",
                    vf_dtype_name(dtype));
  const bool as_it_is = requested != VF_AUTO || plan->inplace;
  plan->result_dtype = floated ? VF_FLOAT64 : as_it_is ? dtype : vf_widened(plan, dtype);
  add_facts(plan, plan->kernel->dtype,
            vf_is_float(plan->result_dtype) ? VF_INT64 : plan->result_dtype);
  return keep_absent_exact(plan);
}

/* The usual call has only tensors of one float dtype, for which the op has a kernel. Then nothing
 * is promoted, converted or refused, and this gives that kernel; otherwise NULL. */
static const vf_kernel *find_own_kernel(const vf_plan *plan, vf_dtype dtype) {
  if (dtype != VF_FLOAT32 && dtype != VF_FLOAT64) return NULL;
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_operand *operand = &plan->operands[i];
    if (operand->typed || (operand->tensor && operand->tensor->dtype != dtype)) return NULL;
  }
  return kernel_of_dtype(plan->op, dtype);
}

vf_status vf_plan_dtypes(vf_plan *plan, vf_dtype requested, unsigned rules) {
  const vf_dtype dtype = plan->operands[0].tensor->dtype;
  plan->rules = rules;
  plan->kernel = VF_WITH_SMALL_CALLS && requested == VF_AUTO ? find_own_kernel(plan, dtype) : NULL;
  if (!plan->kernel) return plan_any_dtypes(plan, requested, rules);
  for (int i = 0; i < plan->operand_count; i++)
    plan->operands[i].via = plan->operands[i].dtype = dtype;
  plan->dtype = plan->result_dtype = dtype;
  add_facts(plan, dtype, VF_INT64);
  return VF_OK;
}

vf_status vf_plan_exact(vf_plan *plan, const char *name, int64_t value) {
  if (vf_magnitude(value) > plan->largest) plan->largest = vf_magnitude(value);
  while (vf_magnitude(value) > plan->kernel->integer_limit &&
         plan->kernel->integer_limit < INT64_MAX) {
    if (!plan->kernel->wider)
      return vf_error(VF_ERR_UNSUPPORTED,
                      "%s is %" PRId64 ", which needs a kernel with a 64-bit dtype", name, value);
    plan->kernel = plan->kernel->wider;
  }
  return VF_OK;
}
