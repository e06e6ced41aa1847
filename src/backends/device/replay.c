/* A pass goes by the first of these that the device has and does not decline: the step's native
 * kernel, a copy, a gather or a scatter, and byte ranges through the host. */
#include "backends/device/replay.h"

#include "backends/device/copy.h"
#include "backends/device/transfer.h"
#include "views/view.h"

typedef enum direction { FORWARD, INVERSE } direction;

static vf_status try_native(bool *done, const vf_device *device, const vf_step *step, direction way,
                            const vf_buffer *view, const vf_buffer *base) {
  const vf_natives *natives = vf_natives_of(&device->backend, step->op);
  const vf_native_fn kernel = way == FORWARD ? natives->forward : natives->inverse;
  if (!kernel) return VF_OK;
  vf_value written[VF_MAX_PARAMS];
  vf_view_plan plan;
  vf_geometry g;
  vf_lay_out_densely(&g, 0, vf_ints_of(base->sizes, base->rank));
  vf_step_arguments(step, written);
  VF_TRY(vf_plan_view(&plan, &g, step->op, written));
  vf_device_call running = vf_begin_device_call(device);
  const vf_status status = step->op->call_native(kernel, &running.call, device->table.context, view,
                                                 &base, step->piece, plan.args.values);
  return vf_end_device_call(done, &running, status);
}

static vf_status try_geometry(bool *done, const vf_device *device, const vf_geometry *g,
                              direction way, const vf_buffer *view, const vf_buffer *base) {
  const vf_backend_table *table = &device->table;
  if (!(way == FORWARD ? table->gather : table->scatter)) return VF_OK;
  vf_device_call running = vf_begin_device_call(device);
  const vf_status status = (way == FORWARD ? table->gather : table->scatter)(
      &running.call, table->context, view, base, g);
  return vf_end_device_call(done, &running, status);
}

static vf_status try_copy(bool *done, const vf_route_pass *pass, direction way,
                          const vf_tensor *view, const vf_tensor *base) {
  vf_geometry dense;
  vf_lay_out_densely(&dense, 0, vf_pass_sizes(pass));
  return way == FORWARD ? vf_try_copy_at(done, view, &dense, base, &pass->g)
                        : vf_try_copy_at(done, base, &pass->g, view, &dense);
}

static vf_status gather_through_host(const vf_tensor *view, const vf_tensor *base,
                                     const vf_route_pass *pass) {
  vf_tensor *values;
  VF_TRY(vf_fetch(&values, base, &pass->g));
  const vf_status status = vf_store_tensor(view, values);
  vf_release(values);
  return status;
}

static vf_status scatter_through_host(const vf_tensor *view, const vf_tensor *base,
                                      const vf_route_pass *pass) {
  vf_tensor *values;
  VF_TRY(vf_new_root(&values, view->dtype, vf_pass_sizes(pass), NULL));
  vf_status status = vf_download(view, 0, values->storage->data, values->numel);
  if (status == VF_OK) status = vf_store(base, &pass->g, values);
  vf_release(values);
  return status;
}

static vf_status run_pass(const vf_route_pass *pass, direction way, const vf_tensor *view,
                          const vf_tensor *base) {
  const vf_device *device = vf_device_of(base);
  const vf_buffer view_buffer = vf_buffer_of(view, vf_pass_sizes(pass));
  const vf_buffer base_buffer = vf_buffer_of(base, vf_all_sizes(base));
  bool done = false;
  if (pass->native)
    VF_TRY(try_native(&done, device, pass->native, way, &view_buffer, &base_buffer));
  if (!done) VF_TRY(try_copy(&done, pass, way, view, base));
  if (!done) VF_TRY(try_geometry(&done, device, &pass->g, way, &view_buffer, &base_buffer));
  if (done) return VF_OK;
  VF_TRY(vf_count_trip(base->storage->backend, way == FORWARD ? "a gather" : "a scatter"));
  return (way == FORWARD ? gather_through_host : scatter_through_host)(view, base, pass);
}

/* Runs the first `count` passes, and leaves each one's result for the caller to release. */
static vf_status run_forward(vf_tensor **results, const vf_route *route, int count,
                             const vf_tensor *root) {
  for (int i = 0; i < count; i++) {
    const vf_route_pass *pass = &route->passes[i];
    VF_TRY(vf_new_buffer(&results[i], root->storage->backend, root->dtype, vf_pass_sizes(pass)));
    VF_TRY(run_pass(pass, FORWARD, results[i], i > 0 ? results[i - 1] : root));
  }
  return VF_OK;
}

vf_status vf_follow_route(vf_tensor **result, const vf_route *route, const vf_tensor *root) {
  vf_tensor *results[VF_MAX_PASSES] = {NULL};
  const vf_status status = run_forward(results, route, route->count, root);
  if (status == VF_OK) *result = vf_retain(results[route->count - 1]);
  vf_release_all(results, route->count);
  return status;
}

vf_status vf_invert_route(const vf_route *route, const vf_tensor *root, const vf_tensor *values) {
  vf_tensor *results[VF_MAX_PASSES] = {NULL};
  const int last = route->count - 1;
  vf_status status = run_forward(results, route, last, root);
  for (int i = last; i >= 0 && status == VF_OK; i--)
    status = run_pass(&route->passes[i], INVERSE, i == last ? values : results[i],
                      i > 0 ? results[i - 1] : root);
  vf_release_all(results, last);
  return status;
}
