/* The axes that tensor subscripts pick from are joined into one, and their entries into one list of
 * positions along it. What is left to do is an index_select or an index_copy_, on any back end.
 *
 * Axes whose strides do not continue each other can be joined only in a copy of the whole tensor.
 * The host avoids that: its joined axis then runs over all the storage that those axes span, and a
 * position is an offset in it. */
#include "api/gather.h"

#include <inttypes.h>
#include <viewfold/indexing.h>
#include <viewfold/pointwise.h>
#include <viewfold/views.h>

#include "backends/device/device.h"
#include "backends/placed.h"
#include "core/error.h"
#include "core/tensor/overlap.h"
#include "labels/frame.h"

/* A write by offsets goes entry by entry, and one entry costs about as much as this many elements
 * of a copy. */
enum { ENTRY_COST = 32 };

/* An axis that is picked from: by a tensor's entries or, if it is bound to a dim that a subscript
 * has too, by that dim's own index. */
typedef struct key {
  int axis;
  const vf_tensor *indices;
  int64_t weight; /* how far one step along it moves along the joined axis */
} key;

typedef struct picking {
  vf_labels frame; /* of the subscripts, which broadcast */
  vf_shape shape;
  int place; /* how many of the other positional axes stay in front of the frame's */
  int key_count;
  key keys[VF_MAX_RANK];
  bool by_offsets;
  int64_t origin, length; /* on the joined axis: where every key is 0, and its size */
  vf_tensor *positions;   /* 1-D, one per element of the frame */
  vf_tensor *apart;       /* the draft's tensor with the keys leading, but not yet joined */
  vf_tensor *joined;
} picking;

static vf_status build_frame(picking *p, const vf_draft *draft, const vf_picks *picks) {
  vf_shape positional = {0};
  for (int i = 0; i < picks->count; i++) {
    const vf_tensor *indices = picks->indices[i];
    vf_labels labels;
    if (vf_is_float(indices->dtype))
      return vf_error(VF_ERR_DTYPE, "a tensor subscript is %s, but must hold integers or bools",
                      vf_dtype_name(indices->dtype));
    if (indices->storage->backend)
      VF_TRY(vf_check_same_backend(draft->tensor, indices, "a tensor subscript"));
    vf_labels_of(&labels, indices);
    VF_TRY(vf_add_missing_dims(&p->frame, &labels));
    VF_TRY(vf_unify_names(&p->frame, &labels));
    VF_TRY(vf_broadcast_with(&positional, vf_sizes(indices)));
  }
  const int bound = p->frame.rank - positional.rank;
  p->shape.rank = p->frame.rank;
  for (int axis = 0; axis < p->frame.rank; axis++)
    p->shape.items[axis] =
        axis < bound ? p->frame.items[axis].dim->size : positional.items[axis - bound];
  /* One list of entries keeps the name of its axis, as in index_select. */
  if (picks->count == 1 && positional.rank == 1 && !p->frame.items[bound].name)
    p->frame.items[bound].name = draft->labels.items[picks->axes[0]].name;
  return VF_OK;
}

/* NumPy's rule: subscripts that stand side by side leave their axes in their place, and any others
 * put them first. One without positional axes acts as an integer, and does not count. */
static int place_of(const vf_labels *labels, const vf_picks *picks) {
  int place = VF_NOT_FOUND, passed = 0;
  for (int axis = 0, next = 0; next < picks->count; axis++) {
    if (axis != picks->axes[next]) {
      passed += !labels->items[axis].dim;
    } else if (vf_rank(picks->indices[next++]) > 0) {
      if (place != VF_NOT_FOUND && place != passed) return 0;
      place = passed;
    }
  }
  return place == VF_NOT_FOUND ? 0 : place;
}

/* In the order of their strides, in which they can most often be joined without a copy. */
static void find_keys(picking *p, const vf_draft *draft, const vf_picks *picks) {
  const int64_t *strides = draft->tensor->strides;
  for (int axis = 0, next = 0; axis < draft->labels.rank; axis++) {
    const bool picked = next < picks->count && picks->axes[next] == axis;
    if (!picked && vf_find_dim(&p->frame, draft->labels.items[axis].dim) == VF_NOT_FOUND) continue;
    int at = p->key_count++;
    for (; at > 0 && vf_magnitude(strides[p->keys[at - 1].axis]) < vf_magnitude(strides[axis]);
         at--)
      p->keys[at] = p->keys[at - 1];
    p->keys[at] = (key){axis, picked ? picks->indices[next++] : NULL, 0};
  }
}

static bool joins_in_a_view(const picking *p, const vf_tensor *tensor) {
  for (int i = 0, outer = VF_NOT_FOUND; i < p->key_count; i++) {
    const int axis = p->keys[i].axis;
    if (tensor->sizes[axis] == 1) continue;
    if (outer != VF_NOT_FOUND &&
        tensor->strides[outer] != tensor->strides[axis] * tensor->sizes[axis])
      return false;
    outer = axis;
  }
  return true;
}

static bool offsets_pay(const picking *p, const vf_tensor *tensor, int64_t count, bool writes) {
  if (tensor->storage->backend || tensor->numel == 0 || joins_in_a_view(p, tensor)) return false;
  return !writes || count < tensor->numel / ENTRY_COST;
}

static void weigh_keys(picking *p, const vf_tensor *tensor) {
  p->length = 1;
  for (int i = p->key_count - 1; i >= 0; i--) {
    key *k = &p->keys[i];
    k->weight = p->by_offsets ? tensor->strides[k->axis] : p->length;
    const int64_t reach = (tensor->sizes[k->axis] - 1) * k->weight;
    p->length += p->by_offsets && reach < 0 ? -reach : reach;
    if (p->by_offsets && reach < 0) p->origin -= reach;
  }
}

/* ---- The list of positions, made on the host ---- */

/* Broadcasts `indices` into `entries`, which have the frame's shape. */
static vf_status read_entries(vf_tensor *entries, const picking *p, const vf_tensor *indices) {
  vf_tensor *aligned, *on_host = NULL;
  VF_TRY(vf_align(&aligned, indices, &p->frame));
  vf_status status = entries->storage->backend ? VF_OK : vf_placed_read(&on_host, aligned);
  if (status == VF_OK) status = vf_placed_write(entries, on_host ? on_host : aligned);
  vf_release(on_host);
  vf_release(aligned);
  return status;
}

static vf_status add_entries(int64_t *positions, const vf_tensor *entries, vf_dtype dtype,
                             int64_t size, int64_t weight) {
  const int64_t *entry = vf_data(entries);
  const bool is_signed = vf_kind_of(dtype) == VF_KIND_SIGNED;
  for (int64_t i = 0; i < entries->numel; i++) {
    if (entry[i] < (is_signed ? -size : 0) || entry[i] >= size) {
      const vf_scalar shown =
          is_signed ? vf_scalar_int(entry[i]) : vf_scalar_uint((uint64_t)entry[i]);
      return vf_error(VF_ERR_INDEX,
                      "a tensor subscript holds %s, which is out of range for an axis of size "
                      "%" PRId64,
                      vf_show_scalar(shown).text, size);
    }
    positions[i] += weight * (entry[i] < 0 ? entry[i] + size : entry[i]);
  }
  return VF_OK;
}

/* `entries` is only there for its shape and its row-major strides. */
static void add_own_index(int64_t *positions, const vf_tensor *entries, int axis, int64_t weight) {
  const int64_t size = entries->sizes[axis];
  for (int64_t i = 0; i < entries->numel; i++)
    positions[i] += weight * (i / entries->strides[axis] % size);
}

static bool is_on_device(key k) { return k.indices && vf_as_device(k.indices->storage->backend); }

static vf_status add_key(int64_t *positions, vf_tensor *entries, const picking *p,
                         const vf_draft *draft, key k) {
  if (!k.indices) {
    add_own_index(positions, entries, vf_find_dim(&p->frame, draft->labels.items[k.axis].dim),
                  k.weight);
    return VF_OK;
  }
  VF_TRY(read_entries(entries, p, k.indices));
  return add_entries(positions, entries, k.indices->dtype, draft->tensor->sizes[k.axis], k.weight);
}

/* The sum over the keys that are on no device, which then goes where the tensor is. */
static vf_status list_on_host(picking *p, const vf_draft *draft, int64_t count) {
  vf_tensor *entries = NULL, *positions = NULL;
  vf_status status = vf_new_root(&entries, VF_INT64, vf_items_of(&p->shape), NULL);
  if (status == VF_OK) status = vf_new_root(&positions, VF_INT64, VF_INTS(count), NULL);
  if (status == VF_OK) status = vf_fill_(positions, vf_scalar_int(p->origin));
  for (int i = 0; i < p->key_count && status == VF_OK; i++)
    if (!is_on_device(p->keys[i]))
      status = add_key(vf_data(positions), entries, p, draft, p->keys[i]);
  if (status == VF_OK)
    status = vf_to_backend(&p->positions, positions, vf_backend_of(draft->tensor));
  vf_release(entries);
  vf_release(positions);
  return status;
}

/* ---- Entries that stay on a device ----
 * index_select checks them, and counts the negative ones from the end. */

vf_status vf_multiples(vf_tensor **result, int64_t count, int64_t step, const vf_tensor *beside) {
  vf_tensor *on_host;
  VF_TRY(vf_new_root(&on_host, VF_INT64, VF_INTS(count), NULL));
  int64_t *items = vf_data(on_host);
  for (int64_t i = 0; i < count; i++) items[i] = i * step;
  const vf_status status = vf_to_backend(result, on_host, vf_backend_of(beside));
  vf_release(on_host);
  return status;
}

static vf_status list_entries(vf_tensor **list, const picking *p, const vf_tensor *indices) {
  vf_tensor *entries;
  VF_TRY(vf_placed_empty(&entries, indices->dtype, vf_items_of(&p->shape), indices));
  vf_status status = read_entries(entries, p, indices);
  if (status == VF_OK)
    status = vf_view_of(list, entries, &(vf_geometry){1, 0, {entries->numel}, {1}, {VF_NEW_AXIS}});
  vf_release(entries);
  return status;
}

/* One of several keys is looked up in a table of its axis, so that it is checked by itself. */
static vf_status add_device_key(picking *p, const vf_tensor *tensor, key k) {
  if (p->key_count == 1) return list_entries(&p->positions, p, k.indices);
  vf_tensor *entries = NULL, *table = NULL, *terms = NULL;
  vf_status status = list_entries(&entries, p, k.indices);
  if (status == VF_OK) status = vf_multiples(&table, tensor->sizes[k.axis], k.weight, tensor);
  if (status == VF_OK) status = vf_index_select(&terms, table, VF_AXIS(0), entries);
  if (status == VF_OK && p->positions) status = vf_add_out(p->positions, p->positions, terms);
  if (status == VF_OK && !p->positions) p->positions = vf_retain(terms);
  vf_release_all((vf_tensor *[]){entries, table, terms}, 3);
  return status;
}

/* On meta there may be no entries to read, and only their count matters. */
static vf_status list_positions(picking *p, const vf_draft *draft, int64_t count) {
  if (vf_backend_of(draft->tensor) == &vf_meta_backend)
    return vf_empty_on(&p->positions, &vf_meta_backend, VF_INT64, VF_INTS(count));
  bool needs_host = false;
  for (int i = 0; i < p->key_count; i++) needs_host |= !is_on_device(p->keys[i]);
  if (needs_host) VF_TRY(list_on_host(p, draft, count));
  for (int i = 0; i < p->key_count; i++)
    if (is_on_device(p->keys[i])) VF_TRY(add_device_key(p, draft->tensor, p->keys[i]));
  return VF_OK;
}

/* ---- Reading and writing ---- */

/* Replaces the leading keys by the storage that they span. The result overlaps itself. */
static vf_status join_by_offsets(vf_draft *draft, const picking *p) {
  vf_geometry g;
  vf_tensor *next;
  vf_geometry_of(&g, draft->tensor);
  for (int i = 0; i < p->key_count; i++) {
    VF_TRY(vf_geometry_drop(NULL, &g, 0));
    vf_remove_label(&draft->labels, 0);
  }
  g.offset -= p->origin;
  VF_TRY(vf_geometry_insert(NULL, &g, 0, p->length, 1));
  VF_TRY(vf_insert_label(&draft->labels, 0, VF_NO_LABEL));
  return vf_draft_replace(draft, &next, vf_view_of(&next, draft->tensor, &g));
}

/* Leaves the draft with the joined axis first. */
static vf_status start_picking(picking *p, vf_draft *draft, const vf_picks *picks, bool writes) {
  int64_t count;
  VF_TRY(build_frame(p, draft, picks));
  VF_TRY(vf_count_elements(&count, vf_items_of(&p->shape)));
  p->place = place_of(&draft->labels, picks);
  find_keys(p, draft, picks);
  p->by_offsets = offsets_pay(p, draft->tensor, count, writes);
  weigh_keys(p, draft->tensor);
  VF_TRY(list_positions(p, draft, count));
  int axes[VF_MAX_RANK];
  for (int i = 0; i < p->key_count; i++) axes[i] = p->keys[i].axis;
  VF_TRY(vf_draft_move_to_front(draft, axes, p->key_count));
  p->apart = vf_retain(draft->tensor);
  VF_TRY(p->by_offsets ? join_by_offsets(draft, p) : vf_draft_flatten(draft, 0, p->key_count));
  p->joined = vf_retain(draft->tensor);
  return vf_draft_merge_dims(draft);
}

static vf_status end_picking(picking *p, vf_status status) {
  vf_release(p->positions);
  vf_release(p->apart);
  vf_release(p->joined);
  return status;
}

/* Turns a first axis with one entry per position into the axes of the frame. */
static vf_status spread(vf_draft *draft, const picking *p) {
  int axes[VF_MAX_RANK];
  VF_TRY(vf_draft_reshape(draft, 0, 1, vf_items_of(&p->shape)));
  for (int axis = 0; axis < p->frame.rank; axis++) draft->labels.items[axis] = p->frame.items[axis];
  for (int axis = p->frame.rank, count = 0; count < p->place; axis++)
    if (!draft->labels.items[axis].dim) axes[count++] = axis;
  return vf_draft_move_to_front(draft, axes, p->place);
}

static vf_status gather(picking *p, vf_draft *draft, const vf_picks *picks) {
  vf_tensor *next;
  VF_TRY(start_picking(p, draft, picks, false));
  VF_TRY(vf_draft_replace(draft, &next,
                          vf_index_select(&next, draft->tensor, VF_AXIS(0), p->positions)));
  return spread(draft, p);
}

vf_status vf_gather_picks(vf_draft *draft, const vf_picks *picks) {
  picking p = {0};
  return end_picking(&p, gather(&p, draft, picks));
}

vf_status vf_assign_values(vf_tensor *target, const vf_tensor *values) {
  const int first = values->bound;
  int surplus = 0;
  while (surplus < vf_rank(values) - vf_rank(target) && values->sizes[first + surplus] == 1)
    surplus++;
  if (surplus == 0) return vf_copy_(target, values);
  vf_draft draft;
  vf_tensor *trimmed;
  vf_status status = vf_start_draft(&draft, values);
  for (int i = 0; i < surplus && status == VF_OK; i++) status = vf_draft_select(&draft, first, 0);
  VF_TRY(vf_finish_draft(&trimmed, &draft, status));
  status = vf_copy_(target, trimmed);
  vf_release(trimmed);
  return status;
}

/* Copies `values` into `rows`, which has a row for each position. For broadcasting, `rows` is
 * viewed in the shape that reading these subscripts would give. */
static vf_status fill_rows(vf_tensor *rows, const picking *p, const vf_labels *labels,
                           const vf_tensor *values) {
  vf_draft draft = {rows, vf_retain(rows), *labels};
  vf_tensor *shaped;
  VF_TRY(vf_finish_draft(&shaped, &draft, spread(&draft, p)));
  const vf_status status = vf_assign_values(shaped, values);
  vf_release(shaped);
  return status;
}

/* index_copy_ would refuse this target, which overlaps itself where the tensor does not. */
static vf_status write_by_offsets(const vf_tensor *target, const picking *p,
                                  const vf_tensor *rows) {
  VF_TRY(vf_check_writable(p->apart, "self"));
  const int64_t *positions = vf_data(p->positions), bytes = vf_item_bytes(rows->dtype);
  char *const to = vf_array_of(target).data, *const from = vf_array_of(rows).data;
  for (int64_t i = 0; i < p->positions->numel; i++)
    vf_copy_array((vf_array){to + positions[i] * bytes, rows->dtype, rows->rank - 1,
                             rows->sizes + 1, target->strides + 1},
                  (vf_array){from + i * rows->strides[0] * bytes, rows->dtype, rows->rank - 1,
                             rows->sizes + 1, rows->strides + 1});
  return VF_OK;
}

/* If the axes could be joined only in a copy, that is what is written to first. */
static vf_status write_rows(vf_tensor *target, const picking *p, const vf_tensor *rows) {
  if (p->by_offsets) return write_by_offsets(target, p, rows);
  VF_TRY(vf_index_copy_(target, VF_AXIS(0), p->positions, rows));
  if (p->joined->storage == p->apart->storage) return VF_OK;
  vf_tensor *written;
  VF_TRY(vf_view(&written, p->joined, vf_all_sizes(p->apart)));
  const vf_status status = vf_copy_(p->apart, written);
  vf_release(written);
  return status;
}

static vf_status scatter(picking *p, vf_draft *draft, const vf_picks *picks,
                         const vf_tensor *values) {
  VF_TRY(start_picking(p, draft, picks, true));
  vf_tensor *target = draft->tensor, *rows;
  vf_shape shape;
  VF_TRY(vf_hold_ints(&shape, vf_all_sizes(target), "self"));
  shape.items[0] = p->positions->numel;
  VF_TRY(vf_placed_empty(&rows, target->dtype, vf_items_of(&shape), target));
  vf_status status = fill_rows(rows, p, &draft->labels, values);
  if (status == VF_OK) status = write_rows(target, p, rows);
  vf_release(rows);
  return status;
}

vf_status vf_scatter_picks(vf_draft *draft, const vf_picks *picks, const vf_tensor *values) {
  picking p = {0};
  return end_picking(&p, scatter(&p, draft, picks, values));
}
