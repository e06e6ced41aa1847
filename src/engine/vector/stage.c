#include "engine/vector/stage.h"

#include <viewfold/detail/scalars.h>

/* A crossed stream is staged this many rows at a time, so that its cache lines are used up. A
 * result takes twice as many, since a line that is only partly written must be fetched a second
 * time. */
#define CROSSED_ROWS 16

/* ---- Deciding what is staged ---- */

/* A stream is staged in its plain dtype. Where the arithmetic is wider than the kernel's own dtype,
 * the loops do that last conversion themselves, which halves the bytes. A 16-bit dtype never stays,
 * since the schedule may yet switch to loops that cannot convert it. */
void vf_choose_raw_dtypes(vf_schedule *schedule) {
  const vf_loops *loops = schedule->loops;
  for (int s = 0; s < schedule->layout.count; s++) {
    vf_stream *stream = &schedule->layout.streams[s];
    const vf_dtype wanted = stream->raw;
    stream->raw = vf_plain_dtype(loops, s);
    if (!vf_is_of_numbers(loops, s)) continue;
    const bool is_operand = s < schedule->layout.operands;
    /* A kernel for bools tests their bytes for 0. */
    if (is_operand && schedule->kernel->dtype == VF_BOOL && stream->dtype == VF_BOOL)
      stream->dtype = stream->via = stream->raw;
    if (vf_item_bytes(wanted) >= 4 &&
        (is_operand ? vf_can_load(loops, wanted)
                    : wanted == stream->via && vf_can_store(schedule->kernel, loops, wanted)))
      stream->raw = wanted;
  }
}

/* Whether the loops can use a stream's memory, as far as its dtypes go. */
static inline bool has_usable_dtype(const vf_schedule *schedule, int s) {
  const vf_stream *stream = &schedule->layout.streams[s];
  const vf_loops *loops = schedule->loops;
  if (!vf_is_usable(&schedule->layout, s) || schedule->plan->compares_keys) return false;
  if (stream->via != stream->dtype && stream->via != stream->raw) return false;
  if (stream->dtype == stream->raw) return true;
  if (!vf_is_of_numbers(loops, s)) return false;
  return s < schedule->layout.operands ? vf_can_load(loops, stream->dtype)
                                       : vf_can_store(schedule->kernel, loops, stream->dtype);
}

/* The loops load a constant in the plain dtype, so that must hold it exactly. */
static inline bool is_constant(const vf_schedule *schedule, int s, const vf_extent *right) {
  const vf_dtype raw = schedule->layout.streams[s].raw, plain = vf_plain_dtype(schedule->loops, s);
  return s < schedule->layout.operands && right->strides[s] == 0 &&
         (raw == plain || vf_item_bytes(raw) < vf_item_bytes(plain));
}

static inline bool is_staged(const vf_schedule *schedule, int s, const vf_extent *right) {
  if (!is_constant(schedule, s, right))
    return right->strides[s] != 1 || !has_usable_dtype(schedule, s);
  const vf_stream *stream = &schedule->layout.streams[s];
  return stream->dtype != vf_plain_dtype(schedule->loops, s) || stream->via != stream->dtype ||
         schedule->plan->compares_keys;
}

bool vf_is_staged(const vf_schedule *schedule, int s, const vf_extent *right) {
  return is_staged(schedule, s, right);
}

/* `bytes` is the sum for one element of each staged stream. With a multiple of VF_ALIGNMENT
 * elements, rounding each buffer up to a cache line cannot overfill the stage. */
static int64_t capacity_for(unsigned bytes) {
  return bytes ? vf_align_down(VF_STAGE_BYTES / bytes, VF_ALIGNMENT) : INT64_MAX;
}

/* Per element of a block. A constant takes one plain element for a row of at least one vector. */
static unsigned staged_bytes(const vf_schedule *schedule, int s, bool constant) {
  const vf_loops *loops = schedule->loops;
  if (!constant) return (unsigned)vf_item_bytes(schedule->layout.streams[s].raw);
  return (unsigned)vf_divide_up(vf_item_bytes(vf_plain_dtype(loops, s)), loops->width);
}

static unsigned all_staged_bytes(const vf_schedule *schedule, unsigned streams,
                                 const vf_extent *right) {
  unsigned bytes = 0;
  for (int s = 0; s < schedule->layout.count; s++)
    if (vf_has_stream(streams, s) && is_staged(schedule, s, right))
      bytes += staged_bytes(schedule, s, is_constant(schedule, s, right));
  return bytes;
}

/* Kept values may need a copy. Room for that is counted whether or not they are kept, so that the
 * cuts, and with them the bits, do not depend on it. */
static unsigned kept_bytes(const vf_loops *loops) {
  return (unsigned)vf_kept_count(loops) * (unsigned)vf_item_bytes(loops->numbers);
}

int64_t vf_stage_capacity(const vf_schedule *schedule, unsigned streams, const vf_extent *right) {
  return capacity_for(all_staged_bytes(schedule, streams, right));
}

int64_t vf_least_capacity(const vf_schedule *schedule) {
  unsigned bytes = kept_bytes(schedule->loops);
  for (int s = 0; s < schedule->layout.count; s++)
    bytes += (unsigned)vf_greater(vf_item_bytes(schedule->layout.streams[s].raw), 4);
  return capacity_for(bytes);
}

bool vf_is_crossed(const vf_layout *layout, unsigned streams, const vf_extent *right) {
  for (int s = 0; s < layout->count; s++)
    if (vf_has_stream(streams, s) && vf_magnitude(right->strides[s]) > 1) return true;
  return false;
}

/* The rows that are best staged together. */
static int64_t rows_wanted(const vf_layout *layout, unsigned streams, const vf_extent *right) {
  const unsigned results = streams & ~0U << layout->operands;
  if (vf_is_crossed(layout, results, right)) return (int64_t)2 * CROSSED_ROWS;
  if (vf_is_crossed(layout, streams, right)) return CROSSED_ROWS;
  return streams & layout->summed ? VF_SUMMED_ROWS : 1;
}

/* Narrow enough to leave room for those. */
static int64_t widest_block(const vf_schedule *schedule, unsigned streams, const vf_extent *right,
                            int64_t capacity, int64_t rows) {
  const int64_t width = schedule->loops->width;
  const int64_t wanted = rows_wanted(&schedule->layout, streams, right);
  if (capacity == INT64_MAX || wanted == 1) return capacity;
  return vf_greater(vf_align_down(capacity / vf_lesser(rows, wanted), width), 2 * width);
}

int64_t vf_widest_block(const vf_schedule *schedule, unsigned streams, int64_t rows) {
  const vf_extent *right = &schedule->layout.steps.loop;
  const unsigned bytes = all_staged_bytes(schedule, streams, right) + kept_bytes(schedule->loops);
  return widest_block(schedule, streams, right, capacity_for(bytes), rows);
}

/* ---- Opening ---- */

/* A tile that is narrower than a vector is padded, and its homes have no room for that. */
void vf_start_stage(vf_stage *stage, const vf_tile *tile, vf_range_watch *watch) {
  const vf_schedule *schedule = stage->schedule = tile->schedule;
  const vf_layout *layout = &schedule->layout;
  const vf_loops *loops = schedule->loops;
  vf_block *block = &stage->block;
  stage->tile = tile;
  stage->watch = watch;
  block->keeps =
      schedule->homes.found && (schedule->along || tile->window->columns >= loops->width);
  block->n = schedule->plan->n;
  block->turn = block->ahead_at_turn = 0;
  block->index_step = vf_needs_positions(loops) ? layout->steps.loop.strides[layout->count] : 0;
  block->args = schedule->plan->args.values;
  block->lanes = tile->room;
  block->states = tile->room + schedule->states_at;
}

/* Sets up the port of an operand or a result, and gives the bytes that it takes of the stage. */
static unsigned open_port(vf_stage *stage, int s, bool set_aside) {
  const vf_schedule *schedule = stage->schedule;
  const vf_stream *stream = &schedule->layout.streams[s];
  const bool uniform = is_constant(schedule, s, stage->right);
  const bool copied =
      set_aside || is_staged(schedule, s, stage->right) || (stage->padding > 0 && !uniform);
  const vf_dtype dtype = copied ? stream->raw : stream->dtype;
  vf_port *port = &stage->block.ports[s];
  port->format = uniform                                       ? VF_FORMAT_CONSTANT
                 : dtype == vf_plain_dtype(schedule->loops, s) ? VF_FORMAT_PLAIN
                                                               : (int)dtype;
  port->down = stage->down->strides[s] * vf_item_bytes(dtype);
  port->right = uniform ? 0 : vf_item_bytes(dtype);
  stage->staged |= (unsigned)copied << s;
  return copied ? staged_bytes(schedule, s, uniform) : 0;
}

/* The last vector of a row overlaps the one before it, so whatever the same block both reads and
 * overwrites must be copied first: an operand in a result's place, or a kept value. */
static unsigned overwritten_kept(const vf_stage *stage, int64_t columns) {
  const unsigned writes = stage->loop->writes;
  if (!writes || (columns & (stage->schedule->loops->width - 1)) == 0) return 0;
  return stage->kept & ~(writes >> stage->schedule->layout.count);
}

/* Whether the loop absorbs elements that an earlier pass has read. */
static bool absorbs_again(const vf_stage *stage) {
  const vf_loops *loops = stage->schedule->loops;
  for (int p = 1; p < loops->pass_count; p++)
    if (stage->loop == &loops->passes[p].absorb) return loops->passes[p - 1].state_bytes > 0;
  return false;
}

/* Such a loop finds its tile in cache and leaves the memory idle, so it prefetches the next tile.
 * One distance serves all ports, so their rows must lie equally far apart. */
static int64_t choose_ahead(const vf_stage *stage) {
  const vf_schedule *schedule = stage->schedule;
  const vf_port *ports = stage->block.ports;
  const bool in_memory = !stage->staged && !stage->kept && vf_has_stream(stage->streams, 0);
  if (!stage->along || !absorbs_again(stage) || !in_memory || schedule->leaves > 1 ||
      schedule->tiles < 2)
    return schedule->ahead;
  for (int s = 1; stage->streams >> s; s++)
    if (vf_has_stream(stage->streams, s) && ports[s].right && ports[s].down != ports[0].down)
      return schedule->ahead;
  return schedule->layout.lanes.piece * ports[0].down;
}

void vf_open_stage(vf_stage *stage, const vf_loop *loop, bool along, int64_t padding) {
  const vf_schedule *schedule = stage->schedule;
  const vf_layout *layout = &schedule->layout;
  const bool steps_run_right = along && !schedule->is_grid;
  const unsigned used = loop->uses[stage->block.keeps], own = (1U << layout->count) - 1;
  const unsigned overwritten = loop->writes & own ? layout->aliased : 0;
  const unsigned set_aside = stage->tile->rehearsal ? loop->writes : overwritten;
  stage->loop = loop;
  stage->along = along;
  stage->down = steps_run_right ? &layout->lanes.loop : &layout->steps.loop;
  stage->right = steps_run_right ? &layout->steps.loop : &layout->lanes.loop;
  stage->streams = used & own;
  stage->kept = used >> layout->count;
  stage->staged = 0;
  stage->padding = padding;
  stage->block.seen = 0;
  const int64_t columns = along ? stage->right->size : stage->tile->window->columns;
  unsigned bytes = overwritten_kept(stage, columns) ? kept_bytes(schedule->loops) : 0;
  for (int s = 0; stage->streams >> s; s++)
    if (vf_has_stream(stage->streams, s)) bytes += open_port(stage, s, vf_has_stream(set_aside, s));
  stage->capacity = capacity_for(bytes);
  stage->block.ahead = choose_ahead(stage);
}

/* ---- Running ---- */

static vf_plane plane_in_memory(const vf_stage *stage, int s, int64_t offset) {
  const vf_stream *stream = &stage->schedule->layout.streams[s];
  return (vf_plane){vf_stream_at(stream, offset), stream->dtype, stage->down->strides[s],
                    stage->right->strides[s]};
}

static void make_order_keys(uint64_t *items, int64_t count, vf_dtype dtype) {
  const bool is_signed = vf_kind_of(dtype) == VF_KIND_SIGNED;
  for (int64_t i = 0; i < count; i++) items[i] = vf_order_key(items[i], is_signed);
}

/* Gives a staged stream its buffer, fills it if it is an operand, and returns the next free byte.
 * An operand that is the same in every row is fetched once. Padding repeats real elements, so that
 * it cannot overflow where they do not. */
static char *fill_buffer(vf_stage *stage, int s, char *buffer, int64_t offset, int64_t columns) {
  const vf_layout *layout = &stage->schedule->layout;
  const bool is_operand = s < layout->operands;
  const bool constant = stage->block.ports[s].format == VF_FORMAT_CONSTANT;
  const vf_dtype dtype =
      constant ? vf_plain_dtype(stage->schedule->loops, s) : layout->streams[s].raw;
  const int64_t bytes = vf_item_bytes(dtype), pitch = constant ? 1 : stage->block.columns;
  const int64_t rows = is_operand && stage->down->strides[s] == 0 ? 1 : stage->block.rows;
  stage->block.ports[s].data = buffer;
  stage->block.ports[s].down = rows > 1 ? pitch * bytes : 0;
  if (is_operand)
    vf_move_via((vf_plane){buffer, dtype, pitch, 1}, layout->streams[s].via,
                plane_in_memory(stage, s, offset), rows, vf_lesser(pitch, columns));
  if (is_operand && stage->schedule->plan->compares_keys)
    make_order_keys((uint64_t *)buffer, rows * pitch, layout->streams[s].dtype);
  if (is_operand && pitch > columns) {
    char *end = buffer + columns * bytes;
    vf_move((vf_plane){end, dtype, pitch, 1}, (vf_plane){end - bytes, dtype, pitch, 0}, rows,
            pitch - columns);
  }
  return buffer + vf_align_up(rows * pitch * bytes, VF_ALIGNMENT);
}

/* Narrowing a result may overflow or underflow, but a wider kernel would not help there. So the
 * flags are read before it, and cleared after it. */
static void deliver(vf_stage *stage, int s, int64_t offset, int64_t columns) {
  const vf_layout *layout = &stage->schedule->layout;
  const vf_stream *stream = &layout->streams[s];
  if (!stream->data || stage->tile->rehearsal) return;
  const bool narrows = stream->dtype != stream->raw || stream->via != stream->raw;
  if (narrows) stage->watch->left_range |= vf_lower_flags(stage->watch);
  vf_deliver(layout, s, plane_in_memory(stage, s, offset),
             (vf_plane){stage->block.ports[s].data, stream->raw, stage->block.columns, 1},
             stage->block.rows, columns);
  if (narrows) (void)vf_lower_flags(stage->watch);
}

static int64_t offset_in(const vf_stage *stage, const vf_window *window, int s, int64_t row,
                         int64_t column) {
  return window->offsets[s] + row * stage->down->strides[s] + column * stage->right->strides[s];
}

/* On the stack, the rows of a home are the tile's lanes or the positions in them. */
static vf_port find_home(const vf_stage *stage, int home, const vf_window *window, int64_t row,
                         int64_t column) {
  const vf_homes *homes = &stage->schedule->homes;
  const int64_t item = vf_item_bytes(stage->schedule->loops->numbers),
                position = stage->block.index;
  const int r = homes->results[home];
  if (r) {
    const int64_t down = stage->down->strides[r] * item;
    return (vf_port){
        vf_stream_at(&stage->schedule->layout.streams[r], offset_in(stage, window, r, row, column)),
        down, item, VF_FORMAT_PLAIN, 0};
  }
  const int64_t within =
      stage->along ? row * homes->down + position * item : position * homes->down;
  return (vf_port){stage->tile->room + homes->at[home] + within, homes->down, item, VF_FORMAT_PLAIN,
                   0};
}

static VF_NOINLINE void connect_kept(vf_stage *stage, char *buffer, const vf_window *window,
                                     int64_t row, int64_t column) {
  const vf_loops *loops = stage->schedule->loops;
  const int64_t rows = stage->block.rows, columns = stage->block.columns;
  const int64_t item = vf_item_bytes(loops->numbers);
  for (int i = 0; i < loops->kept_count; i++) {
    if (!vf_has_stream(stage->kept, i)) continue;
    vf_port *port = &stage->block.ports[stage->schedule->layout.count + i];
    *port = find_home(stage, loops->homes[i], window, row, column);
    if (!vf_has_stream(overwritten_kept(stage, columns), i)) continue;
    vf_move((vf_plane){buffer, loops->numbers, columns, 1},
            (vf_plane){port->data, loops->numbers, port->down / item, 1}, rows, columns);
    *port = (vf_port){buffer, columns * item, item, VF_FORMAT_PLAIN, 0};
    buffer += vf_align_up(rows * columns * item, VF_ALIGNMENT);
  }
}

/* Where a prefetch would pass the end of a row, it goes on at the start of the same row in the next
 * block. The first stream in use stands for them all. */
static void plan_the_turn(vf_stage *stage) {
  vf_block *block = &stage->block;
  int first = 0;
  while (!vf_has_stream(stage->streams, first)) first++;
  const vf_port *port = &block->ports[first];
  const int64_t row_bytes = block->columns * port->right;
  block->turn = port->right ? block->columns - VF_STRIP_AHEAD / (unsigned)port->right : 0;
  block->ahead_at_turn = block->rows * port->down + vf_lesser(VF_STRIP_AHEAD - row_bytes, 0);
}

/* The block is the window's `rows` rows from `row`, and its `columns` columns from `column`. */
static inline void run_block(vf_stage *stage, const vf_window *window, int64_t row, int64_t rows,
                             int64_t column, int64_t columns) {
  const vf_layout *layout = &stage->schedule->layout;
  vf_block *block = &stage->block;
  int64_t offsets[VF_MAX_PORTS];
  char *buffer = stage->bytes;
  block->rows = rows;
  block->columns = columns + stage->padding;
  block->first_lane = stage->along ? row : 0;
  block->index = window->offsets[layout->count] + (stage->along ? column : row) * block->index_step;
  for (int s = 0; stage->streams >> s; s++) {
    if (!vf_has_stream(stage->streams, s)) continue;
    offsets[s] = offset_in(stage, window, s, row, column);
    if (vf_has_stream(stage->staged, s))
      buffer = fill_buffer(stage, s, buffer, offsets[s], columns);
    else
      block->ports[s].data = vf_stream_at(&layout->streams[s], offsets[s]);
  }
  if (VF_WITH_KEPT_VALUES && stage->kept) connect_kept(stage, buffer, window, row, column);
  if (!stage->along && stage->loop->rows && stage->streams) plan_the_turn(stage);
  (stage->along ? stage->loop->rows : stage->loop->columns)(block);
  for (int s = layout->operands; stage->staged >> s; s++)
    if (vf_has_stream(stage->staged, s)) deliver(stage, s, offsets[s], columns);
}

/* Only a window along the lanes is cut into columns. Across them, the schedule has made each tile
 * narrow enough. */
static VF_NOINLINE void run_in_blocks(vf_stage *stage, const vf_window *window) {
  const vf_schedule *schedule = stage->schedule;
  const int64_t size = window->columns, least = vf_lesser(size, schedule->loops->width);
  const int64_t widest = stage->along ? widest_block(schedule, stage->staged, stage->right,
                                                     stage->capacity, window->rows)
                                      : size;
  for (int64_t piece = 1, column = 0; column < size; piece++) {
    const int64_t columns = vf_boundary(size, widest, least, piece) - column;
    int64_t height = vf_lesser(stage->capacity / (columns + stage->padding), schedule->most_rows);
    if (height > CROSSED_ROWS) height = vf_align_down(height, CROSSED_ROWS);
    for (int64_t row = 0; row < window->rows; row += height) {
      const int64_t rows = vf_lesser(height, window->rows - row);
      run_block(stage, window, row, rows, column, columns);
      if (!stage->along) stage->block.seen += rows;
    }
    if (stage->along) stage->block.seen += columns;
    column += columns;
  }
}

void vf_run_window(vf_stage *stage, const vf_window *window) {
  if (window->rows > stage->schedule->most_rows ||
      window->rows * (window->columns + stage->padding) > stage->capacity) {
    run_in_blocks(stage, window);
    return;
  }
  run_block(stage, window, 0, window->rows, 0, window->columns);
  stage->block.seen += stage->along ? window->columns : window->rows;
}
