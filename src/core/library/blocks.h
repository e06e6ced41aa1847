/* The default allocator: the C library's, made quicker for large blocks. */
#ifndef VF_CORE_LIBRARY_BLOCKS_H
#define VF_CORE_LIBRARY_BLOCKS_H

#include <stdlib.h>

#define VF_LARGE_BLOCK ((size_t)256 << 10)

/* May give a somewhat larger block, and then raises *bytes. NULL if there is no memory. */
void *vf_obtain_large_block(size_t *bytes);
void vf_return_large_block(void *memory, size_t bytes);

static inline void *vf_obtain_block(size_t *bytes) {
  return *bytes < VF_LARGE_BLOCK ? malloc(*bytes) : vf_obtain_large_block(bytes);
}

static inline void vf_return_block(void *memory, size_t bytes) {
  if (bytes < VF_LARGE_BLOCK)
    free(memory);
  else
    vf_return_large_block(memory, bytes);
}

#endif
