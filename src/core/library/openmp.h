/* The library's own threads. Without OpenMP there is only the caller's. */
#ifndef VF_CORE_LIBRARY_OPENMP_H
#define VF_CORE_LIBRARY_OPENMP_H

#include <stdint.h>

/* The least work that pays for one more of these threads: see VF_WORK_PER_THREAD. */
int64_t vf_openmp_work_per_thread(void);

/* The most threads of one call, given the argument of vf_set_threads. */
int vf_openmp_threads(int requested);

/* Runs task(job, i) for every i in [0, count), on up to `count` threads. No more than `allowed`
 * are kept waiting for the next call. */
void vf_openmp_for(int count, int allowed, void (*task)(void *job, int index), void *job);

#endif
