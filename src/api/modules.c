/* The stock modules, and finding an op by name. */
#include <string.h>
#include <viewfold/engine.h>
#include <viewfold/viewfold.h>

#include "core/error.h"
#include "engine/library/backward.h"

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

static const vf_op *find_gradient_in(const vf_module *module, const char *name, bool all_results) {
  for (int i = 0; i < module->op_count; i++) {
    const vf_op *op = module->ops[i];
    if (op->gradient_of && strcmp(op->gradient_of, name) == 0 &&
        (vf_count_seeds(op) > 1) == all_results)
      return op;
  }
  return NULL;
}

/* A stock op's backward is in another stock module. */
static const vf_op *find_gradient(const vf_module *module, const char *name, bool all_results) {
  if (!is_stock(module)) return find_gradient_in(module, name, all_results);
  const vf_op *found = NULL;
  for (int i = 0; !found && i < VF_COUNT(modules); i++)
    found = find_gradient_in(modules[i], name, all_results);
  return found;
}

/* The backward op of a stock op is not in that op's module, but may be asked for through it. */
static vf_status find_forward(const vf_op **result, const vf_module *module, const char *name) {
  const bool is_stock_backward = name && is_stock(module) && find_in(&vf_gradients_module, name);
  return vf_find_op(result, is_stock_backward ? &vf_gradients_module : module, name);
}

/* The backward op that takes one gradient, or NULL. */
static const vf_op *find_plain_gradient(const vf_module *module, const vf_op *forward) {
  const vf_op *found;
  if (!forward->backward)
    return is_stock(module) ? find_gradient(module, forward->info.name, false) : NULL;
  if (vf_find_op(&found, is_stock(module) ? NULL : module, forward->backward) != VF_OK) return NULL;
  return vf_count_seeds(found) > 1 ? NULL : found;
}

vf_status vf_find_backward(const vf_op **result, const vf_module *module, const char *name) {
  const vf_op *forward;
  VF_REQUIRE(result);
  VF_TRY(find_forward(&forward, module, name));
  const vf_op *found = find_plain_gradient(module, forward);
  if (!found && find_gradient(module, name, true))
    return vf_error(VF_ERR_UNSUPPORTED,
                    "%s has no backward op for one result: use vf_find_backward_all", name);
  if (!found) return vf_error(VF_ERR_UNSUPPORTED, "%s has no backward op", name);
  *result = found;
  return VF_OK;
}

vf_status vf_find_backward_all(const vf_op **result, unsigned *taken, const vf_module *module,
                               const char *name) {
  const vf_op *forward;
  VF_REQUIRE(result);
  VF_REQUIRE(taken);
  VF_TRY(find_forward(&forward, module, name));
  const vf_op *found = find_gradient(module, name, true);
  if (!found) VF_TRY(vf_find_backward(&found, module, name));
  *result = found;
  *taken = 0;
  for (int p = 0; p < found->info.param_count; p++) *taken |= found->params[p].seeds;
  return VF_OK;
}
