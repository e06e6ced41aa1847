/* One call on a device that compiles: its streams and their axes, and the launches of one stage. */
#ifndef VF_BACKENDS_COMPILED_JOB_H
#define VF_BACKENDS_COMPILED_JOB_H

#include "backends/compiled/programs.h"
#include "backends/compiled/text/work.h"
#include "core/tensor/tensor.h"

typedef struct vf_job_axis {
  vf_work_loop loop;
  uint64_t broadcast; /* a bit for each stream that has no more than one position on it */
} vf_job_axis;

/* It is too large for a small stack. */
typedef struct vf_job {
  vf_device *device;
  vf_recipe recipe; /* without lines or a specialty, which are a stage's */
  bool scans;       /* a row has one work item, or one for each part */
  bool in_order;    /* and it has no parts */
  bool has_brackets;
  int count, operand_count;                 /* of the streams */
  const vf_tensor *tensors[VF_MAX_TENSORS]; /* of the streams; NULL for those without one */
  void *values, *flag;                      /* the handles of two more buffers, or NULL */
  int leading, rank;
  vf_job_axis axes[VF_MAX_RANK]; /* the leading ones, and then those of a lane. None is of size 1 */
  int buffer_count;
  vf_work work; /* last, since the offsets of the buffers may reach past it */
} vf_job;

/* For the caller to free; NULL for want of memory. */
vf_job *vf_new_job(vf_device *device, const vf_recipe *recipe, int buffer_count);

/* Each adds the next stream: a tensor, a constant, or a result that is not stored. At least one
 * must be a tensor, and no tensor is empty. */
void vf_add_tensor(vf_job *job, const vf_tensor *tensor);
void vf_add_number(vf_job *job, vf_dtype dtype, const void *element, vf_dtype element_dtype);
void vf_add_unwanted(vf_job *job);

/* The program of a stage, for the job's present nests. It may be one that did not compile. */
vf_status vf_find_stage_program(const vf_program **program, const vf_job *job,
                                const vf_device_stage *stage);

/* Forms the teams of a stage, given `rows`, `n` and `across`. With `most_groups`, it has no more
 * groups than that. */
void vf_share_rows(vf_job *job, const vf_device_stage *stage, const vf_program *program,
                   int64_t most_groups);

/* Fails if the program did not compile. `offsets` has one for each of the job's buffers. */
vf_status vf_launch_stage(vf_job *job, const vf_device_stage *stage, const vf_program *program,
                          const int64_t *offsets);

#endif
