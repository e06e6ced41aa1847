#include "views/step.h"

#include "core/memory.h"

vf_step *vf_retain_step(vf_step *step) {
  if (step) atomic_fetch_add_explicit(&step->references, 1, memory_order_relaxed);
  return step;
}

/* A sibling has the same previous step, which this one still holds, so the recursion ends there. */
void vf_release_step(vf_step *step) {
  while (step && atomic_fetch_sub_explicit(&step->references, 1, memory_order_acq_rel) == 1) {
    vf_step *previous = step->previous;
    if (step->sibling)
      vf_release_step(step->sibling);
    else if (step->op->view.free)
      step->op->view.free(step->closure);
    vf_free(step);
    step = previous;
  }
}

static void release_attached(vf_attachment *attachment) { vf_release_step((vf_step *)attachment); }

static vf_step *add_step(vf_tensor *view, const vf_tensor *parent, const vf_op *op, int64_t piece,
                         size_t captured_bytes) {
  vf_step *step = vf_allocate_zeroed(1, sizeof *step + captured_bytes);
  if (!step) return NULL;
  step->attachment.release = release_attached;
  atomic_init(&step->references, 1);
  step->previous = vf_retain_step(vf_steps_of(parent));
  step->depth = step->previous ? step->previous->depth + 1 : 1;
  step->op = op;
  step->piece = piece;
  view->steps = &step->attachment;
  view->base = vf_retain(parent->base ? parent->base : parent);
  view->records = true;
  return step;
}

vf_status vf_record_step(vf_tensor *view, const vf_tensor *parent, const vf_op *op,
                         const vf_value *args, int64_t piece) {
  vf_step *step = add_step(view, parent, op, piece, op->view.closure_bytes);
  if (!step) return VF_ERR_NOMEM;
  step->closure = step->captured;
  return op->view.capture ? op->view.capture(step->closure, args) : VF_OK;
}

vf_status vf_record_piece(vf_tensor *view, const vf_tensor *parent, vf_step *sibling,
                          int64_t piece) {
  vf_step *step = add_step(view, parent, sibling->op, piece, 0);
  if (!step) return VF_ERR_NOMEM;
  step->closure = sibling->closure;
  step->sibling = vf_retain_step(sibling);
  return VF_OK;
}
