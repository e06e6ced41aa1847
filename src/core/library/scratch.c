/* The scratch that a kernel asks for, from the heap. */
#include "core/call.h"
#include "core/memory.h"

typedef struct vf_scratch_block {
  struct vf_scratch_block *older;
  size_t capacity;
} block;

/* A new block also has room for all that is out on loan, so after a few rewinds one block serves
 * the whole kernel. */
static bool add_block(vf_call *call, size_t bytes) {
  const size_t capacity = bytes + (call->scratch ? call->scratch->capacity : 0);
  block *fresh = vf_allocate(sizeof(block) + VF_ALIGNMENT + capacity);
  if (!fresh) return false;
  *fresh = (block){call->scratch, capacity};
  call->scratch = fresh;
  call->scratch_used = 0;
  return true;
}

void *vf_scratch(vf_call *call, size_t bytes) {
  if (bytes > PTRDIFF_MAX / 2) {
    vf_fail(call, VF_ERR_NOMEM, "out of memory for %zu bytes of scratch", bytes);
    return NULL;
  }
  bytes = (size_t)vf_align_up((int64_t)bytes, VF_ALIGNMENT);
  const bool fits = call->scratch && bytes <= call->scratch->capacity - call->scratch_used;
  if (!fits && !add_block(call, bytes)) return NULL;
  char *memory = vf_align_pointer(call->scratch + 1) + call->scratch_used;
  call->scratch_used += bytes;
  return memory;
}

void vf_free_scratch(vf_call *call, bool keep_largest) {
  block **link = keep_largest ? &call->scratch->older : &call->scratch;
  while (*link) {
    block *spent = *link;
    *link = spent->older;
    vf_free(spent);
  }
  call->scratch_used = 0;
}
