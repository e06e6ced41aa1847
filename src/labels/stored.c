#include "labels/stored.h"

#include <inttypes.h>
#include <string.h>
#include <viewfold/names.h>

#include "core/error.h"
#include "core/memory.h"

/* One block: this header, the dims, the names, and the names' text. */
typedef struct stored_labels {
  vf_attachment attachment;
  atomic_int_fast64_t references;
  /* The labels that vf_adopt_names replaced by these. They stay, as a caller may hold their names.
   * Each replacement adds a name, so the chain is no longer than the rank. */
  vf_attachment *replaced;
  int bound;
  bool has_names;
  const char **names; /* one per positional axis */
  vf_dim *dims[];
} stored_labels;

static stored_labels *stored_on(const vf_tensor *tensor) { return (stored_labels *)tensor->labels; }

static void release_stored(vf_attachment *attachment) {
  stored_labels *stored = (stored_labels *)attachment;
  if (atomic_fetch_sub_explicit(&stored->references, 1, memory_order_acq_rel) != 1) return;
  for (int i = 0; i < stored->bound; i++) vf_dim_release(stored->dims[i]);
  if (stored->replaced) release_stored(stored->replaced);
  vf_free(stored);
}

static stored_labels *store(const vf_labels *labels, int bound, size_t text_bytes) {
  const size_t positions = (size_t)(labels->rank - bound);
  stored_labels *stored = vf_allocate(sizeof *stored + (size_t)bound * sizeof(vf_dim *) +
                                      positions * sizeof(char *) + text_bytes);
  if (!stored) return NULL;
  stored->attachment.release = release_stored;
  atomic_init(&stored->references, 1);
  stored->replaced = NULL;
  stored->bound = bound;
  stored->has_names = text_bytes > 0;
  stored->names = (const char **)(stored->dims + bound);
  char *text = (char *)(stored->names + positions);
  for (int axis = 0; axis < bound; axis++)
    stored->dims[axis] = vf_dim_retain(labels->items[axis].dim);
  for (int axis = bound; axis < labels->rank; axis++) {
    const char *name = labels->items[axis].name;
    const size_t bytes = name ? strlen(name) + 1 : 0;
    stored->names[axis - bound] = name ? memcpy(text, name, bytes) : NULL;
    text += bytes;
  }
  return stored;
}

/* Gives NULL if there is nothing to store. */
static vf_status check_and_store(stored_labels **result, const vf_labels *labels) {
  const int bound = vf_count_dims(labels);
  size_t text_bytes = 0;
  VF_TRY(vf_check_distinct_names(labels));
  for (int axis = bound; axis < labels->rank; axis++)
    if (labels->items[axis].name) text_bytes += strlen(labels->items[axis].name) + 1;
  *result = NULL;
  if (bound == 0 && text_bytes == 0) return VF_OK;
  *result = store(labels, bound, text_bytes);
  return *result ? VF_OK : VF_ERR_NOMEM;
}

/* The old labels are released last, because `labels` may borrow from them. */
vf_status vf_set_labels(vf_tensor *tensor, const vf_labels *labels) {
  stored_labels *stored;
  VF_TRY(check_and_store(&stored, labels));
  if (tensor->labels) release_stored(tensor->labels);
  tensor->labels = (vf_attachment *)stored;
  tensor->bound = stored ? stored->bound : 0;
  return VF_OK;
}

static bool gains_a_name(const vf_tensor *target, const vf_labels *labels) {
  for (int axis = target->bound; axis < labels->rank; axis++)
    if (labels->items[axis].name && !vf_name(target, axis - target->bound)) return true;
  return false;
}

vf_status vf_adopt_names(vf_tensor *target, const vf_labels *labels) {
  stored_labels *stored = NULL;
  if (gains_a_name(target, labels)) VF_TRY(check_and_store(&stored, labels));
  if (!stored) return VF_OK;
  stored->replaced = target->labels;
  target->labels = &stored->attachment;
  return VF_OK;
}

static vf_status view_in_order(vf_tensor **result, const vf_tensor *tensor, const int *order) {
  vf_geometry g;
  vf_geometry_of(&g, tensor);
  for (int axis = 0; axis < g.rank; axis++) {
    g.sizes[axis] = tensor->sizes[order[axis]];
    g.strides[axis] = tensor->strides[order[axis]];
  }
  return vf_view_of(result, tensor, &g);
}

vf_status vf_label_result(vf_tensor **result, vf_tensor *bare, const vf_labels *labels) {
  int order[VF_MAX_RANK];
  vf_labels ordered;
  if (vf_order_dims_first(order, labels)) {
    vf_tensor *unordered = bare;
    const vf_status status = view_in_order(&bare, unordered, order);
    vf_release(unordered);
    VF_TRY(status);
  }
  vf_permute_labels(&ordered, labels, order, labels->rank);
  const vf_status status = vf_set_labels(bare, &ordered);
  if (status == VF_OK)
    *result = bare;
  else
    vf_release(bare);
  return status;
}

void vf_share_labels(vf_tensor *bare, const vf_tensor *source) {
  if (!source->labels) return;
  atomic_fetch_add_explicit(&stored_on(source)->references, 1, memory_order_relaxed);
  bare->labels = source->labels;
  bare->bound = source->bound;
}

void vf_labels_of(vf_labels *labels, const vf_tensor *tensor) {
  const stored_labels *stored = stored_on(tensor);
  labels->rank = tensor->rank;
  for (int axis = 0; axis < tensor->rank; axis++) {
    if (!stored)
      labels->items[axis] = VF_NO_LABEL;
    else if (axis < stored->bound)
      labels->items[axis] = (vf_label){stored->dims[axis], NULL};
    else
      labels->items[axis] = (vf_label){NULL, stored->names[axis - stored->bound]};
  }
}

const char *vf_name(const vf_tensor *tensor, int64_t axis) {
  if (!vf_has_names(tensor)) return NULL;
  const int rank = vf_rank(tensor);
  if (axis < -rank || axis >= rank) return NULL;
  return stored_on(tensor)->names[axis < 0 ? axis + rank : axis];
}

bool vf_has_names(const vf_tensor *tensor) {
  return tensor && tensor->labels && stored_on(tensor)->has_names;
}

vf_dims vf_bound_dims(const vf_tensor *tensor) {
  if (!tensor || !tensor->labels) return vf_dims_of(NULL, 0);
  return vf_dims_of(stored_on(tensor)->dims, tensor->bound);
}

static void add_axes(vf_text *text, const vf_label *labels, const int64_t *sizes, int count) {
  for (int i = 0; i < count; i++) {
    const char *name = labels[i].dim ? labels[i].dim->name : labels[i].name;
    vf_text_add(text, "%s%s%s%" PRId64, i ? ", " : "", name ? name : "", name ? "=" : "", sizes[i]);
  }
}

void vf_text_add_labelled_shape(vf_text *text, const vf_tensor *tensor) {
  vf_labels labels = {0};
  vf_labels_of(&labels, tensor);
  const int bound = tensor->bound;
  if (bound > 0) vf_text_add(text, "(");
  add_axes(text, labels.items, tensor->sizes, bound);
  vf_text_add(text, bound > 0 ? ")[" : "[");
  add_axes(text, labels.items + bound, tensor->sizes + bound, tensor->rank - bound);
  vf_text_add(text, "]");
}
