#include "labels/name_lists.h"

#include <inttypes.h>
#include <string.h>

#include "core/axes/axes.h"
#include "core/axes/name.h"
#include "core/error.h"

extern inline vf_names vf_names_of(const char *const *items, int64_t count);

static bool is_ellipsis(const char *name) { return name && strcmp(name, "...") == 0; }

/* Adds the tensor's present names to the message of a failure. */
static vf_status with_old_names(const vf_labels *labels, vf_status status) {
  if (status == VF_OK) return VF_OK;
  return vf_error(status, "%s; the tensor's names are %s", vf_last_error(),
                  vf_show_names(labels).text);
}

static vf_status check_name(const char *name) {
  return name ? vf_check_name(name, strlen(name)) : VF_OK;
}

/* Checks each name, and gives the index of the "...", or the count of names if there is none. */
static vf_status check_names(int *ellipsis, vf_names names) {
  VF_TRY(vf_check_list("names", names.items, names.count));
  if (names.count > VF_MAX_RANK + 1)
    return vf_error(VF_ERR_NAME, "there are %" PRId64 " names, but the limit is %d axes",
                    names.count, VF_MAX_RANK);
  *ellipsis = (int)names.count;
  for (int i = 0; i < names.count; i++) {
    if (!is_ellipsis(names.items[i]))
      VF_TRY(check_name(names.items[i]));
    else if (*ellipsis < i)
      return vf_error(VF_ERR_NAME, "names may hold one \"...\", but there are more");
    else
      *ellipsis = i;
  }
  return VF_OK;
}

static vf_status rename_by_list(vf_labels *labels, vf_names names) {
  const int bound = vf_count_dims(labels), rank = labels->rank - bound;
  if (names.count == -1) {
    for (int axis = bound; axis < labels->rank; axis++) labels->items[axis].name = NULL;
    return VF_OK;
  }
  int ellipsis;
  VF_TRY(check_names(&ellipsis, names));
  const int count = (int)names.count, listed = count - (ellipsis < count);
  if (listed > rank || (ellipsis == count && listed < rank))
    return vf_error(VF_ERR_NAME, "the count of names is %d, but the rank is %d", listed, rank);
  for (int i = 0; i < count; i++)
    if (i != ellipsis)
      labels->items[i < ellipsis ? bound + i : labels->rank - (count - i)].name = names.items[i];
  return vf_check_distinct_names(labels);
}

vf_status vf_rename_labels(vf_labels *labels, vf_names names) {
  const vf_labels old = *labels;
  return with_old_names(&old, rename_by_list(labels, names));
}

static vf_status rename_by_map(vf_labels *labels, const vf_labels *old, vf_names from,
                               vf_names to) {
  VF_TRY(vf_check_list("from", from.items, from.count));
  VF_TRY(vf_check_list("to", to.items, to.count));
  if (from.count != to.count)
    return vf_error(VF_ERR_NAME, "from has %" PRId64 " names, but to has %" PRId64, from.count,
                    to.count);
  vf_axis_set renamed = 0;
  for (int64_t i = 0; i < from.count; i++) {
    const int axis = vf_find_name(old, from.items[i]);
    if (axis == VF_NOT_FOUND)
      return vf_error(VF_ERR_NAME, "no axis is named \"%.64s\"",
                      from.items[i] ? from.items[i] : "None");
    if (vf_has_axis(renamed, axis))
      return vf_error(VF_ERR_NAME, "\"%s\" is renamed twice", from.items[i]);
    VF_TRY(check_name(to.items[i]));
    renamed |= (vf_axis_set)1 << axis;
    labels->items[axis].name = to.items[i];
  }
  return vf_check_distinct_names(labels);
}

vf_status vf_rename_labels_by_map(vf_labels *labels, vf_names from, vf_names to) {
  const vf_labels old = *labels;
  return with_old_names(&old, rename_by_map(labels, &old, from, to));
}

vf_status vf_refine_labels(vf_labels *labels, vf_names names) {
  const vf_labels old = *labels;
  VF_TRY(vf_rename_labels(labels, names));
  for (int axis = 0; axis < old.rank; axis++) {
    const char *before = old.items[axis].name, *after = labels->items[axis].name;
    if (before && (!after || strcmp(before, after) != 0))
      return with_old_names(&old, vf_error(VF_ERR_NAME, "only rename can turn \"%s\" into %s",
                                           before, after ? after : "None"));
  }
  return VF_OK;
}

/* Gives the axis of each name, and the set of those axes. A name that is missing gets a new last
 * axis. */
static vf_status find_or_add(int *axes, vf_axis_set *listed, vf_labels *labels, vf_names names) {
  for (int i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    if (is_ellipsis(name)) continue;
    if (!name) return vf_error(VF_ERR_NAME, "names holds None, but must name each axis it places");
    if (vf_find_name(labels, name) == VF_NOT_FOUND)
      VF_TRY(vf_insert_label(labels, labels->rank, (vf_label){NULL, name}));
    axes[i] = vf_find_name(labels, name);
    if (vf_has_axis(*listed, axes[i]))
      return vf_error(VF_ERR_NAME, "names lists \"%s\" twice", name);
    *listed |= (vf_axis_set)1 << axes[i];
  }
  return VF_OK;
}

static vf_status align_by_list(int *order, vf_labels *labels, vf_names names) {
  const int bound = vf_count_dims(labels);
  int ellipsis, axes[VF_MAX_RANK + 1] = {0}, placed = 0;
  vf_axis_set listed = 0;
  VF_TRY(check_names(&ellipsis, names));
  VF_TRY(find_or_add(axes, &listed, labels, names));
  for (; placed < bound; placed++) order[placed] = placed;
  for (int i = 0; i < names.count; i++) {
    if (i != ellipsis) order[placed++] = axes[i];
    for (int axis = bound; i == ellipsis && axis < labels->rank; axis++)
      if (!vf_has_axis(listed, axis)) order[placed++] = axis;
  }
  if (placed == labels->rank) return VF_OK;
  return vf_error(VF_ERR_NAME, "names must list every axis, or hold a \"...\" for the others");
}

vf_status vf_align_to_order(int *order, vf_labels *labels, vf_names names) {
  const vf_labels old = *labels;
  return with_old_names(&old, align_by_list(order, labels, names));
}
