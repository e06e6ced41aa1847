#include "views/step.h"

#include "core/memory.h"

vf_step *vf_retain_step(vf_step *step) {
  if (step) atomic_fetch_add_explicit(&step->references, 1, memory_order_relaxed);
  return step;
}

void vf_release_step(vf_step *step) {
  while (step && atomic_fetch_sub_explicit(&step->references, 1, memory_order_acq_rel) == 1) {
    vf_step *previous = step->previous;
    if (step->op->view.free) step->op->view.free(step->closure);
    vf_free(step);
    step = previous;
  }
}

static void release_attached(vf_attachment *attachment) { vf_release_step((vf_step *)attachment); }

vf_status vf_record_step(vf_tensor *view, const vf_tensor *parent, const vf_op *op,
                         const vf_value *args, int64_t piece) {
  vf_step *step = vf_allocate_zeroed(1, sizeof *step + op->view.closure_bytes);
  if (!step) return VF_ERR_NOMEM;
  step->attachment.release = release_attached;
  atomic_init(&step->references, 1);
  step->previous = vf_retain_step(vf_steps_of(parent));
  step->depth = step->previous ? step->previous->depth + 1 : 1;
  step->op = op;
  step->piece = piece;
  view->steps = &step->attachment;
  view->base = vf_retain(parent->base ? parent->base : parent);
  view->records = true;
  return op->view.capture ? op->view.capture(step->closure, args) : VF_OK;
}
