#include "core/strided/walk.h"

/* The key by which loops are sorted. A stride of 0 wraps to the largest key, and so goes outermost:
 * it gains nothing from being the inner loop. */
static uint64_t distance(const vf_extent *extent, int stream) {
  return vf_magnitude(extent->strides[stream]) - 1;
}

void vf_walk_sort(vf_walk *walk, int stream) {
  vf_extent *extents = walk->extents;
  for (int i = 1; i < walk->count; i++) {
    for (int j = i; j > 0 && distance(&extents[j - 1], stream) < distance(&extents[j], stream);
         j--) {
      const vf_extent swapped = extents[j];
      extents[j] = extents[j - 1];
      extents[j - 1] = swapped;
    }
  }
}

static bool continues(const vf_extent *outer, const vf_extent *inner, int streams) {
  for (int s = 0; s < streams; s++)
    if ((uint64_t)outer->strides[s] != (uint64_t)inner->strides[s] * (uint64_t)inner->size)
      return false;
  return true;
}

void vf_walk_merge(vf_walk *walk) {
  if (walk->count < 2) return;
  vf_extent *last = walk->extents;
  for (int i = 1; i < walk->count; i++) {
    vf_extent inner = walk->extents[i];
    if (continues(last, &inner, walk->streams))
      inner.size *= last->size;
    else
      last++;
    *last = inner;
  }
  walk->count = (int)(last - walk->extents) + 1;
}

vf_extent vf_walk_take(vf_walk *walk, int index) {
  if (index < 0) return (vf_extent){.size = 1};
  const vf_extent taken = walk->extents[index];
  walk->count--;
  for (int i = index; i < walk->count; i++) walk->extents[i] = walk->extents[i + 1];
  return taken;
}

vf_extent vf_walk_take_inner(vf_walk *walk, int64_t enough) {
  int chosen = walk->count - 1;
  for (int i = chosen - 1; i >= 0 && walk->extents[chosen].size < enough; i--)
    if (walk->extents[i].size > walk->extents[chosen].size) chosen = i;
  return vf_walk_take(walk, chosen);
}
