#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "ops.h"

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)fputs("llama: ", stderr);
  (void)vfprintf(stderr, format, arguments);
  (void)fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

void check(int status) {
  if (status != NN_OK) fail("an op failed with status %d", status);
}

/* Every block stays on this list, so that a leak checker does not take it for lost. */
static struct block {
  struct block *next;
  max_align_t items[];
} * blocks;

void *allocate(int64_t count, size_t size) {
  const bool fits = (uint64_t)count <= (SIZE_MAX - sizeof(struct block)) / size;
  struct block *block = fits ? calloc(1, sizeof(struct block) + (size_t)count * size) : NULL;
  if (!block) fail("out of memory");
  block->next = blocks;
  blocks = block;
  return block->items;
}
