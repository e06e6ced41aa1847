/* An argument, such as a list of sizes, may be as long as the list of pieces. So the arguments are
 * checked once and recorded once, or the time would grow with the square of that length. */
#include "api/list.h"

#include "api/call.h"
#include "core/call.h"
#include "core/memory.h"
#include "labels/view.h"
#include "views/step.h"
#include "views/view.h"

typedef struct list_maker {
  const vf_op *op;
  const vf_tensor *self;
  const vf_value *given;      /* the arguments */
  const vf_value *positional; /* the same, once names and dims are resolved */
  vf_view_loop loop;          /* if self has labels */
  vf_view_plan plan;
  vf_call call;
  int64_t carried;   /* what the view's kernel passes from one piece to the next: see vf_carried */
  vf_step *recorded; /* an earlier piece's step, whose arguments the later ones share */
} list_maker;

static void input_geometry(vf_geometry *g, const list_maker *m) {
  if (m->self->labels)
    vf_inner_geometry(g, &m->loop, m->self);
  else
    vf_geometry_of(g, m->self);
}

static vf_status plan_list(list_maker *m) {
  if (m->self->labels) VF_TRY(vf_plan_view_loop(&m->loop, m->op, m->self, m->given));
  m->positional = m->self->labels ? m->loop.args.values : m->given;
  m->call = (vf_call){.name = m->op->info.name, .carried = &m->carried};
  m->carried = 0;
  m->recorded = NULL;
  input_geometry(&m->plan.room, m);
  const vf_status status = vf_plan_list(&m->plan, &m->plan.room, m->op, m->positional);
  return m->self->labels ? vf_explain_dims(status, &m->loop.inner) : status;
}

static vf_status piece_of_geometry(vf_tensor **result, const list_maker *m, vf_geometry *g,
                                   int64_t piece) {
  const vf_tensor *self = m->self;
  if (self->bound > 0) return vf_add_looped_axes(result, &m->loop, g, self);
  vf_tensor *view;
  VF_TRY(vf_view_of(&view, self, g));
  vf_status status = VF_OK;
  if (self->records)
    status = m->recorded ? vf_record_piece(view, self, m->recorded, piece)
                         : vf_record_step(view, self, m->op, m->positional, piece);
  if (status != VF_OK) {
    vf_release(view);
    return status;
  }
  if (self->labels) return vf_name_view(result, &m->loop, g, view);
  *result = view;
  return VF_OK;
}

/* The first piece is made as a single view is, which lets the back end refuse it. A piece that
 * fails here is made again in that way, which gives the full message or succeeds on a copy. */
static vf_status make_piece(vf_tensor **result, list_maker *m, int64_t piece) {
  vf_geometry g;
  input_geometry(&g, m);
  vf_status status = m->op->view.piece(&m->call, &g, piece, m->plan.args.values);
  vf_call_rewind(&m->call);
  if (status != VF_OK) m->call.carried = NULL;
  if (status == VF_OK && piece > 0) status = piece_of_geometry(result, m, &g, piece);
  if (status != VF_OK || piece == 0)
    VF_TRY(vf_dispatch_view(result, m->op, m->self, m->given, piece, true));
  if ((*result)->storage == m->self->storage && !m->recorded) m->recorded = vf_steps_of(*result);
  return VF_OK;
}

vf_status vf_make_list(vf_tensor_list *results, const vf_op *op, const vf_tensor *self,
                       const vf_value *args) {
  list_maker m;
  m.op = op;
  m.self = self;
  m.given = args;
  VF_TRY(plan_list(&m));
  const int64_t count = m.plan.pieces;
  vf_tensor_list list = {vf_allocate_array(count, sizeof(vf_tensor *)), 0};
  vf_status status = list.items ? VF_OK : VF_ERR_NOMEM;
  while (list.count < count && status == VF_OK) {
    status = make_piece(&list.items[list.count], &m, list.count);
    list.count += status == VF_OK;
  }
  vf_call_end(&m.call);
  if (status == VF_OK)
    *results = list;
  else
    vf_tensor_list_release(&list);
  return status;
}
