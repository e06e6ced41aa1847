/* Where memory comes from: malloc, or the allocator that a program has set. */
#include <stdlib.h>
#include <sys/mman.h>
#include <viewfold/runtime.h>

#include "core/error.h"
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

/* Faulting in small pages costs more than most ops do, so large blocks ask for huge ones. */
static void prefer_huge_pages(char *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const size_t huge_page = (size_t)2 << 20;
  if (bytes < 2 * huge_page) return;
  const size_t lead = -(uintptr_t)memory & (huge_page - 1);
  (void)madvise(memory + lead, (bytes - lead) & -huge_page, MADV_HUGEPAGE);
#else
  (void)memory, (void)bytes;
#endif
}

void *vf_allocate(size_t bytes) {
  const vf_allocator *allocator = current;
  const size_t total = bytes + sizeof(header);
  header *block = NULL;
  if (bytes < PTRDIFF_MAX - sizeof(header))
    block = allocator ? allocator->allocate(allocator->context, total) : malloc(total);
  if (!block) {
    vf_set_message("out of memory for %zu bytes", bytes);
    return NULL;
  }
  if (!allocator) prefer_huge_pages((char *)block, total);
  *block = (header){allocator, total};
  return block + 1;
}

void vf_free(const void *memory) {
  if (!memory) return;
  header *block = (header *)memory - 1;
  if (block->allocator)
    block->allocator->free(block->allocator->context, block, block->bytes);
  else
    free(block);
}
