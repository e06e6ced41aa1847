#include "core/strided/tiling.h"

#define CROSSED_ROWS 128

void vf_cut_grid(vf_cut *down, vf_cut *right, int64_t elements, bool crossed, int64_t unit) {
  down->loop = vf_walk_take_inner(&right->outer, 1);
  vf_walk_start(&down->outer, NULL, right->outer.streams);
  const int64_t widest = crossed ? elements / vf_lesser(down->loop.size, CROSSED_ROWS) : elements;
  vf_cut_loop(right, vf_align_down(widest, unit), unit);
  vf_cut_loop(down, down->loop.size > 1 ? elements / right->piece : 1, 1);
}
