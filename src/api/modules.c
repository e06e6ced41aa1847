/* The stock modules, and finding an op by name. */
#include <string.h>
#include <viewfold/engine.h>
#include <viewfold/viewfold.h>

#include "core/error.h"

static const vf_module *const modules[] = {
    &vf_reductions_module, &vf_scans_module, &vf_ordering_module, &vf_indexing_module,
    &vf_pointwise_module,  &vf_views_module, &vf_gradients_module};

const vf_module *vf_stock_module(int index) {
  return index >= 0 && index < VF_COUNT(modules) ? modules[index] : NULL;
}

static const vf_op *find_in(const vf_module *module, const char *name) {
  for (int i = 0; i < module->op_count; i++)
    if (strcmp(vf_op_describe(module->ops[i])->name, name) == 0) return module->ops[i];
  return NULL;
}

vf_status vf_find_op(const vf_op **result, const vf_module *module, const char *name) {
  VF_REQUIRE(result);
  VF_REQUIRE(name);
  const vf_op *found = module ? find_in(module, name) : NULL;
  for (int i = 0; !module && !found && i < VF_COUNT(modules); i++)
    found = find_in(modules[i], name);
  if (!found)
    return vf_error(VF_ERR_ARGUMENT, "vf_find_op: there is no op \"%.64s\" in %s", name,
                    module ? module->name : "the stock modules");
  *result = found;
  return VF_OK;
}

static bool is_stock(const vf_module *module) {
  for (int i = 0; i < VF_COUNT(modules); i++)
    if (modules[i] == module) return true;
  return !module;
}

static const vf_op *find_gradient_in(const vf_module *module, const char *name) {
  for (int i = 0; i < module->op_count; i++) {
    const vf_op *op = module->ops[i];
    if (op->gradient_of && strcmp(op->gradient_of, name) == 0) return op;
  }
  return NULL;
}

vf_status vf_find_backward(const vf_op **result, const vf_module *module, const char *name) {
  const vf_op *forward, *found = NULL;
  VF_REQUIRE(result);
  VF_TRY(vf_find_op(&forward, module, name));
  if (forward->backward) return vf_find_op(result, module, forward->backward);
  /* A stock op's backward is in another stock module. */
  for (int i = 0; is_stock(module) && !found && i < VF_COUNT(modules); i++)
    found = find_gradient_in(modules[i], name);
  if (!found) return vf_error(VF_ERR_UNSUPPORTED, "%s has no backward op", name);
  *result = found;
  return VF_OK;
}
