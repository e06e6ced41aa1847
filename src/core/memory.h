/* Every allocation of the library, so that vf_set_allocator sees them all. */
#ifndef VF_CORE_MEMORY_H
#define VF_CORE_MEMORY_H

#include "core/common.h"

/* The alignment of tensor data and scratch: a cache line, and the widest vector. */
#define VF_ALIGNMENT 64

/* On NULL the message is set, and the caller returns VF_ERR_NOMEM. */
VF_INTERNAL void *vf_allocate(size_t bytes);
VF_INTERNAL void *vf_allocate_array(int64_t count, size_t item_bytes);
VF_INTERNAL void *vf_allocate_zeroed(int64_t count, size_t item_bytes);

/* Accepts NULL. */
VF_INTERNAL void vf_free(const void *memory);

/* Whether the program has set an allocator, which is then to see every tensor come and go. */
VF_INTERNAL bool vf_has_custom_allocator(void);

static inline char *vf_align_pointer(void *pointer) {
  return (char *)pointer + (-(uintptr_t)pointer & (VF_ALIGNMENT - 1));
}

#endif
