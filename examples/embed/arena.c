#include "arena.h"

void *arena_take(arena *a, size_t bytes) {
  if (bytes > a->capacity) return NULL;
  const size_t padded = (bytes + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
  size_t start = atomic_load(&a->used);
  do {
    if (padded > a->capacity - start) return NULL;
  } while (!atomic_compare_exchange_weak(&a->used, &start, start + padded));
  return a->memory + start;
}
