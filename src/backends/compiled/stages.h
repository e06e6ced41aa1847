/* The stages of an op, in order, and the memory for the values that they pass on. */
#ifndef VF_BACKENDS_COMPILED_STAGES_H
#define VF_BACKENDS_COMPILED_STAGES_H

#include "backends/compiled/job.h"
#include "engine/plan.h"

/* The job has its streams and their axes. A stage that no stored result needs is left out. */
vf_status vf_run_stages(vf_job *job, const vf_plan *plan);

#endif
