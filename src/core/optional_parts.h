/* The parts of the runtime that only some ops reach. The library has them all. A module that stands
 * alone defines as 0 those that none of its ops needs, so that the compiler can drop their code. */
#ifndef VF_CORE_OPTIONAL_PARTS_H
#define VF_CORE_OPTIONAL_PARTS_H

#ifndef VF_STANDALONE
#define VF_WITH_VECTOR_KERNELS 1
#define VF_WITH_LANE_KERNELS 1
#define VF_WITH_TENSOR_KERNELS 1
#define VF_WITH_NESTS 1
#define VF_WITH_GRADIENTS 1
#define VF_WITH_KEPT_VALUES 1
#define VF_WITH_SETTLING 1
#define VF_WITH_WATCHED_RANGE 1
#define VF_WITH_SEVERAL_RESULTS 1
#define VF_WITH_INTEGER_CHECKS 1

/* Tensors that stand for a number, as vf_from_scalar makes them. */
#define VF_WITH_PLAIN_NUMBERS 1

/* The short ways for small calls. They run on one thread, so a call that its caller's threads share
 * could not take them. */
#define VF_WITH_SMALL_CALLS 1

/* Room for a view in the allocation of its root. */
#define VF_WITH_VIEW_SLOTS 1

/* Whether a call that ran out of memory must be fit to run again, also in place. */
#define VF_WITH_RETRIES 0
#endif

#endif
