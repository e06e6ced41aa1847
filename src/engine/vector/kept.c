#include "engine/vector/kept.h"

#include "engine/vector/stage.h"

static int count_homes(const vf_loops *loops) {
  int count = 0;
  for (int i = 0; i < loops->kept_count; i++) count = (int)vf_greater(count, loops->homes[i] + 1);
  return count;
}

/* The loops must use the result where it lies, as their own numbers, and no operand may lie there.
 */
static bool can_be_a_home(const vf_schedule *s, int result) {
  const vf_layout *layout = &s->layout;
  const vf_extent *right = s->along ? &layout->steps.loop : &layout->lanes.loop;
  return vf_has_stream(s->loops->emit.writes, result) && vf_is_of_numbers(s->loops, result) &&
         layout->streams[result].dtype == s->loops->numbers && !layout->aliased &&
         !vf_is_staged(s, result, right);
}

/* Gives how many homes are left for the stack. */
static int take_results(vf_schedule *s, int count) {
  int home = 0;
  for (int r = s->layout.operands; r < s->layout.count && home < count; r++)
    if (can_be_a_home(s, r)) s->homes.results[home++] = r;
  for (int i = home; i < count; i++) s->homes.results[i] = 0;
  return count - home;
}

/* The lanes whose kept values fit the stack. An element is found there by its position, so a lane
 * must be one loop. A few lanes are not worth it where they would be far too few for a tile. */
static int64_t count_fitting(const vf_schedule *s, int64_t bytes_per_lane) {
  const vf_layout *layout = &s->layout;
  const int64_t tile = layout->lanes.piece, width = s->loops->width;
  if (layout->steps.outer.count > 0 || layout->steps.loop.strides[layout->count] != 1) return 0;
  const int64_t slack = 2 * (int64_t)s->loops->lane_bytes + 8 * VF_ALIGNMENT;
  const int64_t fitting = (VF_TILE_BYTES - slack) / bytes_per_lane;
  if (fitting >= vf_align_up(tile, s->along ? 1 : width)) return tile;
  const int64_t least = !s->along ? VF_LARGEST_GROUP * width : layout->summed ? VF_SUMMED_ROWS : 1;
  return fitting < least ? 0 : vf_align_down(fitting, fitting >= width ? width : 1);
}

int64_t vf_find_homes(vf_schedule *s, int64_t lane_bytes) {
  const int count = count_homes(s->loops);
  const int64_t tile = s->layout.lanes.piece, width = s->loops->width, n = s->plan->n;
  s->homes.found = count > 0 && width > 1 && n > 0;
  const int stacked = s->homes.found ? take_results(s, count) : 0;
  if (stacked == 0) return tile;

  const int64_t item = vf_item_bytes(s->loops->numbers);
  const int64_t length = vf_align_up(vf_lesser(n, VF_TILE_BYTES), s->along ? width : 1);
  const int64_t lanes = count_fitting(s, lane_bytes + stacked * length * item);
  s->homes.found = lanes > 0;
  s->homes.down = (s->along ? length : vf_align_up(lanes, width)) * item;
  const int64_t bytes = vf_align_up(s->homes.down * (s->along ? lanes : n), VF_ALIGNMENT);
  for (int i = 0; i < stacked; i++) s->homes.at[count - 1 - i] = VF_TILE_BYTES - (i + 1) * bytes;
  return lanes > 0 ? lanes : tile;
}
