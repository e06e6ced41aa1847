/* A pool of threads that runs one job at a time. */
#ifndef EMBED_POOL_H
#define EMBED_POOL_H

#include <pthread.h>
#include <stdbool.h>

#define POOL_MAX_WORKERS 15

typedef struct pool {
  int worker_count;
  pthread_t workers[POOL_MAX_WORKERS];
  pthread_mutex_t lock; /* guards the rest */
  pthread_cond_t changed;
  void (*task)(void *job, int index);
  void *job;
  int workers_ready, unclaimed, unfinished;
  long jobs_run;
  bool stopping;
} pool;

/* Starts as many of the workers as the system allows. The caller of pool_run works too. */
void pool_start(pool *p, int worker_count);
void pool_stop(pool *p);

/* Runs task(job, i) for each i in [0, count), and waits for them all. */
void pool_run(pool *p, int count, void (*task)(void *job, int index), void *job);

#endif
