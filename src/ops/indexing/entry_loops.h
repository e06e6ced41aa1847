/* The innermost loop of every op that takes an index. */
#ifndef VF_OPS_INDEXING_ENTRY_LOOPS_H
#define VF_OPS_INDEXING_ENTRY_LOOPS_H

#include <viewfold/kernel.h>

/* COPY takes any dtype, ADD those of 32 and 64 bits, and the others float32 and those of 64. */
typedef enum vf_update {
  VF_UPDATE_COPY,
  VF_UPDATE_ADD,
  VF_UPDATE_MULTIPLY,
  VF_UPDATE_MAXIMUM,
  VF_UPDATE_MINIMUM
} vf_update;

/* A negative entry counts from the end. */
static inline int64_t vf_wrap_entry(int64_t entry, int64_t size) {
  return entry < 0 ? entry + size : entry;
}

/* An entry, once wrapped into [0, size), moves the target or the source by this many elements. */
typedef struct vf_entry_job {
  int64_t size, to_stride, from_stride;
  vf_scalar alpha; /* a float only for floats, and never VF_SCALAR_UINT for them */
} vf_entry_job;

/* Its context is a vf_entry_job, and its planes are the target, the source and the entries. */
vf_tile_fn *vf_entry_loop(vf_update update, vf_dtype dtype);

#endif
