/* Faulting in a result's pages costs more than most ops do, and the C library hands large blocks
 * back to the system. So the latest few are kept as spares, and new ones ask for huge pages. */
#include "core/library/blocks.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "core/common.h"

#define MOST_SPARES 8
#define MOST_SPARE_BYTES ((size_t)128 << 20)

typedef struct block {
  void *memory;
  size_t bytes;
} block;

static block spares[MOST_SPARES]; /* newest first */

/* A thread that finds the spares busy does without them, so nothing waits, not even after fork. */
static atomic_flag busy = ATOMIC_FLAG_INIT;

static block take_spare(size_t bytes) {
  block found = {NULL, bytes};
  if (atomic_flag_test_and_set(&busy)) return found;
  for (int i = 0; i < MOST_SPARES && !found.memory; i++) {
    if (spares[i].bytes < bytes || spares[i].bytes - bytes > bytes / 8) continue;
    found = spares[i];
    spares[i] = (block){0};
  }
  atomic_flag_clear(&busy);
  return found;
}

/* Puts `newest` in front, and frees the blocks for which `room` does not suffice. */
static void keep_spares(block newest, size_t room) {
  if (atomic_flag_test_and_set(&busy)) {
    free(newest.memory);
    return;
  }
  block all[1 + MOST_SPARES] = {newest};
  memcpy(all + 1, spares, sizeof spares);
  memset(spares, 0, sizeof spares);
  for (int i = 0, kept = 0; i < VF_COUNT(all); i++) {
    if (all[i].memory && all[i].bytes <= room && kept < MOST_SPARES) {
      room -= all[i].bytes;
      spares[kept++] = all[i];
    } else {
      free(all[i].memory);
    }
  }
  atomic_flag_clear(&busy);
}

static void drop_spares(void) { keep_spares((block){0}, 0); }

#ifdef __GNUC__
__attribute__((destructor)) static void on_unload(void) { drop_spares(); }
#endif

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

void *vf_obtain_large_block(size_t *bytes) {
  const block spare = take_spare(*bytes);
  *bytes = spare.bytes;
  if (spare.memory) return spare.memory;
  void *memory = malloc(*bytes);
  if (!memory) {
    drop_spares();
    memory = malloc(*bytes);
  }
  if (memory) prefer_huge_pages(memory, *bytes);
  return memory;
}

void vf_return_large_block(void *memory, size_t bytes) {
  keep_spares((block){memory, bytes}, MOST_SPARE_BYTES);
}
