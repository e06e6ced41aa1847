#include "heap_calls.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

/* NOLINTBEGIN(*-reserved-identifier, cert-dcl*): the sanitizers and glibc chose these names. */
#ifdef SANITIZED
static atomic_long calls;
long heap_calls(void) { return calls; }

/* A sanitizer owns malloc, and calls this after each allocation. */
void __sanitizer_malloc_hook(const volatile void *memory, size_t bytes) {
  (void)memory, (void)bytes;
  calls++;
}

#elif defined(__GLIBC__)
static atomic_long calls;
long heap_calls(void) { return calls; }

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);

static void *counted(void *memory) {
  calls++;
  return memory;
}

void *malloc(size_t bytes) { return counted(__libc_malloc(bytes)); }
void *calloc(size_t count, size_t bytes) { return counted(__libc_calloc(count, bytes)); }
void *realloc(void *memory, size_t bytes) { return counted(__libc_realloc(memory, bytes)); }

void *aligned_alloc(size_t alignment, size_t bytes) {
  return counted(__libc_memalign(alignment, bytes));
}

int posix_memalign(void **memory, size_t alignment, size_t bytes) {
  *memory = aligned_alloc(alignment, bytes);
  return *memory ? 0 : ENOMEM;
}

#else
long heap_calls(void) { return -1; }
#endif
/* NOLINTEND(*-reserved-identifier, cert-dcl*) */
