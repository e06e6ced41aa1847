#include "core/memory.h"

#include <inttypes.h>
#include <string.h>

#include "core/error.h"

void *vf_allocate_array(int64_t count, size_t item_bytes) {
  int64_t bytes;
  if (vf_checked_mul(&bytes, count, (int64_t)item_bytes) && (uint64_t)bytes <= PTRDIFF_MAX)
    return vf_allocate((size_t)bytes);
  vf_set_message("out of memory for %" PRId64 " items of %zu bytes", count, item_bytes);
  return NULL;
}

void *vf_allocate_zeroed(int64_t count, size_t item_bytes) {
  void *memory = vf_allocate_array(count, item_bytes);
  return memory ? memset(memory, 0, (size_t)count * item_bytes) : NULL;
}
