/* OpenMP rather than a pool of our own, so that a program which also uses it, as PyTorch does, has
 * one set of threads and not two that spin for the same cores. The price is three faults of gcc's
 * runtime, which this file works around: it crashes if it is unloaded, it hangs in the child of a
 * fork, and it ends the process if it cannot start a thread. */
#include "core/library/openmp.h"

#include "core/library/fork.h"
#include "core/library/loader.h"
#include "core/parallel.h"

#ifdef _OPENMP
#include <ctype.h>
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

/* ---- Unloading ---- */

/* Idle threads wait inside the runtime, so it has to stay when dlclose takes this library away. */
__attribute__((constructor)) static void keep_runtime_loaded(void) {
  vf_keep_loaded((void (*)(void))omp_get_max_threads);
}

/* ---- Forks ---- */

/* A child inherits the runtime's record of the threads that work for the forking thread, but not
 * those threads, and would wait for them for ever. */
static bool forked_before_load;

/* Linux flags a process from its fork until its next exec: see PF_FORKNOEXEC and proc(5). The flags
 * are the seventh field after the program's name, which may itself hold spaces and brackets.
 * Where they cannot be read, the safe answer is yes. */
static bool may_be_child_of_fork(void) {
  enum { FLAGS_FIELD = 7, FORKED_WITHOUT_EXEC = 0x40 };
  char line[256] = "";
  FILE *status = fopen("/proc/self/stat", "re");
  if (!status) return true;
  const size_t length = fread(line, 1, sizeof line - 1, status);
  (void)fclose(status);
  const char *field = length > 0 ? strrchr(line, ')') : NULL;
  for (int i = 0; field && i < FLAGS_FIELD; i++) field = strchr(field + 1, ' ');
  return !field || (strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC);
}

/* LLVM's runtime, whose header defines this macro, looks after forks itself. */
#ifdef KMP_VERSION_MAJOR
enum { RUNTIME_SURVIVES_FORK = true };
#else
enum { RUNTIME_SURVIVES_FORK = false };
#endif

__attribute__((constructor)) static void look_for_earlier_fork(void) {
  forked_before_load = !RUNTIME_SURVIVES_FORK && may_be_child_of_fork();
}

int vf_openmp_threads(int requested) {
  return vf_fork_depth() > 0 ? 1 : requested ? requested : omp_get_max_threads();
}

/* ---- Threads that cannot be started ---- */

/* The bytes in a setting such as "512M" or "64 k", or 0 if there is none. The default unit is K. */
static size_t read_size(const char *variable) {
  static const char units[] = "BKMG";
  const char *text = getenv(variable);
  if (!text) return 0;
  char *end;
  const size_t count = strtoul(text, &end, 10);
  while (isspace((unsigned char)*end)) end++;
  const char *unit = strchr(units, *end ? toupper((unsigned char)*end) : 'K');
  if (!unit) return 0;
  const int shift = 10 * (int)(unit - units);
  return count <= SIZE_MAX >> shift ? count << shift : 0;
}

/* What the runtime gives each of its threads, or 0 for the system's default. Like the runtime, this
 * reads the environment once, at load. */
static size_t stack_bytes;

__attribute__((constructor)) static void read_stack_size(void) {
  stack_bytes = read_size("OMP_STACKSIZE");
  if (!stack_bytes) stack_bytes = read_size("GOMP_STACKSIZE");
}

static void *wait_for_gate(void *gate) {
  pthread_mutex_lock(gate);
  pthread_mutex_unlock(gate);
  return NULL;
}

/* Starts up to `wanted` idle threads like the runtime's at once, ends them again, and says how many
 * there were. */
static int count_startable(int wanted) {
  pthread_t threads[VF_MAX_THREADS];
  pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
  pthread_attr_t kind;
  int started = 0;
  if (pthread_attr_init(&kind) != 0) return 0;
  if (stack_bytes) (void)pthread_attr_setstacksize(&kind, stack_bytes);
  pthread_mutex_lock(&gate);
  while (started < wanted && pthread_create(&threads[started], &kind, wait_for_gate, &gate) == 0)
    started++;
  pthread_mutex_unlock(&gate);
  for (int i = 0; i < started; i++) pthread_join(threads[i], NULL);
  pthread_attr_destroy(&kind);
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
