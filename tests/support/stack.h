/* Running a call on a small stack, to see that it fits or else faults at the guard page. */
#ifndef VF_TESTS_STACK_H
#define VF_TESTS_STACK_H

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

#define KIB ((size_t)1024)
#define SMALL_STACK (128 * KIB)
#define BELOW (256 * KIB)
#define PAINT 0x5a

/* A sanitizer's frames are far larger. */
#if defined(__SANITIZE_ADDRESS__) || defined(VF_NO_UNROLL)
#define SANITIZED true
#else
#define SANITIZED false
#endif

/* A stack with a guard page under it, and painted memory under that, which a child shares. */
static char *map_stack(size_t bytes, size_t page) {
  char *memory =
      mmap(NULL, BELOW + page + bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_true(memory != MAP_FAILED);
  memset(memory, PAINT, BELOW);
  assert_int_equal(mprotect(memory + BELOW, page, PROT_NONE), 0);
  return memory;
}

/* Runs `work` on such a stack, in a child. True if it returned, and false if it met the guard. */
static bool returns_on(size_t bytes, void *(*work)(void *), void *argument) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *memory = map_stack(bytes, page);
  const pid_t child = fork();
  if (child == 0) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *failure = &thread;
    (void)signal(SIGSEGV, SIG_DFL);
    if (!pthread_attr_init(&attributes) &&
        !pthread_attr_setstack(&attributes, memory + BELOW + page, bytes) &&
        !pthread_create(&thread, &attributes, work, argument))
      (void)pthread_join(thread, &failure);
    _exit(failure != NULL);
  }
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFEXITED(status) ? WEXITSTATUS(status) == 0 : WTERMSIG(status) == SIGSEGV);
  for (size_t i = 0; i < BELOW; i++)
    if (memory[i] != PAINT) fail_msg("a stack of %zu bytes was overrun", bytes);
  assert_int_equal(munmap(memory, BELOW + page + bytes), 0);
  return WIFEXITED(status);
}

#endif
