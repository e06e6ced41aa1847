/* Named axes. A name works wherever an axis does, as in VF_AXIS("height"), and follows its axis
 * through every op and view.
 *
 * A name is up to 255 bytes of letters, digits and "_", with no digit first. Names belong to the
 * positional axes: an axis that is bound to a dim has none. */
#ifndef VIEWFOLD_NAMES_H
#define VIEWFOLD_NAMES_H

#include <viewfold/tensor.h>

VF_BEGIN_DECLS

/* A NULL item is an axis without a name, and one item may be "...", which stands for the axes that
 * the others leave. A count of -1 stands for no names, whatever the rank. */
typedef struct vf_names {
  const char *const *items;
  int64_t count;
} vf_names;

typedef struct vf_named_size {
  const char *name;
  int64_t size;
} vf_named_size;

typedef struct vf_named_sizes {
  const vf_named_size *items;
  int64_t count;
} vf_named_sizes;

VF_API inline vf_names vf_names_of(const char *const *items, int64_t count) {
  vf_names names = {items, count};
  return names;
}

VF_API inline vf_named_sizes vf_named_sizes_of(const vf_named_size *items, int64_t count) {
  vf_named_sizes sizes = {items, count};
  return sizes;
}

/* The name of a positional axis; NULL if it has none or is out of range. The text lasts until the
 * tensor is released or renamed in place. */
VF_API const char *vf_name(const vf_tensor *tensor, int64_t axis);
VF_API bool vf_has_names(const vf_tensor *tensor);

/* As vf_empty and vf_zeros, from one or more (name, size) pairs. */
VF_API vf_status vf_empty_named(vf_tensor **result, vf_dtype dtype, vf_named_sizes sizes);
VF_API vf_status vf_zeros_named(vf_tensor **result, vf_dtype dtype, vf_named_sizes sizes);

/* A view with other names. The axes under "..." keep theirs, and VF_NO_NAMES drops them all. */
VF_API vf_status vf_rename(vf_tensor **result, const vf_tensor *self, vf_names names);
VF_API vf_status vf_rename_(vf_tensor *self, vf_names names);

/* The axis named from.items[i] is named to.items[i], all at once, so two names can be swapped. */
VF_API vf_status vf_rename_map(vf_tensor **result, const vf_tensor *self, vf_names from,
                               vf_names to);
VF_API vf_status vf_rename_map_(vf_tensor *self, vf_names from, vf_names to);

/* As vf_rename, but an axis that has a name must keep it. */
VF_API vf_status vf_refine_names(vf_tensor **result, const vf_tensor *self, vf_names names);

/* A view with its axes in the order of `names`. A name that `self` lacks adds an axis of size 1.
 * Every axis must be listed, or left to "...". */
VF_API vf_status vf_align_to(vf_tensor **result, const vf_tensor *self, vf_names names);

VF_END_DECLS

#define VF_NO_NAMES vf_names_of(NULL, -1)

/* VF_NAMES("N", NULL, "...")
 * VF_NAMED_SIZES({"N", 2}, {"C", 3}) */
#ifdef __cplusplus
#define VF_NAMES(...) (::vf_detail::list<vf_names, const char *>([] {}, {__VA_ARGS__}))
#define VF_NAMED_SIZES(...) (::vf_detail::list<vf_named_sizes, vf_named_size>([] {}, {__VA_ARGS__}))
#else
#define VF_NAMES(...) VF_DETAIL_LIST(vf_names_of, const char *const, __VA_ARGS__)
#define VF_NAMED_SIZES(...) VF_DETAIL_LIST(vf_named_sizes_of, const vf_named_size, __VA_ARGS__)
#endif

#endif
