/* The tensor itself: a geometry over a storage.
 *
 * The tensor that a storage was made for is its root. The two share one allocation and one
 * reference count, and every view holds a reference to the root. One view can lie there too. */
#ifndef VF_CORE_TENSOR_TENSOR_H
#define VF_CORE_TENSOR_TENSOR_H

#include <stdatomic.h>
#include <viewfold/kernel.h>

#include "core/dtype.h"
#include "core/strided/array.h"

/* The first member of whatever a higher layer hangs on a tensor. It is released with the tensor. */
typedef struct vf_attachment {
  void (*release)(struct vf_attachment *attachment);
} vf_attachment;

typedef struct vf_storage {
  _Alignas(8) vf_tensor *root; /* so that a tensor may follow the storage */
  vf_backend *backend;         /* NULL on the host */
  void *data;     /* the memory on the host; elsewhere it is the back end layer's to use */
  int64_t length; /* in elements */
  bool readonly;
  bool borrowed;       /* lives in a vf_slot, and so is never freed */
  bool cuts_recording; /* is the copy that a view such as reshape made of a recording tensor */
  bool holds_number;   /* vf_from_scalar made it, of a 16-bit float, and nothing has written it */
  float number;        /* what it was made from */
  vf_deleter deleter;
  void *context;
} vf_storage;

struct vf_tensor {
  atomic_int_fast64_t references;
  vf_storage *storage;
  int64_t offset, numel;
  vf_dtype dtype;
  int rank;              /* of all axes, bound ones included */
  int bound;             /* the leading axes that are bound to dims */
  bool records;          /* its views record their steps */
  vf_tensor *base;       /* where recording began, if this view was recorded */
  vf_attachment *steps;  /* the way from `base` to here */
  vf_attachment *labels; /* names and dims; NULL if it has neither */
  vf_attachment *cache;  /* a back end's materialised copy */
  int64_t *strides;
  int64_t sizes[];
};

#define VF_TENSOR_BYTES(rank) (sizeof(vf_tensor) + 2 * sizeof(int64_t) * (size_t)(rank))
#define VF_ROOT_BYTES(rank) (VF_TENSOR_BYTES(rank) + sizeof(vf_storage))

static inline bool vf_is_root(const vf_tensor *tensor) { return tensor->storage->root == tensor; }

/* Unlike vf_sizes, this includes the bound axes. */
static inline vf_ints vf_all_sizes(const vf_tensor *tensor) {
  return vf_ints_of(tensor->sizes, tensor->rank);
}

/* Of a tensor on the host. An empty tensor's offset may point anywhere, so it is not applied. */
static inline vf_array vf_array_of(const vf_tensor *tensor) {
  char *data = tensor->storage->data;
  if (tensor->numel > 0) data += tensor->offset * vf_item_bytes(tensor->dtype);
  return (vf_array){data, tensor->dtype, tensor->rank, tensor->sizes, tensor->strides};
}

/* The number that a tensor from vf_from_scalar stands for, if its dtype is too narrow to hold that;
 * otherwise VF_NONE. */
VF_INTERNAL vf_scalar vf_recall_number(const vf_tensor *tensor);
static inline vf_scalar vf_plain_number_of(const vf_tensor *tensor) {
  return VF_WITH_PLAIN_NUMBERS && tensor->storage->holds_number ? vf_recall_number(tensor)
                                                                : VF_NONE;
}

/* Checks a shape and counts its elements. Even the sizes that are not 0 must have a product that
 * fits, so any partial product is safe afterwards. */
VF_INTERNAL vf_status vf_count_elements(int64_t *numel, vf_ints sizes);

VF_INTERNAL void vf_row_major_strides(int64_t *strides, vf_ints sizes);

/* A row-major root, with uninitialised elements on the host. With a `backend` there is no memory:
 * the caller sets the storage's data and deleter. */
VF_INTERNAL vf_status vf_new_root(vf_tensor **result, vf_dtype dtype, vf_ints sizes,
                                  vf_backend *backend);

/* vf_borrow, whose messages do not name that function. The room needs only VF_ROOT_BYTES. */
VF_INTERNAL vf_status vf_borrowed_root(vf_tensor **result, void *room, vf_dtype dtype,
                                       vf_ints sizes, vf_ints strides, void *data, bool readonly);

/* Refuses a geometry that reaches outside a storage of `length` elements. */
VF_INTERNAL vf_status vf_check_inside(const vf_geometry *g, int64_t length);

/* Each axis is its own origin. */
VF_INTERNAL void vf_geometry_of(vf_geometry *g, const vf_tensor *tensor);

/* An unrecorded, unlabelled view of the storage of `source`, which `g` must stay within. */
VF_INTERNAL vf_status vf_view_of(vf_tensor **result, const vf_tensor *source, const vf_geometry *g);

/* A row-major copy of a tensor on the host, without its labels. */
VF_INTERNAL vf_status vf_host_copy(vf_tensor **result, const vf_tensor *source, vf_dtype dtype);

/* The offsets of the lowest and the highest element, relative to the first, of a layout that is
 * not empty. False if they overflow. */
VF_INTERNAL bool vf_reach(int64_t *lowest, int64_t *highest, vf_ints sizes, const int64_t *strides);

/* The number of elements of a layout, if all lie within a storage of `length` elements. It is 0 if
 * any lies outside, and for a shape that is empty or malformed. Every view passes through here. */
static inline int64_t vf_count_within(vf_ints sizes, const int64_t *strides, int64_t offset,
                                      int64_t length) {
  int64_t numel = 1, low = offset, high = offset, span;
  if ((uint64_t)sizes.count > VF_MAX_RANK) return 0;
  for (int64_t i = 0; i < sizes.count; i++) {
    const int64_t size = sizes.items[i];
    if (size <= 0 || !vf_checked_mul(&numel, numel, size) ||
        !vf_checked_mul(&span, size - 1, strides[i]) ||
        !(span < 0 ? vf_checked_add(&low, low, span) : vf_checked_add(&high, high, span)))
      return 0;
  }
  return low >= 0 && high < length ? numel : 0;
}

VF_INTERNAL bool vf_same_ints(vf_ints a, vf_ints b);

VF_INTERNAL void vf_release_all(vf_tensor *const *tensors, int64_t count);

#endif
