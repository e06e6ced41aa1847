/* The gradients of the ops that overwrite elements or reduce into them. Where entries repeat, what
 * one of them gets depends on the others. So the writes are listed, in the order in which the op
 * makes them, and plain loops work through that list. */
#include <math.h>
#include <viewfold/gradients_kernels.h>
#include <viewfold/indexing_kernels.h>

#include "gradients/shapes.h"
#include "indexing/entries.h"
#include "unbounded.h"

/* Each part is row-major, and has an item for each write or for each element of self. */
typedef struct writes {
  int64_t count, elements;
  vf_part targets;   /* per write, int64: which element it goes to */
  vf_part grad_src;  /* per write, float64 */
  vf_part grad_self; /* per element, float64: it starts as grad */
} writes;

static vf_status list_writes(vf_call *call, writes *w, const vf_entries *entries,
                             const vf_tensor *grad) {
  const vf_ints shape = vf_sizes(entries->index.tensor);
  vf_part numbers;
  w->count = vf_numel(entries->index.tensor);
  w->elements = vf_numel(grad);
  VF_TRY(vf_borrow_scratch(call, &numbers, VF_INT64, vf_sizes(grad)));
  int64_t *number = vf_data(numbers.tensor);
  for (int64_t i = 0; i < w->elements; i++) number[i] = i;
  VF_TRY(vf_borrow_scratch(call, &w->targets, VF_INT64, shape));
  VF_TRY(vf_read_entries(call, w->targets.tensor, numbers.tensor, entries));
  VF_TRY(vf_borrow_scratch(call, &w->grad_src, VF_FLOAT64, shape));
  return vf_borrow_converted(call, &w->grad_self, grad, VF_FLOAT64);
}

/* The source may be larger than the index, and the op reads only its corner. */
static vf_status borrow_corner(vf_part *corner, const vf_tensor *source, const writes *w) {
  vf_geometry g;
  vf_outline(&g, source);
  for (int axis = 0; axis < g.rank; axis++) g.sizes[axis] = vf_size(w->targets.tensor, axis);
  return vf_borrow_part(corner, source, &g);
}

static vf_status store(vf_tensor *grad_self, vf_tensor *grad_src, const writes *w) {
  vf_part corner;
  VF_TRY(vf_copy_(grad_self, w->grad_self.tensor));
  if (vf_numel(grad_src) > w->count) VF_TRY(vf_fill_(grad_src, VF_SCALAR(0)));
  if (w->count == 0) return VF_OK;
  VF_TRY(borrow_corner(&corner, grad_src, w));
  return vf_copy_(corner.tensor, w->grad_src.tensor);
}

/* ---- Overwriting ---- */

/* The last write to an element takes its gradient, and leaves none for what was there before. */
static vf_status undo_overwrites(vf_call *call, vf_tensor *grad_self, vf_tensor *grad_src,
                                 const vf_tensor *grad, const vf_entries *entries) {
  writes w;
  VF_TRY(list_writes(call, &w, entries, grad));
  const int64_t *targets = vf_data(w.targets.tensor);
  double *of_element = vf_data(w.grad_self.tensor), *of_write = vf_data(w.grad_src.tensor);
  for (int64_t k = w.count - 1; k >= 0; k--) {
    of_write[k] = of_element[targets[k]];
    of_element[targets[k]] = 0;
  }
  return store(grad_self, grad_src, &w);
}

vf_status vf_index_fill_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                       const vf_tensor *grad, int64_t dim, const vf_tensor *index,
                                       vf_scalar value) {
  VF_TRY(vf_index_fill_shape(call, vf_start_from(g, self), self, dim, index, value));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_index_fill_backward_kernel(vf_call *call, vf_tensor *grad_self, const vf_tensor *self,
                                        const vf_tensor *grad, int64_t dim, const vf_tensor *index,
                                        vf_scalar value) {
  (void)self, (void)value;
  return vf_index_fill_kernel(call, grad_self, grad, dim, index, VF_SCALAR(0));
}

vf_status vf_index_copy_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                       const vf_tensor *grad, int64_t dim, const vf_tensor *index,
                                       const vf_tensor *source) {
  VF_TRY(vf_index_copy_shape(call, vf_start_from(g, self), self, dim, index, source));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_index_copy_backward_kernel(vf_call *call, vf_tensor *grad_self, vf_tensor *grad_source,
                                        const vf_tensor *self, const vf_tensor *grad, int64_t dim,
                                        const vf_tensor *index, const vf_tensor *source) {
  (void)source;
  vf_entries entries;
  VF_TRY(vf_slice_entries(call, &entries, self, dim, index));
  return undo_overwrites(call, grad_self, grad_source, grad, &entries);
}

vf_status vf_scatter_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                    const vf_tensor *grad, int64_t dim, const vf_tensor *index,
                                    const vf_tensor *src) {
  VF_TRY(vf_scatter_shape(call, vf_start_from(g, self), self, dim, index, src));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_scatter_backward_kernel(vf_call *call, vf_tensor *grad_self, vf_tensor *grad_src,
                                     const vf_tensor *self, const vf_tensor *grad, int64_t dim,
                                     const vf_tensor *index, const vf_tensor *src) {
  (void)src;
  vf_entries entries;
  VF_TRY(vf_element_entries(call, &entries, self, dim, index));
  return undo_overwrites(call, grad_self, grad_src, grad, &entries);
}

/* ---- Reducing ---- */

typedef struct reduction {
  writes writes;
  int64_t kind;
  bool include_self;
  const double *self, *terms; /* per element, and per write */
  const double *extremes;     /* per element: the result of amax or amin; otherwise NULL */
} reduction;

/* A factor gets the product of those before it, times that of grad and those after it. That needs
 * no division, so zeros are no special case. */
static vf_status undo_products(vf_call *call, const reduction *r) {
  const writes *w = &r->writes;
  const int64_t *targets = vf_data(w->targets.tensor);
  double *of_element = vf_data(w->grad_self.tensor), *of_write = vf_data(w->grad_src.tensor);
  vf_unbounded *running = vf_scratch(call, (size_t)(w->elements + w->count) * sizeof *running);
  if (!running) return VF_ERR_NOMEM;
  vf_unbounded *before = running + w->elements;
  for (int64_t k = 0; k < w->count; k++)
    running[targets[k]] = vf_unbounded_of(r->include_self ? r->self[targets[k]] : 1);
  for (int64_t k = 0; k < w->count; k++) {
    before[k] = running[targets[k]];
    running[targets[k]] = vf_unbounded_weigh(before[k], vf_unbounded_of(r->terms[k]));
  }
  for (int64_t k = 0; k < w->count; k++)
    running[targets[k]] = vf_unbounded_of(of_element[targets[k]]);
  for (int64_t k = w->count - 1; k >= 0; k--) {
    vf_unbounded *after = &running[targets[k]];
    of_write[k] = vf_unbounded_value(vf_unbounded_weigh(*after, before[k]));
    *after = vf_unbounded_weigh(*after, vf_unbounded_of(r->terms[k]));
    of_element[targets[k]] = r->include_self ? vf_unbounded_value(*after) : 0;
  }
  return VF_OK;
}

/* Whether a term gets a gradient. In a sum or a mean all do, and in amax or amin only NaN and those
 * that equal the result. */
static bool has_share(const reduction *r, double term, int64_t target) {
  return !r->extremes || term == r->extremes[target] || isnan(term);
}

static bool self_has_share(const reduction *r, int64_t target) {
  return r->include_self && has_share(r, r->self[target], target);
}

static vf_status share_out(vf_call *call, const reduction *r) {
  const writes *w = &r->writes;
  const int64_t *targets = vf_data(w->targets.tensor);
  double *of_element = vf_data(w->grad_self.tensor), *of_write = vf_data(w->grad_src.tensor);
  double *shares = vf_scratch(call, (size_t)w->elements * sizeof *shares);
  if (!shares) return VF_ERR_NOMEM;
  for (int64_t k = 0; k < w->count; k++) shares[targets[k]] = self_has_share(r, targets[k]);
  for (int64_t k = 0; k < w->count; k++)
    shares[targets[k]] += has_share(r, r->terms[k], targets[k]);
  const bool divides = r->kind != VF_SCATTER_REDUCE_REDUCE_SUM;
  for (int64_t k = 0; k < w->count; k++)
    of_write[k] = of_element[targets[k]] / (divides ? shares[targets[k]] : 1);
  for (int64_t k = 0; k < w->count; k++) {
    of_element[targets[k]] = self_has_share(r, targets[k]) ? of_write[k] : 0;
    if (!has_share(r, r->terms[k], targets[k])) of_write[k] = 0;
  }
  return VF_OK;
}

/* The elements in row-major order, in scratch memory. */
static vf_status widen(vf_call *call, const double **elements, const vf_tensor *tensor) {
  vf_part wide;
  VF_TRY(vf_borrow_converted(call, &wide, tensor, VF_FLOAT64));
  *elements = vf_data(wide.tensor);
  return VF_OK;
}

vf_status vf_scatter_reduce_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                           const vf_tensor *grad, int64_t dim,
                                           const vf_tensor *index, const vf_tensor *src,
                                           int64_t reduce, bool include_self) {
  VF_TRY(vf_scatter_reduce_shape(call, vf_start_from(g, self), self, dim, index, src, reduce,
                                 include_self));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_scatter_reduce_backward_kernel(vf_call *call, vf_tensor *grad_self,
                                            vf_tensor *grad_src, const vf_tensor *self,
                                            const vf_tensor *grad, int64_t dim,
                                            const vf_tensor *index, const vf_tensor *src,
                                            int64_t reduce, bool include_self) {
  reduction r = {.kind = reduce, .include_self = include_self};
  vf_entries entries;
  vf_part corner;
  VF_TRY(vf_element_entries(call, &entries, self, dim, index));
  VF_TRY(list_writes(call, &r.writes, &entries, grad));
  if (r.writes.count == 0) return store(grad_self, grad_src, &r.writes);
  VF_TRY(borrow_corner(&corner, src, &r.writes));
  VF_TRY(widen(call, &r.terms, corner.tensor));
  VF_TRY(widen(call, &r.self, self));
  if (reduce == VF_SCATTER_REDUCE_REDUCE_AMAX || reduce == VF_SCATTER_REDUCE_REDUCE_AMIN) {
    VF_TRY(vf_scatter_reduce_kernel(call, grad_self, self, dim, index, src, reduce, include_self));
    VF_TRY(widen(call, &r.extremes, grad_self));
  }
  VF_TRY(reduce == VF_SCATTER_REDUCE_REDUCE_PROD ? undo_products(call, &r) : share_out(call, &r));
  return store(grad_self, grad_src, &r.writes);
}
