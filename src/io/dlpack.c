/* Importing and exporting tensors by DLPack, without a copy. */
#include <inttypes.h>
#include <string.h>
#include <viewfold/dlpack.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/tensor/tensor.h"
#include "core/text.h"
#include "io/dlpack_abi.h"

static DLDataType encode_dtype(vf_dtype dtype) {
  static const uint8_t codes[] = {[VF_KIND_BOOL] = kDLBool,
                                  [VF_KIND_UNSIGNED] = kDLUInt,
                                  [VF_KIND_SIGNED] = kDLInt,
                                  [VF_KIND_FLOAT] = kDLFloat};
  return (DLDataType){.code = dtype == VF_BFLOAT16 ? kDLBfloat : codes[vf_kind_of(dtype)],
                      .bits = (uint8_t)(8 * vf_item_bytes(dtype)),
                      .lanes = 1};
}

static vf_status decode_dtype(vf_dtype *result, DLDataType given) {
  for (vf_dtype dtype = VF_BOOL; dtype < VF_DTYPE_LIMIT; dtype++) {
    const DLDataType known = encode_dtype(dtype);
    if (known.code != given.code || known.bits != given.bits || given.lanes != 1) continue;
    *result = dtype;
    return VF_OK;
  }
  return vf_error(VF_ERR_DTYPE,
                  "the dtype has code %d%s, %d bits and %d lanes, but must be one lane of bool, "
                  "an integer of 8 to 64 bits, float16, bfloat16, float32 or float64",
                  given.code, given.code == kDLComplex ? " (complex)" : "", given.bits,
                  given.lanes);
}

/* Memory that is pinned for a GPU is still the host's. */
static vf_status check_device(DLDevice device) {
  const DLDeviceType type = device.device_type;
  if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost) return VF_OK;
  return vf_error(VF_ERR_UNSUPPORTED, "the device type is %d, but must be host memory (kDLCPU, 1)",
                  (int)type);
}

/* DLPack does not say how large the memory is, so the storage is what the strides reach. */
typedef struct extent {
  void *start;
  size_t bytes;
  int64_t offset; /* of the first element */
} extent;

static vf_status find_extent(extent *result, const DLTensor *source, int64_t numel, int64_t item) {
  if (!source->data) return vf_error(VF_ERR_ARGUMENT, "data is NULL, but there are elements");
  const vf_ints sizes = vf_ints_of(source->shape, source->ndim);
  const int64_t limit = PTRDIFF_MAX / 2 / item;
  int64_t lowest = 0, highest = numel - 1;
  const bool fits = (!source->strides || vf_reach(&lowest, &highest, sizes, source->strides)) &&
                    lowest > -limit && highest < limit && source->byte_offset < PTRDIFF_MAX / 2;
  const uintptr_t first = (uintptr_t)source->data + (uintptr_t)source->byte_offset;
  if (!fits || first < (uintptr_t)source->data || first <= (uintptr_t)(-lowest * item) ||
      UINTPTR_MAX - first < (uintptr_t)((highest + 1) * item))
    return vf_error(VF_ERR_SHAPE,
                    "shape %s with its strides and byte_offset %" PRIu64
                    " reaches outside the address space",
                    vf_show_ints(sizes).text, source->byte_offset);
  *result = (extent){(char *)source->data + source->byte_offset + lowest * item,
                     (size_t)((highest - lowest + 1) * item), -lowest};
  return VF_OK;
}

static vf_status import(vf_tensor **result, const DLTensor *source, bool readonly,
                        vf_deleter deleter, void *managed) {
  const vf_ints sizes = vf_ints_of(source->shape, source->ndim);
  const vf_ints strides = source->strides ? vf_ints_of(source->strides, source->ndim) : VF_NO_INTS;
  vf_dtype dtype;
  int64_t numel;
  extent memory = {NULL, 0, 0};
  VF_TRY(check_device(source->device));
  VF_TRY(decode_dtype(&dtype, source->dtype));
  VF_TRY(vf_count_elements(&numel, sizes));
  if (numel > 0) VF_TRY(find_extent(&memory, source, numel, vf_item_bytes(dtype)));
  if ((uintptr_t)memory.start % vf_dtype_size(dtype) != 0)
    return vf_error(VF_ERR_ARGUMENT, "the data at %p is not aligned to the %zu bytes of %s",
                    memory.start, vf_dtype_size(dtype), vf_dtype_name(dtype));
  return vf_wrap(result, dtype, sizes, strides, memory.start, memory.bytes, memory.offset, readonly,
                 deleter, managed);
}

static void delete_imported(void *context) {
  DLManagedTensor *managed = context;
  if (managed->deleter) managed->deleter(managed);
}

static void delete_imported_versioned(void *context) {
  DLManagedTensorVersioned *managed = context;
  if (managed->deleter) managed->deleter(managed);
}

vf_status vf_from_dlpack(vf_tensor **result, DLManagedTensor *managed) {
  VF_REQUIRE(result);
  VF_REQUIRE(managed);
  return vf_blame("from_dlpack",
                  import(result, &managed->dl_tensor, false, delete_imported, managed));
}

vf_status vf_from_dlpack_versioned(vf_tensor **result, DLManagedTensorVersioned *managed) {
  VF_REQUIRE(result);
  VF_REQUIRE(managed);
  if (managed->version.major != 1)
    return vf_error(VF_ERR_UNSUPPORTED,
                    "from_dlpack: the version is %" PRIu32 ".%" PRIu32 ", but must be 1.x",
                    managed->version.major, managed->version.minor);
  const bool readonly = managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY;
  return vf_blame("from_dlpack", import(result, &managed->dl_tensor, readonly,
                                        delete_imported_versioned, managed));
}

/* An export is one allocation: either of DLPack's two structs, then the sizes and the strides.
 * Those are copies, because a consumer may write to them. */
typedef struct exported {
  union {
    DLManagedTensor plain;
    DLManagedTensorVersioned versioned;
  };
  vf_tensor *tensor;
  int64_t geometry[];
} exported;

static vf_status start_export(exported **result, DLTensor *description, const vf_tensor *tensor) {
  if (tensor->bound > 0)
    return vf_error(VF_ERR_DIM_BIND, "the tensor has dims: make them positional with order first");
  if (tensor->storage->backend)
    return vf_error(VF_ERR_UNSUPPORTED, "the tensor is not on the host: move it there first");
  const size_t list_bytes = (size_t)tensor->rank * sizeof(int64_t);
  exported *block = vf_allocate(sizeof *block + 2 * list_bytes);
  if (!block) return VF_ERR_NOMEM;
  block->tensor = vf_retain(tensor);
  *description = (DLTensor){
      .data = vf_data(tensor),
      .device = {kDLCPU, 0},
      .ndim = tensor->rank,
      .dtype = encode_dtype(tensor->dtype),
      .shape = memcpy(block->geometry, tensor->sizes, list_bytes),
      .strides = memcpy(block->geometry + tensor->rank, tensor->strides, list_bytes),
  };
  *result = block;
  return VF_OK;
}

static void free_exported(exported *block) {
  vf_release(block->tensor);
  vf_free(block);
}

static void delete_exported(DLManagedTensor *managed) { free_exported(managed->manager_ctx); }

static void delete_exported_versioned(DLManagedTensorVersioned *managed) {
  free_exported(managed->manager_ctx);
}

vf_status vf_to_dlpack(DLManagedTensor **result, const vf_tensor *tensor) {
  exported *block;
  DLTensor description;
  VF_REQUIRE(result);
  VF_REQUIRE(tensor);
  if (vf_is_readonly(tensor))
    return vf_error(VF_ERR_READONLY,
                    "to_dlpack: the tensor is read-only, which only the versioned struct can say");
  VF_TRY(vf_blame("to_dlpack", start_export(&block, &description, tensor)));
  block->plain =
      (DLManagedTensor){.dl_tensor = description, .manager_ctx = block, .deleter = delete_exported};
  *result = &block->plain;
  return VF_OK;
}

vf_status vf_to_dlpack_versioned(DLManagedTensorVersioned **result, const vf_tensor *tensor) {
  exported *block;
  DLTensor description;
  VF_REQUIRE(result);
  VF_REQUIRE(tensor);
  VF_TRY(vf_blame("to_dlpack", start_export(&block, &description, tensor)));
  block->versioned = (DLManagedTensorVersioned){
      .version = {1, 0},
      .manager_ctx = block,
      .deleter = delete_exported_versioned,
      .flags = vf_is_readonly(tensor) ? DLPACK_FLAG_BITMASK_READ_ONLY : 0,
      .dl_tensor = description,
  };
  *result = &block->versioned;
  return VF_OK;
}
