#include "engine/vector/stage.h"

#include <viewfold/detail/scalars.h>

/* A crossed stream is staged this many rows at a time, so that its cache lines are used up. */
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

int64_t vf_stage_capacity(const vf_schedule *schedule, unsigned streams, const vf_extent *right) {
  unsigned bytes = 0;
  for (int s = 0; s < schedule->layout.count; s++)
    if (vf_has_stream(streams, s) && is_staged(schedule, s, right))
      bytes += staged_bytes(schedule, s, is_constant(schedule, s, right));
  return capacity_for(bytes);
}

int64_t vf_least_capacity(const vf_layout *layout) {
  unsigned bytes = 0;
  for (int s = 0; s < layout->count; s++)
    bytes += (unsigned)vf_greater(vf_item_bytes(layout->streams[s].raw), 4);
  return capacity_for(bytes);
}

bool vf_is_crossed(const vf_layout *layout, unsigned streams, const vf_extent *right) {
  for (int s = 0; s < layout->count; s++)
    if (vf_has_stream(streams, s) && vf_magnitude(right->strides[s]) > 1) return true;
  return false;
}

/* Narrow enough to leave room for the rows that are best staged together. */
static int64_t widest_block(const vf_schedule *schedule, unsigned streams, const vf_extent *right,
                            int64_t capacity, int64_t rows) {
  const int64_t width = schedule->loops->width;
  const int64_t wanted = vf_is_crossed(&schedule->layout, streams, right) ? CROSSED_ROWS
                         : streams & schedule->layout.summed              ? VF_SUMMED_ROWS
                                                                          : 1;
  if (capacity == INT64_MAX || wanted == 1) return capacity;
  return vf_greater(vf_align_down(capacity / vf_lesser(rows, wanted), width), 2 * width);
}

int64_t vf_widest_block(const vf_schedule *schedule, unsigned streams, int64_t rows) {
  const vf_extent *right = &schedule->layout.steps.loop;
  return widest_block(schedule, streams, right, vf_stage_capacity(schedule, streams, right), rows);
}

/* ---- Opening ---- */

void vf_start_stage(vf_stage *stage, const vf_schedule *schedule, vf_range_watch *watch,
                    void *lanes) {
  const vf_layout *layout = &schedule->layout;
  vf_block *block = &stage->block;
  stage->schedule = schedule;
  stage->watch = watch;
  stage->rehearsal = false;
  block->regroups = schedule->regroups;
  block->ahead = schedule->ahead;
  block->n = schedule->plan->n;
  block->index_step = schedule->loops->indexed ? layout->steps.loop.strides[layout->count] : 0;
  block->args = schedule->plan->args.values;
  block->lanes = block->states = lanes;
}

/* The last vector of a row overlaps the one before it, so an operand that the same block overwrites
 * must be copied first. */
void vf_open_stage(vf_stage *stage, unsigned streams, bool along, int64_t padding) {
  const vf_schedule *schedule = stage->schedule;
  const vf_layout *layout = &schedule->layout;
  const bool steps_run_right = along && !schedule->is_grid;
  const vf_extent *down = stage->down = steps_run_right ? &layout->lanes.loop : &layout->steps.loop;
  const vf_extent *right = stage->right =
      steps_run_right ? &layout->steps.loop : &layout->lanes.loop;
  const unsigned overwritten = streams >> layout->operands ? layout->aliased : 0;
  const unsigned set_aside = stage->rehearsal ? ~0U << layout->operands : overwritten;
  unsigned staged = 0, constant = 0, bytes = 0;
  uint64_t formats = 0;
  for (int s = 0; streams >> s; s++) {
    if (!vf_has_stream(streams, s)) continue;
    const vf_stream *stream = &layout->streams[s];
    const bool uniform = is_constant(schedule, s, right);
    const bool copied =
        is_staged(schedule, s, right) || vf_has_stream(set_aside, s) || (padding > 0 && !uniform);
    const vf_dtype dtype = copied ? stream->raw : stream->dtype;
    const unsigned format = uniform                                       ? VF_FORMAT_CONSTANT
                            : dtype == vf_plain_dtype(schedule->loops, s) ? VF_FORMAT_PLAIN
                                                                          : dtype;
    formats |= (uint64_t)format << 4 * s;
    constant |= (unsigned)uniform << s;
    staged |= (unsigned)copied << s;
    bytes += copied ? staged_bytes(schedule, s, uniform) : 0;
    stage->block.ports[s].right = uniform ? 0 : vf_item_bytes(dtype);
    stage->block.ports[s].down = down->strides[s] * vf_item_bytes(dtype);
  }
  stage->streams = streams;
  stage->staged = staged;
  stage->constant = constant;
  stage->padding = padding;
  stage->capacity = capacity_for(bytes);
  stage->block.formats = formats;
  stage->block.along = along;
  stage->block.seen = 0;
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
  const bool is_operand = s < layout->operands, constant = vf_has_stream(stage->constant, s);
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
  if (!stream->data || stage->rehearsal) return;
  const bool narrows = stream->dtype != stream->raw || stream->via != stream->raw;
  if (narrows) stage->watch->left_range |= vf_lower_flags(stage->watch);
  vf_deliver(layout, s, plane_in_memory(stage, s, offset),
             (vf_plane){stage->block.ports[s].data, stream->raw, stage->block.columns, 1},
             stage->block.rows, columns);
  if (narrows) (void)vf_lower_flags(stage->watch);
}

/* The block is the window's `rows` rows from `row`, and its `columns` columns from `column`. */
static inline void run_block(vf_stage *stage, vf_block_fn *loop, const vf_window *window,
                             int64_t row, int64_t rows, int64_t column, int64_t columns) {
  const vf_layout *layout = &stage->schedule->layout;
  vf_block *block = &stage->block;
  int64_t offsets[VF_MAX_PORTS];
  char *buffer = stage->bytes;
  block->rows = rows;
  block->columns = columns + stage->padding;
  block->first_lane = block->along ? row : 0;
  block->index = window->offsets[layout->count] + (block->along ? column : row) * block->index_step;
  for (int s = 0; stage->streams >> s; s++) {
    if (!vf_has_stream(stage->streams, s)) continue;
    offsets[s] =
        window->offsets[s] + row * stage->down->strides[s] + column * stage->right->strides[s];
    if (vf_has_stream(stage->staged, s))
      buffer = fill_buffer(stage, s, buffer, offsets[s], columns);
    else
      block->ports[s].data = vf_stream_at(&layout->streams[s], offsets[s]);
  }
  loop(block);
  for (int s = layout->operands; stage->staged >> s; s++)
    if (vf_has_stream(stage->staged, s)) deliver(stage, s, offsets[s], columns);
}

/* Only a window along the lanes is cut into columns. Across them, the schedule has made each tile
 * narrow enough. */
static VF_NOINLINE void run_in_blocks(vf_stage *stage, vf_block_fn *loop, const vf_window *window) {
  const vf_schedule *schedule = stage->schedule;
  vf_block *block = &stage->block;
  const int64_t size = window->columns, least = vf_lesser(size, schedule->loops->width);
  const int64_t widest = block->along ? widest_block(schedule, stage->staged, stage->right,
                                                     stage->capacity, window->rows)
                                      : size;
  for (int64_t piece = 1, column = 0; column < size; piece++) {
    const int64_t columns = vf_boundary(size, widest, least, piece) - column;
    int64_t height = vf_lesser(stage->capacity / (columns + stage->padding), schedule->most_rows);
    if (height > CROSSED_ROWS) height = vf_align_down(height, CROSSED_ROWS);
    for (int64_t row = 0; row < window->rows; row += height) {
      const int64_t rows = vf_lesser(height, window->rows - row);
      run_block(stage, loop, window, row, rows, column, columns);
      if (!block->along) block->seen += rows;
    }
    if (block->along) block->seen += columns;
    column += columns;
  }
}

void vf_run_window(vf_stage *stage, vf_block_fn *loop, const vf_window *window) {
  if (window->rows > stage->schedule->most_rows ||
      window->rows * (window->columns + stage->padding) > stage->capacity) {
    run_in_blocks(stage, loop, window);
    return;
  }
  run_block(stage, loop, window, 0, window->rows, 0, window->columns);
  stage->block.seen += stage->block.along ? window->columns : window->rows;
}
