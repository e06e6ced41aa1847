/* Recorded steps. They are immutable and shared: a view's steps are its parent's and one more. */
#ifndef VF_VIEWS_STEP_H
#define VF_VIEWS_STEP_H

#include <viewfold/engine.h>

#include "core/tensor/tensor.h"

typedef struct vf_step {
  vf_attachment attachment;
  atomic_int_fast64_t references;
  struct vf_step *previous;
  int64_t depth; /* steps from the base, this one included */
  const vf_op *op;
  int64_t piece;
  void *closure;           /* the view's generated struct: in `captured`, or in that of `sibling` */
  struct vf_step *sibling; /* another piece of the same list, if this one shares its arguments */
  max_align_t captured[];
} vf_step;

/* The last step of a recorded view; NULL for any other tensor. */
static inline vf_step *vf_steps_of(const vf_tensor *tensor) { return (vf_step *)tensor->steps; }

/* Records that `view` came from `parent` by these arguments, as the caller wrote them. */
VF_INTERNAL vf_status vf_record_step(vf_tensor *view, const vf_tensor *parent, const vf_op *op,
                                     const vf_value *args, int64_t piece);

/* The same for another piece of the list that `sibling` was recorded for. */
VF_INTERNAL vf_status vf_record_piece(vf_tensor *view, const vf_tensor *parent, vf_step *sibling,
                                      int64_t piece);

/* Gives back the arguments that were recorded. Lists point into the step. */
static inline void vf_step_arguments(const vf_step *step, vf_value *args) {
  if (step->op->view.arguments) step->op->view.arguments(step->closure, args);
}

/* Both accept NULL. */
VF_INTERNAL vf_step *vf_retain_step(vf_step *step);
VF_INTERNAL void vf_release_step(vf_step *step);

#endif
