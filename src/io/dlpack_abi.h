/* The system's DLPack header, completed with the parts of DLPack 1.0 that older ones lack. */
#ifndef VF_IO_DLPACK_ABI_H
#define VF_IO_DLPACK_ABI_H

#include <dlpack/dlpack.h>

#ifndef DLPACK_MAJOR_VERSION
#define DLPACK_MAJOR_VERSION 1
#define DLPACK_FLAG_BITMASK_READ_ONLY 1U
#define DLPACK_FLAG_BITMASK_IS_COPIED 2U

typedef struct DLPackVersion {
  uint32_t major, minor;
} DLPackVersion;

struct DLManagedTensorVersioned {
  DLPackVersion version;
  void *manager_ctx;
  void (*deleter)(struct DLManagedTensorVersioned *self);
  uint64_t flags;
  DLTensor dl_tensor;
};

#if DLPACK_VERSION < 80
enum { kDLBool = 6 };
#endif
#endif

/* DLPack 1.0 and 1.1 declare only the struct. C11 lets this repeat the typedef of later ones. */
typedef struct DLManagedTensorVersioned DLManagedTensorVersioned;

#endif
