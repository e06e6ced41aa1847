/* Memory that is handed out in order, from any thread, and taken back all at once. */
#ifndef EMBED_ARENA_H
#define EMBED_ARENA_H

#include <stdatomic.h>
#include <stddef.h>

#define ARENA_ALIGNMENT 64

typedef struct arena {
  char *memory; /* aligned to ARENA_ALIGNMENT */
  size_t capacity;
  atomic_size_t used; /* store an earlier value to take back what came after it */
} arena;

/* NULL if there is no room. */
void *arena_take(arena *a, size_t bytes);

#endif
