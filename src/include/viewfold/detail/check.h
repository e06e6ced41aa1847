/* What generated test suites call. Like <viewfold/engine.h>, it is not for handwritten code. */
#ifndef VIEWFOLD_DETAIL_CHECK_H
#define VIEWFOLD_DETAIL_CHECK_H

#include <viewfold/table.h>

/* No invented list is longer than this, and no invented tensor has as many axes. */
#define VF_SAMPLE_LIST 6

VF_BEGIN_DECLS

/* A call that an op accepts. Its lists point into the struct, which therefore must not move. */
typedef struct vf_sample {
  const vf_op *op;
  vf_tensor *self;
  vf_value args[VF_MAX_PARAMS];
  union {
    int64_t ints[VF_SAMPLE_LIST];
    double floats[VF_SAMPLE_LIST];
    vf_axis axes[VF_SAMPLE_LIST];
  } lists[VF_MAX_PARAMS];
} vf_sample;

/* Invents row-major host tensors and arguments until the op accepts them. The same seed gives the
 * same call. Self has a few hundred elements at most or, if `large`, enough for several threads.
 * If nothing is accepted the status is VF_ERR_ARGUMENT, unless the op failed for another reason
 * than its arguments: then it is that failure's. */
VF_API vf_status vf_engine_sample(vf_sample *sample, const vf_op *op, uint64_t seed, bool large);
VF_API void vf_engine_release_sample(vf_sample *sample);

/* What must hold of any op or view, whatever it computes. */
typedef enum vf_law {
  VF_LAW_STRIDES,  /* any strides give what a row-major copy does */
  VF_LAW_AXES,     /* so does any spelling of the axes: negative, by name, or all of them listed */
  VF_LAW_BACKENDS, /* packed gives what the host does, and meta its shapes and dtypes */
  VF_LAW_THREADS,  /* several threads give exactly what one does */
  VF_LAW_OUT,      /* the out and in-place forms give what the plain one does */
  VF_LAW_REPLAY    /* a closure gives the direct view, and its inverse a write through that */
} vf_law;

/* Tries a law on invented calls. VF_ERR_ARGUMENT means that the op accepted none. Any other failure
 * is a breach, and the message names the call. No other thread may be inside the library. */
VF_API vf_status vf_engine_check(const vf_op *op, vf_law law, uint64_t seed);

/* The same for the law that a backward op agrees with finite differences of its forward op, which
 * is in `module` or among the stock ops. */
VF_API vf_status vf_engine_check_gradient(const vf_module *module, const vf_op *backward,
                                          uint64_t seed);

VF_END_DECLS

#endif
