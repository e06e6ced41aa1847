/* A file in memory, read from front to back. Numbers have this machine's byte order. */
#ifndef LLAMA_FILE_H
#define LLAMA_FILE_H

#include <stddef.h>
#include <stdint.h>

struct file {
  const char *path;
  const char *next;
  size_t left; /* bytes from `next` to the end */
};

struct file open_file(const char *path);

/* The next `count` items of `size` bytes. It fails if the file has fewer. */
const void *take(struct file *file, int64_t count, uint64_t size);
int32_t take_int32(struct file *file);

/* Fails if anything is left. */
void expect_end(const struct file *file);

#endif
