/* Taking a view's closure, and reading it. */
#include "api/closure.h"

#include <inttypes.h>
#include <string.h>

#include "backends/device/device.h"
#include "core/error.h"
#include "core/memory.h"
#include "views/print.h"

/* Recording cannot be turned off on a back end without strides, which may need a view's steps to
 * read or write its elements. */
vf_status vf_record_views(vf_tensor *base, bool record) {
  VF_REQUIRE(base);
  if (!base->storage->backend || vf_is_strided(base->storage->backend)) base->records = record;
  return VF_OK;
}

const vf_tensor *vf_base_of(const vf_tensor *view) {
  if (!view) return NULL;
  return view->base ? view->base : view->records ? view : view->storage->root;
}

static vf_unrecorded *copy_geometries(const vf_tensor *view) {
  vf_unrecorded *unrecorded = vf_allocate(sizeof *unrecorded);
  if (!unrecorded) return NULL;
  vf_geometry_of(&unrecorded->root, view->storage->root);
  vf_geometry_of(&unrecorded->view, view);
  unrecorded->view.offset -= unrecorded->root.offset;
  return unrecorded;
}

vf_status vf_closure_of(vf_closure **result, const vf_tensor *view) {
  VF_REQUIRE(result);
  VF_REQUIRE(view);
  if (view->bound > 0)
    return vf_error(VF_ERR_DIM_BIND,
                    "closure: the view has dims: make them positional with order first");
  /* If a recorded step copied, the base is that copy, and the steps before it would be lost. */
  const vf_tensor *base = vf_base_of(view);
  if (vf_is_root(base) && base->storage->cuts_recording)
    return vf_error(VF_ERR_UNSUPPORTED,
                    "closure: a step such as reshape had to copy, so this is no view of the tensor "
                    "at which recording began: take one closure up to that step, and record the "
                    "rest on a clone of the step's input");
  vf_step *last = vf_steps_of(view);
  const int64_t length = last ? last->depth : 0;
  vf_closure *closure = vf_allocate(sizeof *closure + (size_t)length * sizeof(vf_step *));
  if (!closure) return vf_blame("closure", VF_ERR_NOMEM);
  closure->length = length;
  closure->unrecorded = NULL;
  if (!last && base != view && !(closure->unrecorded = copy_geometries(view))) {
    vf_free(closure);
    return vf_blame("closure", VF_ERR_NOMEM);
  }
  for (vf_step *step = vf_retain_step(last); step; step = step->previous)
    closure->steps[step->depth - 1] = step;
  *result = closure;
  return VF_OK;
}

void vf_closure_release(vf_closure *closure) {
  if (!closure) return;
  if (closure->length > 0) vf_release_step(closure->steps[closure->length - 1]);
  vf_free(closure->unrecorded);
  vf_free(closure);
}

int64_t vf_closure_length(const vf_closure *closure) { return closure ? closure->length : 0; }

vf_status vf_closure_step(const vf_op **op, vf_value *args, int64_t *piece,
                          const vf_closure *closure, int64_t index) {
  VF_REQUIRE(op);
  VF_REQUIRE(args);
  VF_REQUIRE(piece);
  VF_REQUIRE(closure);
  if (index < 0 || index >= closure->length)
    return vf_error(VF_ERR_INDEX,
                    "vf_closure_step: index is %" PRId64 ", but there are %" PRId64 " steps", index,
                    closure->length);
  const vf_step *step = closure->steps[index];
  *op = step->op;
  *piece = step->piece;
  vf_step_arguments(step, args);
  return VF_OK;
}

/* An overload prints under its plain name, as Python calls it. */
static void print_step(vf_text *text, const vf_step *step) {
  const vf_op *op = step->op;
  vf_text_add(text, "%s%.*s(", step->previous ? "." : "", (int)strcspn(op->info.name, "."),
              op->info.name);
  vf_value args[VF_MAX_PARAMS];
  vf_step_arguments(step, args);
  for (int i = 0; i < op->info.param_count; i++) {
    vf_text_add(text, "%s", i ? ", " : "");
    vf_print_argument(text, &op->params[i].info, args[i]);
  }
  vf_text_add(text, ")");
  if (op->info.list) vf_text_add(text, "[%" PRId64 "]", step->piece);
}

static void print_geometry(vf_text *text, const vf_geometry *g) {
  vf_text_add(text, "as_strided(");
  vf_print_argument(text, &(vf_param_info){.name = "size", .type = VF_TYPE_INTS},
                    (vf_value){.ints = {g->sizes, g->rank}});
  vf_text_add(text, ", ");
  vf_print_argument(text, &(vf_param_info){.name = "stride", .type = VF_TYPE_INTS},
                    (vf_value){.ints = {g->strides, g->rank}});
  vf_text_add(text, ", storage_offset=%" PRId64 ")", g->offset);
}

size_t vf_closure_format(const vf_closure *closure, char *buffer, size_t capacity) {
  vf_text text = vf_text_in(buffer, buffer ? capacity : 0);
  if (!closure) return 0;
  if (closure->unrecorded)
    print_geometry(&text, &closure->unrecorded->view);
  else if (closure->length == 0)
    vf_text_add(&text, "alias()");
  for (int64_t i = 0; i < closure->length; i++) print_step(&text, closure->steps[i]);
  return text.length;
}
