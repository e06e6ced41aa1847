#include "core/parallel.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <viewfold/runtime.h>

#include "core/error.h"
#include "core/library/openmp.h"

static atomic_int requested_threads;
static vf_parallel_for pool;
static void *pool_context;

/* A kernel that calls an op must not wait on the pool that it is running in. */
static _Thread_local bool inside_team;

vf_status vf_set_threads(int count) {
  if (count < 0 || count > VF_MAX_THREADS)
    return vf_error(VF_ERR_ARGUMENT, "vf_set_threads: count is %d, but must be in [0, %d]", count,
                    VF_MAX_THREADS);
  atomic_store(&requested_threads, count);
  return VF_OK;
}

int vf_threads(void) {
  const int requested = atomic_load_explicit(&requested_threads, memory_order_relaxed);
  return pool && requested ? requested : vf_openmp_threads(requested);
}

void vf_set_parallel_for(vf_parallel_for run, void *context) {
  pool = run;
  pool_context = context;
}

typedef struct team {
  const char *name;
  vf_range_fn *run;
  void *job;
  int64_t count;
  int size;
  fenv_t environment;   /* the caller's rounding and flush-to-zero modes */
  pthread_mutex_t lock; /* guards the rest */
  int failed_member;
  vf_status status;
  char message[VF_MESSAGE_BYTES];
} team;

static vf_status run_range(const char *name, vf_range_fn *run, void *job, int64_t first,
                           int64_t last) {
  vf_call call = {.name = name};
  const vf_status status = run(&call, job, first, last);
  vf_call_end(&call);
  return status;
}

static void run_member(void *context, int member) {
  team *t = context;
  fenv_t own;
  (void)fegetenv(&own);
  (void)fesetenv(&t->environment);
  inside_team = true;
  const vf_status status = run_range(t->name, t->run, t->job, vf_share(t->count, t->size, member),
                                     vf_share(t->count, t->size, member + 1));
  inside_team = false;
  (void)fesetenv(&own);
  if (status == VF_OK) return;
  pthread_mutex_lock(&t->lock);
  if (member < t->failed_member) {
    t->failed_member = member;
    t->status = status;
    (void)snprintf(t->message, sizeof t->message, "%s", vf_last_error());
  }
  pthread_mutex_unlock(&t->lock);
}

static vf_status run_team(team *t) {
  if (pool)
    pool(pool_context, t->size, run_member, t);
  else
    vf_openmp_for(t->size, vf_threads(), run_member, t);
  return t->status == VF_OK ? VF_OK : vf_error(t->status, "%s", t->message);
}

int vf_team_size(int64_t count, int64_t work) {
  if (count < 2 || work / VF_WORK_PER_THREAD < 2 || inside_team) return 1;
  const int64_t useful = work / (pool ? VF_WORK_PER_THREAD : vf_openmp_work_per_thread());
  return (int)vf_clamped(vf_lesser(count, useful), 1, vf_threads());
}

vf_status vf_parallel(const char *name, int64_t count, int64_t work, vf_range_fn *run, void *job) {
  const int size = vf_team_size(count, work);
  if (size == 1) return run_range(name, run, job, 0, count);
  team t = {.name = name,
            .run = run,
            .job = job,
            .count = count,
            .size = size,
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .failed_member = size};
  (void)fegetenv(&t.environment);
  return run_team(&t);
}
