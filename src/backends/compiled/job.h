/* One call of a program: its streams and loops, how those are shared out, and the launches. */
#ifndef VF_BACKENDS_COMPILED_JOB_H
#define VF_BACKENDS_COMPILED_JOB_H

#include "backends/compiled/programs.h"
#include "backends/compiled/text/work.h"
#include "core/strided/walk.h"
#include "core/tensor/tensor.h"

typedef struct vf_job {
  vf_device *device;
  const vf_program *program;
  bool in_order;                          /* a lane's elements must all be taken by one work item */
  int count;                              /* of the streams */
  const vf_tensor *tensors[VF_MAX_PORTS]; /* of the streams; NULL for those without one */
  vf_work work;
} vf_job;

/* Fails if the program did not compile. */
vf_status vf_begin_job(vf_job *job, vf_device *device, const vf_program *program);

/* Each adds the next stream: a tensor, a constant, or a result that is not stored. At least one
 * must be a tensor, and no tensor is empty. */
void vf_add_tensor(vf_job *job, const vf_tensor *tensor);
void vf_add_number(vf_job *job, vf_dtype dtype, const void *element, vf_dtype element_dtype);
void vf_add_unwanted(vf_job *job);

/* The walks have the streams' strides, from lane to lane and through a lane. */
vf_status vf_run_job(vf_job *job, const vf_walk *lanes, const vf_walk *steps);

#endif
