#include "backends/placed.h"

#include "backends/builtin.h"
#include "backends/device/device.h"
#include "backends/place.h"
#include "core/error.h"
#include "core/tensor/overlap.h"
#include "engine/execute.h"
#include "views/view.h"

vf_backend vf_host_backend = {NULL, "host", NULL};

vf_backend *vf_backend_of(const vf_tensor *tensor) {
  if (!tensor) return NULL;
  return tensor->storage->backend ? tensor->storage->backend : &vf_host_backend;
}

const char *vf_backend_name(const vf_backend *backend) { return backend ? backend->name : NULL; }

vf_status vf_check_same_backend(const vf_tensor *self, const vf_tensor *other, const char *what) {
  if (other->storage->backend == self->storage->backend) return VF_OK;
  return vf_error(VF_ERR_BACKEND,
                  "%s is on %s, but self is on %s: move one of them with vf_to_backend", what,
                  vf_backend_of(other)->name, vf_backend_of(self)->name);
}

static inline vf_status empty_on(vf_tensor **result, vf_backend *backend, vf_dtype dtype,
                                 vf_ints sizes) {
  if (backend && backend->place) return backend->place->empty(result, backend, dtype, sizes);
  return vf_new_root(result, dtype, sizes, NULL);
}

vf_status vf_placed_empty(vf_tensor **result, vf_dtype dtype, vf_ints sizes,
                          const vf_tensor *beside) {
  return empty_on(result, beside->storage->backend, dtype, sizes);
}

vf_status vf_empty_on(vf_tensor **result, vf_backend *backend, vf_dtype dtype, vf_ints sizes) {
  VF_REQUIRE(result);
  VF_REQUIRE(backend);
  return vf_blame(__func__, empty_on(result, backend, dtype, sizes));
}

vf_status vf_new_results(vf_tensor **results, const vf_plan *plan, vf_backend *backend) {
  for (int i = 0; i < plan->op->info.result_count; i++)
    VF_TRY(
        empty_on(&results[i], backend, plan->results[i].dtype, vf_result_sizes(&plan->results[i])));
  return VF_OK;
}

vf_status vf_check_one_backend(const vf_request *request) {
  const vf_op *op = request->op;
  for (int i = 0; i < op->info.param_count; i++) {
    const vf_param_info *param = &op->params[i].info;
    if (param->type == VF_TYPE_TENSOR && request->args[i].tensor)
      VF_TRY(vf_check_same_backend(request->self, request->args[i].tensor, param->name));
  }
  for (int i = 0; request->out && i < op->info.result_count; i++)
    if (request->out[i]) VF_TRY(vf_check_same_backend(request->self, request->out[i], "out"));
  return VF_OK;
}

/* A flattened op that works in place has a 1-D result, which is read in the shape of `out`. */
static vf_status write_result(vf_tensor *out, const vf_tensor *result) {
  if (result->rank == out->rank) return vf_placed_write(out, result);
  vf_geometry g;
  vf_tensor *shaped;
  vf_geometry_of(&g, out);
  vf_row_major_strides(g.strides, vf_all_sizes(out));
  g.offset = 0;
  VF_TRY(vf_view_of(&shaped, result, &g));
  const vf_status status = vf_placed_write(out, shaped);
  vf_release(shaped);
  return status;
}

/* Replaces a result that a fallback made on the host with a copy on `backend`. */
static vf_status bring_to(vf_tensor **result, vf_backend *backend) {
  vf_tensor *made = *result;
  if (made->storage->backend == backend) return VF_OK;
  VF_TRY(vf_placed_move(result, made, backend));
  vf_release(made);
  return VF_OK;
}

/* A position or a count that `out` might not hold is read back and checked. */
static vf_status check_fits(const vf_plan *plan, int index, const vf_tensor *made,
                            const vf_tensor *out) {
  if (made->dtype == out->dtype || !vf_may_not_hold(out->dtype, &plan->results[index]) ||
      made->storage->backend == &vf_meta_backend)
    return VF_OK;
  vf_tensor *read;
  VF_TRY(vf_count_trip(made->storage->backend, "the check that out holds each position"));
  VF_TRY(vf_placed_copy_to_host(&read, made, VF_INT64));
  const vf_status status = vf_check_positions(plan, index, read, out->dtype);
  vf_release(read);
  return status;
}

/* `out` is written only after all results are computed, so it may overlap the inputs in any way. */
static VF_NOINLINE vf_status run_off_host(vf_tensor **made, const vf_plan *plan,
                                          vf_tensor *const *out) {
  vf_backend *backend = plan->operands[0].tensor->storage->backend;
  VF_TRY(backend->place->op(made, plan));
  for (int i = 0; out && i < plan->result_count; i++) VF_TRY(check_fits(plan, i, made[i], out[i]));
  for (int i = 0; i < plan->op->info.result_count; i++)
    VF_TRY(out ? write_result(out[i], made[i]) : bring_to(&made[i], backend));
  return VF_OK;
}

static inline vf_status run_on_host(vf_tensor **made, const vf_plan *plan) {
  VF_TRY(vf_new_results(made, plan, NULL));
  return vf_execute_fresh(plan, made);
}

vf_status vf_run_planned(vf_tensor **results, const vf_plan *plan, vf_tensor *const *out) {
  const bool on_host = !plan->operands[0].tensor->storage->backend;
  if (on_host && out) return vf_execute(plan, out);
  const int count = plan->op->info.result_count;
  vf_tensor *made[VF_MAX_RESULTS] = {NULL};
  const vf_status status = on_host ? run_on_host(made, plan) : run_off_host(made, plan, out);
  if (status != VF_OK || out)
    vf_release_all(made, count);
  else
    for (int i = 0; i < count; i++) results[i] = made[i];
  return status;
}

static bool has_own_kernel(const vf_backend *backend, const vf_op *op) {
  const vf_device *device = vf_as_device(backend);
  return backend && (vf_natives_of(backend, op)->forward || (device && device->table.run));
}

/* Each unwanted gradient goes to a spare tensor, which is 0-d if the kernel skips it. A back end's
 * own kernel is promised every result whole. */
static VF_NOINLINE vf_status run_wanted(vf_tensor **results, vf_plan *plan,
                                        const vf_request *request) {
  vf_backend *backend = request->self->storage->backend;
  if (!has_own_kernel(backend, plan->op)) vf_skip_unwanted(plan, request);
  if (!request->out) return vf_run_planned(results, plan, NULL);
  vf_tensor *out[VF_MAX_RESULTS], *spares[VF_MAX_RESULTS] = {NULL};
  vf_status status = VF_OK;
  memcpy(out, request->out, (size_t)plan->result_count * sizeof(vf_tensor *));
  for (int r = 0; r < plan->result_count && status == VF_OK; r++) {
    const vf_result *result = &plan->results[r];
    if (vf_is_wanted(request, r)) continue;
    status = empty_on(&spares[r], backend, result->dtype, vf_result_sizes(result));
    out[r] = spares[r];
  }
  if (status == VF_OK) status = vf_run_planned(NULL, plan, out);
  vf_release_all(spares, plan->result_count);
  return status;
}

vf_status vf_placed_op(vf_tensor **results, vf_plan *plan, const vf_request *request) {
  VF_TRY(vf_check_one_backend(request));
  VF_TRY(vf_plan_request(plan, request));
  if (request->unwanted) return run_wanted(results, plan, request);
  return vf_run_planned(results, plan, request->out);
}

/* A formula may reorder axes before it joins them, so a copy of self might not do. This copies the
 * view without its joins instead, which then are those of a row-major tensor. */
static vf_status copy_and_join(vf_tensor **result, vf_geometry *g, const vf_op *op,
                               const vf_tensor *self, const vf_value *args) {
  vf_tensor *apart, *copy = NULL;
  VF_TRY(vf_make_view_apart(&apart, g, op, self, args));
  vf_status status = vf_placed_copy(&copy, apart, self->dtype);
  vf_release(apart);
  if (status != VF_OK) return status;
  copy->storage->cuts_recording = self->records;
  g->offset = 0;
  vf_row_major_strides(g->strides, vf_all_sizes(copy));
  status = vf_join_entries(g, op->axes);
  if (status == VF_OK) status = vf_view_of(result, copy, g);
  vf_release(copy);
  return status;
}

vf_status vf_placed_view(vf_tensor **result, vf_geometry *g, const vf_op *op, const vf_tensor *self,
                         const vf_value *args, int64_t piece, bool may_copy) {
  const vf_backend *backend = self->storage->backend;
  vf_status status =
      (backend ? backend->place->view : vf_make_view)(result, g, op, self, args, piece);
  if (status != VF_ERR_SHAPE || !may_copy || !op->view.may_copy) return status;
  if (op->axes) return copy_and_join(result, g, op, self, args);
  if (vf_is_contiguous(self)) return status;
  vf_tensor *copy;
  VF_TRY(vf_placed_copy(&copy, self, self->dtype));
  copy->storage->cuts_recording = self->records;
  status = vf_make_view(result, g, op, copy, args, piece);
  vf_release(copy);
  return status;
}

vf_status vf_placed_copy(vf_tensor **result, const vf_tensor *source, vf_dtype dtype) {
  vf_backend *backend = source->storage->backend;
  if (backend) return backend->place->copy(result, backend, source, dtype);
  return vf_host_copy(result, source, dtype);
}

vf_status vf_placed_copy_to_host(vf_tensor **result, const vf_tensor *source, vf_dtype dtype) {
  vf_tensor *shared;
  VF_TRY(vf_placed_read(&shared, source));
  const vf_status status = vf_host_copy(result, shared, dtype);
  vf_release(shared);
  return status;
}

vf_status vf_placed_move(vf_tensor **result, const vf_tensor *source, vf_backend *backend) {
  if (backend->place) return backend->place->copy(result, backend, source, source->dtype);
  if (vf_is_root(source)) return vf_placed_read(result, source);
  return vf_placed_copy_to_host(result, source, source->dtype);
}

vf_status vf_placed_write(vf_tensor *target, const vf_tensor *source) {
  if (source->storage->backend) VF_TRY(vf_check_same_backend(target, source, "source"));
  if (vf_same_elements(target, source)) return VF_OK;
  if (target->storage->backend) return target->storage->backend->place->write(target, source);
  vf_tensor *copy = NULL;
  if (vf_may_overlap(target, source)) VF_TRY(vf_host_copy(&copy, source, source->dtype));
  vf_copy_array(vf_array_of(target), vf_array_of(copy ? copy : source));
  vf_release(copy);
  return VF_OK;
}

vf_status vf_placed_read(vf_tensor **result, const vf_tensor *source) {
  if (source->storage->backend) return source->storage->backend->place->read(result, source);
  *result = vf_retain(source);
  return VF_OK;
}
