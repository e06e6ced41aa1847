#include "backends/device/route.h"

#include <string.h>

#include "backends/device/device.h"
#include "core/tensor/overlap.h"
#include "views/view.h"

/* Longer chains are not even looked at, so planning takes the same time however long they are. */
#define MAX_STEPS 32

/* A step with a longer list among its arguments makes the route direct. Otherwise each piece of a
 * long split would go through all of the split's sizes. */
#define MAX_LIST 64

/* The buffers on the way may hold this many times the view's elements, and a few more. Without a
 * bound, each write to a row of a transposed matrix would transpose all of it twice. */
#define DETOUR_FACTOR 4
#define DETOUR_SLACK 1024

static bool is_native(const vf_tensor *view, const vf_step *step) {
  const vf_natives *natives = vf_natives_of(view->storage->backend, step->op);
  return natives->forward || natives->inverse;
}

/* Lists the steps from the root on. Gives 0 if there are too many, or none that is native. */
static int list_steps(const vf_step **steps, const vf_tensor *view) {
  const vf_step *last = vf_steps_of(view);
  if (!last || last->depth > MAX_STEPS || view->base != view->storage->root) return 0;
  bool native = false;
  for (const vf_step *step = last; step; step = step->previous) {
    steps[step->depth - 1] = step;
    native |= is_native(view, step);
  }
  return native ? (int)last->depth : 0;
}

static bool begin_pass(vf_route *route, const vf_tensor *root, const vf_step *native) {
  if (route->count == VF_MAX_PASSES) return false;
  vf_route_pass *pass = &route->passes[route->count++];
  pass->native = native;
  if (route->count == 1) {
    vf_geometry_of(&pass->g, root);
    return true;
  }
  pass->g = pass[-1].g;
  pass->g.offset = 0;
  vf_row_major_strides(pass->g.strides, vf_pass_sizes(pass));
  return true;
}

static bool has_long_list(const vf_op *op, const vf_value *args) {
  for (int i = 0; i < op->info.param_count; i++)
    if (vf_op_param(op, i)->type == VF_TYPE_INTS && args[i].ints.count > MAX_LIST) return true;
  return false;
}

static bool add_step(vf_route *route, const vf_tensor *view, const vf_step *step) {
  const bool native = is_native(view, step);
  const bool joins = !native && route->count > 0 && !route->passes[route->count - 1].native;
  if (!joins && !begin_pass(route, view->storage->root, native ? step : NULL)) return false;
  if (step->op->view.relative_to_storage && route->count > 1) return false;
  vf_value args[VF_MAX_PARAMS];
  int64_t numel;
  vf_route_pass *pass = &route->passes[route->count - 1];
  memset(args, 0, (size_t)step->op->info.param_count * sizeof *args);
  vf_step_arguments(step, args);
  return !has_long_list(step->op, args) &&
         vf_apply_view(&pass->g, step->op, args, step->piece) == VF_OK &&
         vf_count_elements(&numel, vf_pass_sizes(pass)) == VF_OK;
}

/* A write to one copy of a repeated element would be undone by the others. */
static bool may_repeat(const vf_route_pass *pass) {
  bool overlaps;
  return vf_overlaps_itself(&overlaps, vf_pass_sizes(pass), pass->g.strides) != VF_OK || overlaps;
}

static bool is_worth_taking(const vf_route *route, const vf_tensor *view) {
  int64_t length = view->storage->length;
  int64_t budget =
      vf_lesser(view->numel, INT64_MAX / DETOUR_FACTOR / 2) * DETOUR_FACTOR + DETOUR_SLACK;
  for (int i = 0; i < route->count; i++) {
    const vf_route_pass *pass = &route->passes[i];
    /* When the view was made, its geometry was checked against the root only. A pass must also stay
     * within the buffer that the pass before it made. */
    length = vf_count_within(vf_pass_sizes(pass), pass->g.strides, pass->g.offset, length);
    if (length == 0) return false;
    if (i == route->count - 1) break;
    budget -= length;
    if (budget < 0 || may_repeat(pass)) return false;
  }
  return vf_same_ints(vf_pass_sizes(&route->passes[route->count - 1]), vf_all_sizes(view));
}

static bool plan_through_natives(vf_route *route, const vf_tensor *view) {
  const vf_step *steps[MAX_STEPS] = {NULL};
  const int count = list_steps(steps, view);
  route->count = 0;
  for (int i = 0; i < count; i++)
    if (!add_step(route, view, steps[i])) return false;
  return count > 0 && is_worth_taking(route, view);
}

void vf_plan_route(vf_route *route, const vf_tensor *view) {
  route->direct = !plan_through_natives(route, view);
  if (!route->direct) return;
  route->count = 1;
  route->passes[0].native = NULL;
  vf_geometry_of(&route->passes[0].g, view);
}
