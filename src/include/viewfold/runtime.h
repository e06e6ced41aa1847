/* Process-wide settings: threads, memory and the instruction set.
 * Change them while no other thread is inside the library. */
#ifndef VIEWFOLD_RUNTIME_H
#define VIEWFOLD_RUNTIME_H

#include <viewfold/base.h>

VF_BEGIN_DECLS

/* The most threads that one call may use; 0 restores the default. Results never depend on it. */
VF_API vf_status vf_set_threads(int count);
VF_API int vf_threads(void);

/* Must run task(job, i) for every i in [0, count), on any threads, and return when all are done. */
typedef void (*vf_parallel_for)(void *context, int count, void (*task)(void *job, int index),
                                void *job);

/* Replaces OpenMP; NULL restores it. Give the size of your pool to vf_set_threads. */
VF_API void vf_set_parallel_for(vf_parallel_for run, void *context);

typedef struct vf_allocator {
  size_t size; /* sizeof(vf_allocator) */
  void *context;
  /* Memory aligned as malloc's is, or NULL. Both may be called from several threads at once. */
  void *(*allocate)(void *context, size_t bytes);
  void (*free)(void *context, void *memory, size_t bytes);
} vf_allocator;

/* Replaces malloc; NULL restores it. A block goes back to the allocator that made it, so the
 * struct must outlive its blocks. */
VF_API vf_status vf_set_allocator(const vf_allocator *allocator);

/* The instruction set in use: "baseline", "avx2", "avx512" or "neon". It is the best that the
 * processor has, capped by the environment variable VIEWFOLD_ISA as it was at the first call. */
VF_API const char *vf_isa_name(void);

VF_END_DECLS

#endif
