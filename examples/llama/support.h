/* Errors and memory. This is a program, so an error ends it, and memory is kept until it ends. */
#ifndef LLAMA_SUPPORT_H
#define LLAMA_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

/* Prints a message as printf would, and exits with status 1. */
_Noreturn void fail(const char *format, ...);

/* Fails unless an op returned NN_OK. */
void check(int status);

/* Zeroed room for `count` items of `size` bytes. */
void *allocate(int64_t count, size_t size);

#endif
