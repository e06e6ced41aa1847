/* Making and freeing tensors. */
#include "core/tensor/tensor.h"

#include <inttypes.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/strided/convert.h"
#include "core/text.h"

_Static_assert(VF_ROOT_BYTES(VF_MAX_RANK) <= sizeof(vf_slot), "a root of any rank fits a vf_slot");

vf_status vf_count_elements(int64_t *numel, vf_ints sizes) {
  if (sizes.count < 0 || sizes.count > VF_MAX_RANK)
    return vf_error(VF_ERR_SHAPE, "the rank is %" PRId64 ", but must be in [0, %d]", sizes.count,
                    VF_MAX_RANK);
  if (sizes.count > 0 && !sizes.items) return vf_error(VF_ERR_ARGUMENT, "the sizes are NULL");
  int64_t product = 1;
  bool empty = false;
  for (int64_t i = 0; i < sizes.count; i++) {
    if (sizes.items[i] < 0)
      return vf_error(VF_ERR_SHAPE, "shape %s has a negative size", vf_show_ints(sizes).text);
    if (sizes.items[i] == 0)
      empty = true;
    else if (!vf_checked_mul(&product, product, sizes.items[i]))
      return vf_error(VF_ERR_SHAPE, "shape %s has more than 2^63 - 1 elements",
                      vf_show_ints(sizes).text);
  }
  *numel = empty ? 0 : product;
  return VF_OK;
}

void vf_row_major_strides(int64_t *strides, vf_ints sizes) {
  int64_t stride = 1;
  for (int64_t i = sizes.count - 1; i >= 0; i--) {
    strides[i] = stride;
    stride *= vf_greater(sizes.items[i], 1);
  }
}

bool vf_reach(int64_t *lowest, int64_t *highest, vf_ints sizes, const int64_t *strides) {
  int64_t low = 0, high = 0;
  for (int64_t i = 0; i < sizes.count; i++) {
    int64_t span;
    if (!vf_checked_mul(&span, sizes.items[i] - 1, strides[i])) return false;
    if (!(span < 0 ? vf_checked_add(&low, low, span) : vf_checked_add(&high, high, span)))
      return false;
  }
  *lowest = low;
  *highest = high;
  return true;
}

/* Passes an empty layout, and says what is wrong with any other that vf_count_within gave 0 for. */
static VF_NOINLINE vf_status check_empty(vf_ints sizes, const int64_t *strides, int64_t offset,
                                         int64_t length) {
  int64_t numel;
  VF_TRY(vf_count_elements(&numel, sizes));
  if (numel == 0 && offset >= 0) return VF_OK;
  return vf_error(VF_ERR_SHAPE,
                  "sizes %s with strides %s at offset %" PRId64
                  " reach outside the storage of %" PRId64 " elements",
                  vf_show_ints(sizes).text, vf_show_ints(vf_ints_of(strides, sizes.count)).text,
                  offset, length);
}

/* NULL strides are row-major. A stride that is never taken may be anything; it is kept only if
 * small enough that later arithmetic on it cannot overflow. */
static inline vf_tensor *lay_out(void *memory, vf_dtype dtype, vf_ints sizes,
                                 const int64_t *strides, int64_t offset, int64_t numel) {
  vf_tensor *tensor = memory;
  atomic_init(&tensor->references, 1);
  tensor->offset = offset;
  tensor->numel = numel;
  tensor->dtype = dtype;
  tensor->rank = (int)sizes.count;
  tensor->bound = 0;
  tensor->records = false;
  tensor->base = NULL;
  tensor->steps = tensor->labels = tensor->cache = NULL;
  int64_t *const own = tensor->strides = tensor->sizes + sizes.count;
  for (int64_t i = sizes.count - 1, dense = 1; i >= 0; i--) {
    const int64_t size = tensor->sizes[i] = sizes.items[i];
    own[i] = strides ? strides[i] : dense;
    if (!strides)
      dense *= vf_greater(size, 1);
    else if ((size == 1 || numel == 0) && vf_magnitude(own[i]) >= (uint64_t)1 << 56)
      own[i] = 0;
  }
  return tensor;
}

/* Most tensors have one view at a time, whose allocation would be a third of its cost. So a root
 * that is not borrowed has a slot for one after its storage, with up to one more axis than its own.
 * The slot is vacant while it counts no references. */
static vf_tensor *view_slot(vf_storage *storage) { return (vf_tensor *)(storage + 1); }

static bool has_view_slot(const vf_storage *storage) {
  return VF_WITH_VIEW_SLOTS && !storage->borrowed;
}

static size_t owned_root_bytes(int64_t rank) {
  return VF_ROOT_BYTES(rank) + (VF_WITH_VIEW_SLOTS ? VF_TENSOR_BYTES(rank + 1) : 0);
}

static inline vf_tensor *make_root(vf_tensor *tensor, vf_storage storage) {
  tensor->storage = (vf_storage *)(tensor->strides + tensor->rank);
  *tensor->storage = storage;
  tensor->storage->root = tensor;
  if (has_view_slot(&storage)) atomic_init(&view_slot(tensor->storage)->references, 0);
  return tensor;
}

vf_status vf_new_root(vf_tensor **result, vf_dtype dtype, vf_ints sizes, vf_backend *backend) {
  int64_t numel, bytes;
  if (!vf_is_dtype(dtype)) return vf_check_dtype(dtype);
  VF_TRY(vf_count_elements(&numel, sizes));
  if (!vf_checked_mul(&bytes, numel, vf_item_bytes(dtype)) || (uint64_t)bytes > PTRDIFF_MAX)
    return vf_error(VF_ERR_NOMEM, "%s%s has more bytes than memory can", vf_dtype_name(dtype),
                    vf_show_ints(sizes).text);
  const size_t head = owned_root_bytes(sizes.count);
  char *memory = vf_allocate(head + (backend ? 0 : VF_ALIGNMENT + (size_t)bytes));
  if (!memory) return VF_ERR_NOMEM;
  void *data = backend ? NULL : vf_align_pointer(memory + head);
  *result = make_root(lay_out(memory, dtype, sizes, NULL, 0, numel),
                      (vf_storage){.backend = backend, .data = data, .length = numel});
  (*result)->records = backend != NULL;
  return VF_OK;
}

vf_status vf_empty(vf_tensor **result, vf_dtype dtype, vf_ints sizes) {
  VF_REQUIRE(result);
  return vf_blame(__func__, vf_new_root(result, dtype, sizes, NULL));
}

static size_t data_bytes(const vf_tensor *root) {
  return (size_t)(root->numel * vf_item_bytes(root->dtype));
}

vf_status vf_zeros(vf_tensor **result, vf_dtype dtype, vf_ints sizes) {
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, vf_new_root(result, dtype, sizes, NULL)));
  memset((*result)->storage->data, 0, data_bytes(*result));
  return VF_OK;
}

vf_status vf_from_array(vf_tensor **result, vf_dtype dtype, vf_ints sizes, const void *data) {
  int64_t numel;
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, vf_count_elements(&numel, sizes)));
  if (numel > 0) VF_REQUIRE(data);
  VF_TRY(vf_blame(__func__, vf_new_root(result, dtype, sizes, NULL)));
  if (numel > 0) memcpy((*result)->storage->data, data, data_bytes(*result));
  return VF_OK;
}

/* Checks the caller's memory, and leaves in *strides the ones to use. */
static vf_status check_foreign(int64_t *numel, vf_shape *strides, vf_dtype dtype, vf_ints sizes,
                               vf_ints given, const void *memory) {
  VF_TRY(vf_check_dtype(dtype));
  VF_TRY(vf_count_elements(numel, sizes));
  if (given.count != 0 && (given.count != sizes.count || !given.items))
    return vf_error(VF_ERR_SHAPE, "there are %" PRId64 " strides for %" PRId64 " sizes",
                    given.count, sizes.count);
  if (*numel > 0 && !memory) return vf_error(VF_ERR_ARGUMENT, "the memory is NULL");
  if ((uintptr_t)memory % vf_dtype_size(dtype) != 0 && *numel > 0)
    return vf_error(VF_ERR_ARGUMENT, "the memory at %p is not aligned for %s", memory,
                    vf_dtype_name(dtype));
  if (given.count == 0)
    vf_row_major_strides(strides->items, sizes);
  else
    memcpy(strides->items, given.items, (size_t)given.count * sizeof(int64_t));
  return VF_OK;
}

vf_status vf_wrap(vf_tensor **result, vf_dtype dtype, vf_ints sizes, vf_ints strides, void *memory,
                  size_t bytes, int64_t offset, bool readonly, vf_deleter deleter, void *context) {
  int64_t numel;
  vf_shape steps;
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, check_foreign(&numel, &steps, dtype, sizes, strides, memory)));
  if (bytes > PTRDIFF_MAX)
    return vf_error(VF_ERR_ARGUMENT, "vf_wrap: no memory is %zu bytes long", bytes);
  const int64_t length = memory ? (int64_t)bytes / vf_item_bytes(dtype) : 0;
  if (vf_count_within(sizes, steps.items, offset, length) == 0)
    VF_TRY(vf_blame(__func__, check_empty(sizes, steps.items, offset, length)));
  void *block = vf_allocate(owned_root_bytes(sizes.count));
  if (!block) return vf_blame(__func__, VF_ERR_NOMEM);
  const vf_storage storage = {.data = memory,
                              .length = length,
                              .readonly = readonly,
                              .deleter = deleter,
                              .context = context};
  *result = make_root(lay_out(block, dtype, sizes, steps.items, offset, numel), storage);
  return VF_OK;
}

vf_status vf_borrowed_root(vf_tensor **result, void *room, vf_dtype dtype, vf_ints sizes,
                           vf_ints strides, void *data, bool readonly) {
  int64_t numel, lowest = 0, highest = -1;
  vf_shape steps;
  VF_TRY(check_foreign(&numel, &steps, dtype, sizes, strides, data));
  const int64_t limit = PTRDIFF_MAX / 16;
  if (numel > 0 &&
      (!vf_reach(&lowest, &highest, sizes, steps.items) || lowest < -limit || highest > limit))
    return vf_error(VF_ERR_SHAPE, "strides %s span more bytes than memory can",
                    vf_show_ints(vf_ints_of(steps.items, sizes.count)).text);
  const vf_storage storage = {.data = lowest ? (char *)data + lowest * vf_item_bytes(dtype) : data,
                              .length = highest - lowest + 1,
                              .readonly = readonly,
                              .borrowed = true};
  *result = make_root(lay_out(room, dtype, sizes, steps.items, -lowest, numel), storage);
  return VF_OK;
}

vf_status vf_borrow(vf_tensor **result, vf_slot *slot, vf_dtype dtype, vf_ints sizes,
                    vf_ints strides, void *data, bool readonly) {
  VF_REQUIRE(result);
  VF_REQUIRE(slot);
  return vf_blame(__func__, vf_borrowed_root(result, slot, dtype, sizes, strides, data, readonly));
}

void vf_geometry_of(vf_geometry *g, const vf_tensor *tensor) {
  g->rank = tensor->rank;
  g->offset = tensor->offset;
  g->sizes[0] = g->strides[0] = 1;
  g->origin[0] = VF_NEW_AXIS;
  for (int i = 0; i < tensor->rank; i++) {
    g->sizes[i] = tensor->sizes[i];
    g->strides[i] = tensor->strides[i];
    g->origin[i] = i;
  }
}

vf_status vf_check_inside(const vf_geometry *g, int64_t length) {
  const vf_ints sizes = vf_ints_of(g->sizes, g->rank);
  if (vf_count_within(sizes, g->strides, g->offset, length) > 0) return VF_OK;
  return check_empty(sizes, g->strides, g->offset, length);
}

/* Gives memory for a view, or NULL, and takes the view's reference to the root. The caller keeps
 * the root alive, so only one thread at a time finds its count at 1 and may have the slot. */
static inline void *obtain_view(vf_storage *storage, int rank) {
  vf_tensor *root = storage->root, *slot = view_slot(storage);
  const bool is_alone = atomic_fetch_add_explicit(&root->references, 1, memory_order_acquire) == 1;
  if (is_alone && has_view_slot(storage) && rank <= root->rank + 1 &&
      atomic_load_explicit(&slot->references, memory_order_relaxed) == 0 &&
      !vf_has_custom_allocator())
    return slot;
  void *memory = vf_allocate(VF_TENSOR_BYTES(rank));
  if (!memory) vf_release(root);
  return memory;
}

/* This must come before the view's reference to the root is dropped. */
static inline void free_view(vf_tensor *view) {
  if (has_view_slot(view->storage) && view == view_slot(view->storage))
    atomic_store_explicit(&view->references, 0, memory_order_relaxed);
  else
    vf_free(view);
}

vf_status vf_view_of(vf_tensor **result, const vf_tensor *source, const vf_geometry *g) {
  vf_storage *storage = source->storage;
  const vf_ints sizes = vf_ints_of(g->sizes, g->rank);
  const int64_t numel = vf_count_within(sizes, g->strides, g->offset, storage->length);
  if (numel == 0) VF_TRY(check_empty(sizes, g->strides, g->offset, storage->length));
  void *memory = obtain_view(storage, g->rank);
  if (!memory) return VF_ERR_NOMEM;
  vf_tensor *view = lay_out(memory, source->dtype, sizes, g->strides, g->offset, numel);
  view->storage = storage;
  *result = view;
  return VF_OK;
}

vf_status vf_host_copy(vf_tensor **result, const vf_tensor *source, vf_dtype dtype) {
  VF_TRY(vf_new_root(result, dtype, vf_all_sizes(source), NULL));
  vf_copy_array(vf_array_of(*result), vf_array_of(source));
  return VF_OK;
}

/* A write through vf_data is the one kind that the library does not see. */
vf_scalar vf_recall_number(const vf_tensor *tensor) {
  const vf_storage *storage = tensor->storage;
  uint16_t narrowed;
  vf_convert(&narrowed, tensor->dtype, &storage->number, VF_FLOAT32, 1);
  const bool changed = !storage->backend && narrowed != *(const uint16_t *)storage->data;
  return changed ? VF_NONE : vf_scalar_float(storage->number);
}

vf_tensor *vf_retain(const vf_tensor *tensor) {
  vf_tensor *shared = (vf_tensor *)tensor;
  if (shared) atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
  return shared;
}

/* The holder of the only reference needs no locked instruction: nobody else can add one. */
static inline bool drop_reference(vf_tensor *tensor) {
  return atomic_load_explicit(&tensor->references, memory_order_acquire) == 1 ||
         atomic_fetch_sub_explicit(&tensor->references, 1, memory_order_acq_rel) == 1;
}

static inline void detach(vf_attachment *attachment) {
  if (attachment) attachment->release(attachment);
}

/* A view holds its root, and a recorded one its base too. Bases can form a chain, which is followed
 * in a loop. A root has no base, so releasing one recurses no further. */
void vf_release(vf_tensor *tensor) {
  while (tensor && drop_reference(tensor)) {
    vf_storage *storage = tensor->storage;
    vf_tensor *next = tensor->base;
    detach(tensor->cache);
    detach(tensor->labels);
    detach(tensor->steps);
    if (vf_is_root(tensor)) {
      if (storage->deleter) storage->deleter(storage->context);
      if (!storage->borrowed) vf_free(tensor);
      return;
    }
    free_view(tensor);
    if (next) vf_release(storage->root);
    tensor = next ? next : storage->root;
  }
}

void vf_release_all(vf_tensor *const *tensors, int64_t count) {
  for (int64_t i = 0; i < count; i++) vf_release(tensors[i]);
}

void vf_tensor_list_release(vf_tensor_list *list) {
  if (!list) return;
  vf_release_all(list->items, list->count);
  vf_free(list->items);
  *list = (vf_tensor_list){NULL, 0};
}
