/* What a launch tells a kernel. The library includes this file, and it is also part of the text of
 * every kernel. All members are 64 bits wide, so the two compilers agree on the layout. */
#ifndef VF_BACKENDS_COMPILED_TEXT_WORK_H
#define VF_BACKENDS_COMPILED_TEXT_WORK_H

#include <viewfold/detail/loops.h>

/* The steps that a state takes before it is merged into another, as on the host. */
#define VF_WORK_LEAF 64

/* An operand or a result. */
typedef struct vf_work_stream {
  int64_t dtype;  /* VF_AUTO for a result that nobody wants */
  int64_t offset; /* in bytes, from the start of its buffer; -1 if it is `number` instead */
  int64_t number; /* one element of its dtype */
} vf_work_stream;

typedef struct vf_work_loop {
  int64_t size;
  int64_t strides[VF_MAX_PORTS]; /* in bytes */
} vf_work_loop;

/* A vf_value whose floats are as wide as the device has them. */
typedef struct vf_work_value {
  int64_t words[2];
} vf_work_value;

/* A team is the work items that share a lane, and a group holds one team or several. A long lane is
 * cut into parts, each with a team of its own in another group.
 *
 *   along the lanes        across the lanes       a, b, c: the lanes of one group
 *   a a a a b b b b c c    a b c a b c a b c      in the order of its work items
 *
 * Groups cannot wait for each other. So a call with parts has one launch, or stage, for each pass,
 * which leaves the parts' states in scratch memory, and a last one for the results. */
typedef struct vf_work {
  int64_t lanes, n;
  int64_t team, across;
  int64_t tiles; /* the groups that hold one part of every lane */
  int64_t parts, part_length;
  int64_t stage; /* the passes that need no further launch */
  vf_work_value args[VF_MAX_PARAMS];
  vf_work_stream streams[VF_MAX_PORTS];
  /* Two nests, each of at least one loop and outermost first: from lane to lane, and through one.
   */
  int64_t lane_loops, step_loops;
  vf_work_loop loops[VF_MAX_RANK + 2];
} vf_work;

#endif
