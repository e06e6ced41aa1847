#include "pool.h"

/* The lock is held on entry and on return, but not while a task runs. */
static void work_or_wait(pool *p) {
  if (p->unclaimed == 0) {
    pthread_cond_wait(&p->changed, &p->lock);
    return;
  }
  const int index = --p->unclaimed;
  pthread_mutex_unlock(&p->lock);
  p->task(p->job, index);
  pthread_mutex_lock(&p->lock);
  if (--p->unfinished == 0) pthread_cond_broadcast(&p->changed);
}

static void *serve(void *context) {
  pool *p = context;
  pthread_mutex_lock(&p->lock);
  p->workers_ready++;
  pthread_cond_broadcast(&p->changed);
  while (!p->stopping) work_or_wait(p);
  pthread_mutex_unlock(&p->lock);
  return NULL;
}

void pool_start(pool *p, int worker_count) {
  *p = (pool){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
  while (p->worker_count < worker_count && p->worker_count < POOL_MAX_WORKERS &&
         pthread_create(&p->workers[p->worker_count], NULL, serve, p) == 0)
    p->worker_count++;
  /* A thread may allocate as it starts, and that should be over before the first run. */
  pthread_mutex_lock(&p->lock);
  while (p->workers_ready < p->worker_count) pthread_cond_wait(&p->changed, &p->lock);
  pthread_mutex_unlock(&p->lock);
}

void pool_stop(pool *p) {
  pthread_mutex_lock(&p->lock);
  p->stopping = true;
  pthread_cond_broadcast(&p->changed);
  pthread_mutex_unlock(&p->lock);
  for (int i = 0; i < p->worker_count; i++) pthread_join(p->workers[i], NULL);
}

void pool_run(pool *p, int count, void (*task)(void *job, int index), void *job) {
  pthread_mutex_lock(&p->lock);
  p->task = task;
  p->job = job;
  p->unclaimed = p->unfinished = count;
  p->jobs_run++;
  pthread_cond_broadcast(&p->changed);
  while (p->unfinished > 0) work_or_wait(p);
  pthread_mutex_unlock(&p->lock);
}
