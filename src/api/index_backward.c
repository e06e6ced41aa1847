/* The gradient of indexing. The elements of self are numbered, and the same subscripts are applied
 * to those numbers. That shows where each element of the result came from, whatever the subscripts
 * are, and its gradient is added there. */
#include <viewfold/backend.h>
#include <viewfold/dims.h>
#include <viewfold/indexing.h>
#include <viewfold/pointwise.h>

#include "api/gather.h"
#include "api/gradient.h"
#include "backends/place.h"
#include "backends/placed.h"
#include "core/error.h"
#include "labels/stored.h"

/* All but `sources` are row-major, and all are on the back end of self. */
typedef struct tracing {
  vf_tensor *numbers; /* like self: 0, 1, 2, ... */
  vf_tensor *sources; /* like the result: the number of the element that each one is */
  vf_tensor *index;   /* the same */
  vf_tensor *terms;   /* like the result: grad, in float64 */
  vf_tensor *totals;  /* like self, in float64 */
} tracing;

/* Adds its position on one axis, times that axis' stride, to each element. */
static vf_status count_along(vf_tensor *numbers, int axis) {
  vf_geometry g;
  vf_tensor *plain = NULL, *multiples = NULL, *spread = NULL;
  vf_geometry_of(&g, numbers);
  vf_status status = vf_view_of(&plain, numbers, &g);
  if (status == VF_OK) status = vf_multiples(&multiples, g.sizes[axis], g.strides[axis], numbers);
  for (int other = 0; other < g.rank; other++) g.strides[other] = other == axis;
  if (status == VF_OK) status = vf_view_of(&spread, multiples, &g);
  if (status == VF_OK) status = vf_add_out(plain, plain, spread);
  vf_release_all((vf_tensor *[]){plain, multiples, spread}, 3);
  return status;
}

/* On meta, a tensor may be larger than memory. A device is sent only a table for each axis. */
static vf_status count_into(vf_tensor *numbers) {
  if (vf_backend_of(numbers) == &vf_meta_backend || numbers->numel == 0) return VF_OK;
  if (numbers->storage->backend) {
    VF_TRY(vf_fill_(numbers, vf_scalar_int(0)));
    for (int axis = 0; axis < numbers->rank; axis++) VF_TRY(count_along(numbers, axis));
    return VF_OK;
  }
  int64_t *values = vf_data(numbers);
  for (int64_t i = 0; i < numbers->numel; i++) values[i] = i;
  return VF_OK;
}

static vf_status as_line(vf_tensor **line, const vf_tensor *tensor) {
  return vf_view_of(line, tensor, &(vf_geometry){1, 0, {tensor->numel}, {1}, {VF_NEW_AXIS}});
}

static vf_status add_terms(const tracing *t) {
  vf_tensor *totals = NULL, *index = NULL, *terms = NULL;
  vf_status status = vf_fill_(t->totals, vf_scalar_int(0));
  if (status == VF_OK) status = as_line(&totals, t->totals);
  if (status == VF_OK) status = as_line(&index, t->index);
  if (status == VF_OK) status = as_line(&terms, t->terms);
  if (status == VF_OK) status = vf_index_add_(totals, VF_AXIS(0), index, terms, vf_scalar_int(1));
  vf_release(terms);
  vf_release(index);
  vf_release(totals);
  return status;
}

static vf_status trace(tracing *t, const vf_tensor *self, const vf_tensor *grad, vf_subscripts at) {
  VF_TRY(vf_empty_like(&t->numbers, self, VF_INT64));
  VF_TRY(count_into(t->numbers));
  VF_TRY(vf_index(&t->sources, t->numbers, at));
  VF_TRY(vf_empty_like(&t->terms, t->sources, VF_FLOAT64));
  VF_TRY(vf_copy_grad(t->terms, grad));
  VF_TRY(vf_placed_copy(&t->index, t->sources, VF_INT64));
  VF_TRY(vf_empty_like(&t->totals, self, VF_FLOAT64));
  return add_terms(t);
}

vf_status vf_index_backward(vf_tensor **grad_self, const vf_tensor *self, const vf_tensor *grad,
                            vf_subscripts at) {
  VF_REQUIRE(grad_self);
  VF_REQUIRE(self);
  VF_REQUIRE(grad);
  tracing t = {0};
  vf_status status = trace(&t, self, grad, at);
  if (status == VF_OK) status = vf_cast(grad_self, t.totals, vf_gradient_dtype(self));
  vf_release_all((vf_tensor *[]){t.numbers, t.sources, t.index, t.terms, t.totals}, 5);
  return vf_blame("index_backward", status);
}
