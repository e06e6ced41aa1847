/* The back end without data. Planning an op finds its errors and the shapes and dtypes of its
 * results, so running it only makes those results. */
#include "backends/place.h"
#include "core/error.h"
#include "engine/execute.h"
#include "views/view.h"

static vf_status meta_empty(vf_tensor **result, vf_backend *backend, vf_dtype dtype,
                            vf_ints sizes) {
  return vf_new_root(result, dtype, sizes, backend);
}

static vf_status meta_copy(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                           vf_dtype dtype) {
  return vf_new_root(result, dtype, vf_all_sizes(source), backend);
}

static vf_status meta_read(vf_tensor **result, const vf_tensor *source) {
  (void)result, (void)source;
  return vf_error(VF_ERR_UNSUPPORTED,
                  "a tensor on meta has a shape and a dtype, but no elements to read");
}

static vf_status meta_write(vf_tensor *target, const vf_tensor *source) {
  (void)target, (void)source;
  return VF_OK;
}

static vf_status meta_op(vf_tensor **results, const vf_plan *plan) {
  VF_TRY(vf_new_results(results, plan, &vf_meta_backend));
  return vf_check_nest_limits(plan);
}

static const vf_place place = {meta_empty, meta_copy, meta_read, meta_write, meta_op, vf_make_view};

vf_backend vf_meta_backend = {&place, "meta", NULL};
