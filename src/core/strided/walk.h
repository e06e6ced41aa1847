/* A loop nest over several arrays at once. Each array is a stream, with a stride per loop. */
#ifndef VF_CORE_STRIDED_WALK_H
#define VF_CORE_STRIDED_WALK_H

#include "core/common.h"

/* An op's operands and results, and the position within a lane. */
#define VF_MAX_STREAMS 14

typedef struct vf_extent {
  int64_t size;
  int64_t strides[VF_MAX_STREAMS];
} vf_extent;

/* The outermost loop comes first. No extent has size 1. */
typedef struct vf_walk {
  int count, streams;
  vf_extent *extents;
} vf_walk;

/* `room` has an item for each loop that will be added. */
static inline void vf_walk_start(vf_walk *walk, vf_extent *room, int streams) {
  walk->extents = room;
  walk->count = 0;
  walk->streams = streams;
}

/* Adds an inner loop. */
static inline void vf_walk_add(vf_walk *walk, const vf_extent *extent) {
  if (extent->size != 1) walk->extents[walk->count++] = *extent;
}

static inline int64_t vf_walk_length(const vf_walk *walk) {
  int64_t length = 1;
  for (int i = 0; i < walk->count; i++) length *= walk->extents[i].size;
  return length;
}

/* Adds to each stream's offset what the `index`-th round of the loops is away from the first. */
static inline void vf_walk_seek(const vf_walk *walk, int64_t index, int64_t *offsets) {
  for (int i = walk->count - 1; i >= 0 && index > 0; i--) {
    const vf_extent *extent = &walk->extents[i];
    const int64_t outer = i > 0 ? index / extent->size : 0;
    const int64_t steps = index - outer * extent->size;
    for (int s = 0; s < walk->streams; s++) offsets[s] += steps * extent->strides[s];
    index = outer;
  }
}

/* Reorders the loops so that one stream moves through memory in order. */
VF_INTERNAL void vf_walk_sort(vf_walk *walk, int stream);

/* Joins neighbouring loops that are one even progression in every stream. */
VF_INTERNAL void vf_walk_merge(vf_walk *walk);

/* Removes and returns one loop. For an index of -1 it returns a loop of size 1. */
VF_INTERNAL vf_extent vf_walk_take(vf_walk *walk, int index);

/* Takes the innermost loop or, if that is shorter than `enough`, the longest. */
VF_INTERNAL vf_extent vf_walk_take_inner(vf_walk *walk, int64_t enough);

#endif
