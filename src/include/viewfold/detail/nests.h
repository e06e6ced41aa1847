/* How the engine calls the kernel of a formula with named axes, subscripts or recurrences. Such a
 * kernel has all of its loops but those over the outer leading axes. One call does a run of lanes,
 * where a lane is one position on the leading axes. */
#ifndef VIEWFOLD_DETAIL_NESTS_H
#define VIEWFOLD_DETAIL_NESTS_H

#include <viewfold/detail/axes.h>
#include <viewfold/isa.h>
#include <viewfold/table.h>

/* A sum adds this many terms to an accumulator before it moves that to a compensated total. */
#define VF_STEPS_PER_RUN 128

VF_BEGIN_DECLS

/* A count of elements from a place's first. It is unsigned so that it may wrap. */
typedef uint64_t vf_offset;

/* An operand has the kernel's numbers, or its own dtype if that is of integers or bool. A result
 * has the kernel's numbers, or int64. The last axis of one with brackets has the stride 1, unless
 * it lies at `dim`. A loose operand may have any strides, and any of the kernel's `loose_dtypes`.
 */
typedef struct vf_nest_port {
  void *items;
  void *carries; /* of a gradient that is summed, as many as `items`; otherwise NULL */
  vf_offset lane, strides[VF_MAX_AXES];
  vf_dtype dtype;
} vf_nest_port;

typedef struct vf_outside {
  const char *source; /* NULL while every position has been within its axis */
  int axis;
  int64_t position;
} vf_outside;

typedef struct vf_nest {
  int64_t lanes;
  int64_t first, last; /* the part of the split axis that this call does */
  const int64_t *lengths;
  const vf_value *args;
  vf_nest_port *ports; /* the operands, and then the results */
  void **buffers;
  vf_outside outside;
  int64_t wanted; /* a bit for each result. A gradient that is not wanted has no memory */
} vf_nest;

/* A buffer takes `bytes` for each position on the axes whose bits are set. Of those in `blocks` it
 * has at most VF_NEST_BLOCK positions. */
#define VF_NEST_BLOCK 64
typedef struct vf_nest_buffer {
  size_t bytes;
  uint32_t axes, blocks;
} vf_nest_buffer;

typedef struct vf_nest_function {
  void (*run)(vf_nest *nest);
  int buffer_count;
  const vf_nest_buffer *buffers;
} vf_nest_function;

typedef struct vf_nests {
  vf_nest_function check;  /* tries the positions that have no else; it may be missing */
  vf_nest_function along;  /* gives the results */
  vf_nest_function across; /* the same with vectors across the lanes; it may be missing */
  int split;               /* an axis whose parts are independent, or -1 */
  uint32_t busiest;        /* the axes of the loops that have the most to do */
  bool favours_across;     /* it is the quicker one even if the lanes are not adjacent */
  uint32_t loose_dtypes;   /* a bit for each, besides the kernel's numbers */
  /* These have a bit for each operand or result. */
  uint32_t loose_operands;    /* see vf_nest_port */
  uint32_t narrow_operands;   /* its integers go into vectors, and so must be within the limit */
  uint32_t integer_results;   /* it is written as int64 */
  uint32_t scattered_results; /* it is always summed, from 0 */
} vf_nests;

/* ---- For the loops ---- */

/* An element, to read or to assign. */
#define vf_at(items, at) (items)[(int64_t)(at)]

VF_ALWAYS_INLINE int64_t vf_at_most(int64_t value, int64_t limit) {
  return value < limit ? value : limit;
}

VF_ALWAYS_INLINE int64_t vf_at_least(int64_t value, int64_t limit) {
  return value > limit ? value : limit;
}

VF_ALWAYS_INLINE bool vf_within(int64_t position, int64_t length) {
  return (uint64_t)position < (uint64_t)length;
}

/* Where a step lies among the latest `size`, which is a power of two. */
VF_ALWAYS_INLINE vf_offset vf_in_ring(int64_t position, int64_t size) {
  return (vf_offset)position & (vf_offset)(size - 1);
}

/* Where the whole groups of `size` positions from `first` on end. */
VF_ALWAYS_INLINE int64_t vf_end_of_groups(int64_t first, int64_t last, int64_t size) {
  return last - (int64_t)((uint64_t)(last - first) % (uint64_t)size);
}

/* The first, the second and the last position of an axis. */
VF_ALWAYS_INLINE int64_t vf_probed(int64_t probe, int64_t length) {
  return probe < 2 ? probe : length - 1;
}

VF_ALWAYS_INLINE void vf_check_position(vf_nest *nest, const char *source, int axis,
                                        int64_t position) {
  if (vf_within(position, nest->lengths[axis]) || nest->outside.source) return;
  nest->outside.source = source;
  nest->outside.axis = axis;
  nest->outside.position = position;
}

/* A set of a vector's slots has a bit for each. */
VF_ALWAYS_INLINE unsigned vf_first_slots(unsigned count) { return (1U << count) - 1; }

/* Those of the first `count` slots whose positions are within an axis. */
VF_ALWAYS_INLINE unsigned vf_slots_within(int64_t first, int64_t slope, int64_t length,
                                          unsigned count) {
  const uint64_t last = (uint64_t)first + (uint64_t)slope * (count - 1);
  if (slope == (int32_t)slope && vf_within(first, length) && last < (uint64_t)length)
    return vf_first_slots(count);
  unsigned slots = 0;
  for (unsigned i = 0; i < count; i++)
    slots |= (unsigned)((uint64_t)first + (uint64_t)slope * i < (uint64_t)length) << i;
  return slots;
}

VF_END_DECLS

#endif
