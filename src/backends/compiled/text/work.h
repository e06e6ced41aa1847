/* What a launch tells a kernel. The library includes this file, and it is also part of the text of
 * every kernel. All members are 64 bits wide, so the two compilers agree on the layout. */
#ifndef VF_BACKENDS_COMPILED_TEXT_WORK_H
#define VF_BACKENDS_COMPILED_TEXT_WORK_H

#include <viewfold/detail/loops.h>
#include <viewfold/detail/plan.h>

/* How many elements a fresh state absorbs before it is merged into its work item's total. */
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

/* A vf_value whose floats are as wide as the device has them. There, "types.cl" has its members. */
#ifndef VF_KERNEL
typedef struct vf_work_value {
  int64_t words[2];
} vf_work_value;
#endif

/* A team is the work items that share a lane, and a group holds one team or several. A long lane is
 * cut into parts, each with a team of its own in another group.
 *
 *   along the lanes        across the lanes       a, b, c: the lanes of one group
 *   a a a a b b b b c c    a b c a b c a b c      in the order of its work items
 *
 * Groups cannot wait for each other. So a call with parts has one launch for each pass,
 * which leaves the parts' states in scratch memory, and a last one for the results. */
typedef struct vf_work {
  int64_t lanes, n; /* the number of lanes, and the length of each */
  int64_t team;     /* the work items of a team, a power of two */
  int64_t across;   /* 1 for the right-hand drawing, and 0 for the left */
  int64_t tiles;    /* the groups that hold one part of every lane */
  int64_t parts, part_length;
  int64_t launch;        /* from 0 to the number of passes; without parts only the last is run */
  int64_t compares_keys; /* as in vf_plan */
  vf_work_value args[VF_MAX_ARGUMENTS];
  vf_work_stream streams[VF_MAX_PORTS];
  /* `loops` holds two nests: first the loops from lane to lane, then those through a lane. Each
   * nest has at least one loop, and its outermost comes first. */
  int64_t lane_loops, step_loops;
  vf_work_loop loops[VF_MAX_RANK + 2];
} vf_work;

#endif
