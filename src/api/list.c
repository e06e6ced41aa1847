/* An argument may be as long as the list, so nothing is done to the arguments for each piece: they
 * are checked once, and recorded once. */
#include "api/list.h"

#include "api/call.h"
#include "core/call.h"
#include "core/memory.h"
#include "labels/view.h"
#include "views/step.h"
#include "views/view.h"

typedef struct cutting {
  const vf_op *op;
  const vf_tensor *self;
  const vf_value *given;      /* the arguments */
  const vf_value *positional; /* the same, once names and dims are resolved */
  vf_view_loop loop;          /* if self has labels */
  vf_view_plan plan;
  vf_call call;
  int64_t carried;
  vf_step *recorded; /* an earlier piece's step, whose arguments the later ones share */
} cutting;

static void input_geometry(vf_geometry *g, const cutting *c) {
  if (c->self->labels)
    vf_inner_geometry(g, &c->loop, c->self);
  else
    vf_geometry_of(g, c->self);
}

static vf_status start_cutting(cutting *c) {
  if (c->self->labels) VF_TRY(vf_plan_view_loop(&c->loop, c->op, c->self, c->given));
  c->positional = c->self->labels ? c->loop.args.values : c->given;
  c->call = (vf_call){.name = c->op->info.name, .carried = &c->carried};
  c->carried = 0;
  c->recorded = NULL;
  input_geometry(&c->plan.room, c);
  const vf_status status = vf_plan_list(&c->plan, &c->plan.room, c->op, c->positional);
  return c->self->labels ? vf_explain_dims(status, &c->loop.inner) : status;
}

static vf_status piece_of_geometry(vf_tensor **result, const cutting *c, vf_geometry *g,
                                   int64_t piece) {
  const vf_tensor *self = c->self;
  if (self->bound > 0) return vf_add_looped_axes(result, &c->loop, g, self);
  vf_tensor *view;
  VF_TRY(vf_view_of(&view, self, g));
  vf_status status = VF_OK;
  if (self->records)
    status = c->recorded ? vf_record_piece(view, self, c->recorded, piece)
                         : vf_record_step(view, self, c->op, c->positional, piece);
  if (status != VF_OK) {
    vf_release(view);
    return status;
  }
  if (self->labels) return vf_name_view(result, &c->loop, g, view);
  *result = view;
  return VF_OK;
}

/* The first piece goes the way of a single view, on which its back end may refuse it. So does one
 * that fails here, for the sake of its message or of a second try on a copy. */
static vf_status make_piece(vf_tensor **result, cutting *c, int64_t piece) {
  vf_geometry g;
  input_geometry(&g, c);
  vf_status status = c->op->view.piece(&c->call, &g, piece, c->plan.args.values);
  vf_call_rewind(&c->call);
  if (status != VF_OK) c->call.carried = NULL;
  if (status == VF_OK && piece > 0) status = piece_of_geometry(result, c, &g, piece);
  if (status != VF_OK || piece == 0)
    VF_TRY(vf_dispatch_view(result, c->op, c->self, c->given, piece, true));
  if ((*result)->storage == c->self->storage && !c->recorded) c->recorded = vf_steps_of(*result);
  return VF_OK;
}

vf_status vf_make_list(vf_tensor_list *results, const vf_op *op, const vf_tensor *self,
                       const vf_value *args) {
  cutting c;
  c.op = op;
  c.self = self;
  c.given = args;
  VF_TRY(start_cutting(&c));
  const int64_t count = c.plan.pieces;
  vf_tensor_list list = {vf_allocate_array(count, sizeof(vf_tensor *)), 0};
  vf_status status = list.items ? VF_OK : VF_ERR_NOMEM;
  while (list.count < count && status == VF_OK) {
    status = make_piece(&list.items[list.count], &c, list.count);
    list.count += status == VF_OK;
  }
  vf_call_end(&c.call);
  if (status == VF_OK)
    *results = list;
  else
    vf_tensor_list_release(&list);
  return status;
}
