#include <viewfold/kernel.h>
#include <viewfold/viewfold.h>

/* The op "sum" of the module that was loaded last. */
static const vf_op *latest_sum(void) {
  const vf_op *op = NULL;
  for (int i = 0; vf_loaded_module(i); i++) (void)vf_find_op(&op, vf_loaded_module(i), "sum");
  return op;
}

/* Sums enough ones to give each of three threads a share. */
VF_API vf_status sum_on(const char *backend_name);
vf_status sum_on(const char *backend_name) {
  const vf_op *op = latest_sum();
  vf_value args[VF_MAX_PARAMS];
  for (int i = 0; vf_op_param(op, i); i++) args[i] = vf_op_param(op, i)->default_value;
  vf_backend *backend;
  vf_tensor *ones = NULL, *sum = NULL;
  float total = 0;
  VF_TRY(vf_set_threads(3));
  VF_TRY(vf_find_backend(&backend, backend_name));
  vf_status status = vf_empty_on(&ones, backend, VF_FLOAT32, VF_INTS(1024, 1024));
  if (status == VF_OK) status = vf_fill_(ones, VF_SCALAR(1));
  if (status == VF_OK) status = vf_op_call(op, &sum, ones, args);
  if (status == VF_OK) status = vf_to_array(sum, &total, sizeof total);
  vf_release(sum);
  vf_release(ones);
  return status != VF_OK || total == 1024 * 1024 ? status : VF_ERR_ARGUMENT;
}
