/* Where memory comes from: malloc, or the allocator that a program has set. */
#include <viewfold/runtime.h>

#include "core/error.h"
#include "core/library/blocks.h"
#include "core/memory.h"

/* Precedes each block, so that it goes back to the allocator that made it. */
typedef struct header {
  _Alignas(16) const vf_allocator *allocator;
  size_t bytes;
} header;

static const vf_allocator *current;

vf_status vf_set_allocator(const vf_allocator *allocator) {
  if (allocator &&
      (allocator->size < sizeof *allocator || !allocator->allocate || !allocator->free))
    return vf_error(VF_ERR_ARGUMENT, "vf_set_allocator: set size, allocate and free");
  current = allocator;
  return VF_OK;
}

bool vf_has_custom_allocator(void) { return current != NULL; }

void *vf_allocate(size_t bytes) {
  const vf_allocator *allocator = current;
  size_t total = bytes + sizeof(header);
  header *block = NULL;
  if (bytes < PTRDIFF_MAX - sizeof(header))
    block = allocator ? allocator->allocate(allocator->context, total) : vf_obtain_block(&total);
  if (!block) {
    vf_set_message("out of memory for %zu bytes", bytes);
    return NULL;
  }
  *block = (header){allocator, total};
  return block + 1;
}

void vf_free(const void *memory) {
  if (!memory) return;
  header *block = (header *)memory - 1;
  if (block->allocator)
    block->allocator->free(block->allocator->context, block, block->bytes);
  else
    vf_return_block(block, block->bytes);
}
