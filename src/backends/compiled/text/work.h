/* What a launch tells a kernel. The library includes this file, and it is also part of the text of
 * every kernel. All members are 64 bits wide, so the two compilers agree on the layout. */
#ifndef VF_BACKENDS_COMPILED_TEXT_WORK_H
#define VF_BACKENDS_COMPILED_TEXT_WORK_H

#include <viewfold/detail/plan.h>

/* How many elements a fresh state absorbs before it is merged into its work item's total. */
#define VF_WORK_LEAF 64

/* A stream is an operand or a result. The loops also count two things that no buffer holds: the
 * number of a lane, and the position along it. */
#define VF_MAX_TENSORS (1 + VF_MAX_PARAMS + VF_MAX_RESULTS)
enum { VF_LANE_NUMBER = VF_MAX_TENSORS, VF_POSITION, VF_MAX_WORK_STREAMS };

typedef struct vf_work_stream {
  int64_t dtype;  /* VF_AUTO for a result that nobody wants */
  int64_t offset; /* in bytes, from the start of its buffer; -1 if it is `number` instead */
  int64_t number; /* one element of its dtype */
  int64_t strides[VF_MAX_AXES]; /* in elements, along the axes of its brackets */
} vf_work_stream;

typedef struct vf_work_loop {
  int64_t size;
  int64_t strides[VF_MAX_WORK_STREAMS]; /* in bytes */
} vf_work_loop;

/* The nests of loops: from lane to lane, through the lanes that share a gradient, and along a lane.
 * Each has at least one loop, and its outermost comes first. */
enum { VF_LANE_NEST, VF_REPEAT_NEST, VF_STEP_NEST, VF_NEST_COUNT };

/* A vf_value whose floats are as wide as the device has them. There, "types.cl" has its members. */
#ifndef VF_KERNEL
typedef struct vf_work_value {
  int64_t words[2];
} vf_work_value;
#endif

/* A team is the work items that share a row, and a group holds one team or several. A long row is
 * cut into parts, each with a team of its own in another group.
 *
 *   along the rows         across the rows        a, b, c: the rows of one group
 *   a a a a b b b b c c    a b c a b c a b c      in the order of its work items
 *
 * Groups cannot wait for each other. So a stage with parts has one launch for each pass,
 * which leaves the parts' states in scratch memory, and a last one for the results. */
typedef struct vf_work {
  int64_t rows, n; /* the number of rows, and the length of each */
  int64_t team;    /* the work items of a team, a power of two */
  int64_t across;  /* 1 for the right-hand drawing, and 0 for the left */
  int64_t tiles;   /* the groups of each part, and */
  int64_t slots;   /* their teams. If those are fewer than the rows, each takes several */
  int64_t parts, part_length;
  int64_t launch;        /* from 0 to the number of passes; without parts only the last is run */
  int64_t compares_keys; /* as in vf_plan */
  int64_t repeats;       /* the iterations of that nest */
  int64_t lengths[VF_MAX_AXES];
  vf_work_value args[VF_MAX_ARGUMENTS];
  vf_work_stream streams[VF_MAX_TENSORS];
  int64_t nests[VF_NEST_COUNT + 1]; /* where each begins among the loops, and where the last ends */
  /* After the last loop come the offsets of the op's buffers, in bytes. */
  vf_work_loop loops[2 * VF_MAX_RANK + VF_NEST_COUNT];
} vf_work;

#endif
