#include "core/library/fork.h"

/* It changes only in a new child, which has a single thread. */
static unsigned fork_depth;

/* Keeps two threads of a child from both starting one lock afresh. */
static pthread_mutex_t renewing = PTHREAD_MUTEX_INITIALIZER;

static void enter_child(void) {
  fork_depth++;
  pthread_mutex_init(&renewing, NULL);
}

__attribute__((constructor)) static void watch_forks(void) {
  (void)pthread_atfork(NULL, NULL, enter_child);
}

unsigned vf_fork_depth(void) { return fork_depth; }

static void renew(pthread_mutex_t *mutex, atomic_uint *depth) {
  pthread_mutex_lock(&renewing);
  if (atomic_load(depth) != fork_depth) {
    pthread_mutex_init(mutex, NULL);
    atomic_store(depth, fork_depth);
  }
  pthread_mutex_unlock(&renewing);
}

void vf_lock(pthread_mutex_t *mutex, atomic_uint *depth) {
  if (atomic_load(depth) != fork_depth) renew(mutex, depth);
  pthread_mutex_lock(mutex);
}

void vf_run_once(vf_once *once, void (*set_up)(void)) {
  if (atomic_load(&once->done)) return;
  vf_lock(&once->lock, &once->lock_depth);
  if (!atomic_load(&once->done)) set_up();
  atomic_store(&once->done, true);
  pthread_mutex_unlock(&once->lock);
}
