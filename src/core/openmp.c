/* OpenMP rather than a pool of our own, so that a program which also uses it, as PyTorch does, has
 * one set of threads and not two that spin for the same cores. The price is two faults of gcc's
 * runtime, which this file works around: it hangs in the child of a fork, and it ends the process
 * if it cannot start a thread. */
#include "core/openmp.h"

#include "core/parallel.h"

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct loop {
  int count, allowed;
  void (*task)(void *job, int index);
  void *job;
} loop;

/* ---- Forks ---- */

/* A child inherits the runtime's record of the threads that work for the forking thread, but not
 * those threads, and would wait for them for ever. */
static bool forked_since_load, forked_before_load;

static void note_fork(void) { forked_since_load = true; }

/* Linux flags a process from its fork until its next exec: see PF_FORKNOEXEC and proc(5). The flags
 * are the seventh field after the program's name, which may itself hold spaces and brackets. */
static bool is_child_of_fork(void) {
  enum { FLAGS_FIELD = 7, FORKED_WITHOUT_EXEC = 0x40 };
  char line[256] = "";
  FILE *status = fopen("/proc/self/stat", "re");
  if (!status) return false;
  const size_t length = fread(line, 1, sizeof line - 1, status);
  (void)fclose(status);
  const char *field = length > 0 ? strrchr(line, ')') : NULL;
  for (int i = 0; field && i < FLAGS_FIELD; i++) field = strchr(field + 1, ' ');
  return field && (strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC);
}

__attribute__((constructor)) static void watch_forks(void) {
  forked_before_load = is_child_of_fork();
  (void)pthread_atfork(NULL, NULL, note_fork);
}

int vf_openmp_threads(int requested) {
  return forked_since_load ? 1 : requested ? requested : omp_get_max_threads();
}

/* ---- Threads that cannot be started ---- */

static void *wait_for_gate(void *gate) {
  pthread_mutex_lock(gate);
  pthread_mutex_unlock(gate);
  return NULL;
}

/* Starts up to `wanted` idle threads at once, ends them again, and says how many there were. */
static int count_startable(int wanted) {
  pthread_t threads[VF_MAX_THREADS];
  pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
  int started = 0;
  pthread_mutex_lock(&gate);
  while (started < wanted && pthread_create(&threads[started], NULL, wait_for_gate, &gate) == 0)
    started++;
  pthread_mutex_unlock(&gate);
  for (int i = 0; i < started; i++) pthread_join(threads[i], NULL);
  return started;
}

/* Each caller has its own team. The runtime ends the threads that a loop leaves out, and starts
 * them again for the next, so a team keeps its size for as long as `allowed` lets it.
 *
 * Before a team grows, its new threads are tried out. If some fail, it takes half of those that
 * started, to leave the program some room, and never grows past that. */
static int resize_team(int wanted, int allowed) {
  static _Thread_local int size = 1, limit = VF_MAX_THREADS;
  size = (int)vf_lesser(size, allowed);
  const int more = (int)vf_lesser(wanted, limit) - size;
  if (more <= 0) return size;
  const int started = count_startable(more);
  if (started < more) limit = size + started / 2;
  size = (int)vf_lesser(wanted, limit);
  return size;
}

/* ---- The loop ---- */

static void *run_loop(void *context) {
  const loop *l = context;
#pragma omp parallel for num_threads(resize_team(l->count, l->allowed)) schedule(static)
  for (int i = 0; i < l->count; i++) l->task(l->job, i);
  return NULL;
}

/* The parent of a process that was forked before it loaded this library may have used OpenMP. A new
 * thread has no record of the parent's team, so it can safely lead one of its own. */
void vf_openmp_for(int count, int allowed, void (*task)(void *job, int index), void *job) {
  loop l = {count, allowed, task, job};
  pthread_t leader;
  if (!forked_before_load)
    run_loop(&l);
  else if (pthread_create(&leader, NULL, run_loop, &l) == 0)
    pthread_join(leader, NULL);
  else
    for (int i = 0; i < count; i++) task(job, i);
}

/* A team that is started for one call takes far longer to set going than one that waits. */
int64_t vf_openmp_work_per_thread(void) {
  return forked_before_load ? (int64_t)32 * VF_WORK_PER_THREAD : VF_WORK_PER_THREAD;
}

#else
int vf_openmp_threads(int requested) {
  (void)requested;
  return 1;
}

void vf_openmp_for(int count, int allowed, void (*task)(void *job, int index), void *job) {
  (void)allowed;
  for (int i = 0; i < count; i++) task(job, i);
}

int64_t vf_openmp_work_per_thread(void) { return VF_WORK_PER_THREAD; }
#endif
