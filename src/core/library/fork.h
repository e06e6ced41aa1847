/* Locks that a child of fork can use, whatever its parent's other threads were doing.
 *
 * Those threads do not exist in the child, so a lock that one of them held would never be released.
 * The usual cure is to take every lock before the fork. That could deadlock here: locks are held
 * across calls of drivers and allocators, which may fork or have fork handlers themselves. Instead,
 * the child starts each lock afresh when it first wants it.
 *
 * So what a lock guards must be usable at every instant: unlink a thing before freeing it, and fill
 * it in before linking it. A thread that is lost midway then only leaks what it had in hand. */
#ifndef VF_CORE_LIBRARY_FORK_H
#define VF_CORE_LIBRARY_FORK_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* 0 in the process that loaded the library, 1 in its children, 2 in theirs, and so on. */
unsigned vf_fork_depth(void);

/* Locks `mutex`, which pthread_mutex_unlock releases. `depth` goes with the mutex and starts as 0:
 * it is the vf_fork_depth of the process that used the mutex last. */
void vf_lock(pthread_mutex_t *mutex, atomic_uint *depth);

/* Keeps the compiler from moving a later store ahead of an earlier one, where a fork between the
 * two would show it. */
static inline void vf_order_for_fork(void) { atomic_signal_fence(memory_order_seq_cst); }

typedef struct vf_once {
  pthread_mutex_t lock;
  atomic_uint lock_depth;
  atomic_bool done;
} vf_once;

/* As pthread_once, which in some C libraries hangs the child of a fork that came during `set_up`.
 * Here that child calls `set_up` again. */
void vf_run_once(vf_once *once, void (*set_up)(void));

#endif
