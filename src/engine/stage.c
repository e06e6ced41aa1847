#include "engine/stage.h"

#include "engine/dtypes.h"

void vf_use_loops(vf_layout *layout, const vf_op *op, vf_dtype dtype, const vf_loops *loops) {
  for (int i = 0; i < layout->operands; i++) layout->streams[i].raw = dtype;
  for (int r = 0; r < layout->results; r++)
    layout->streams[layout->operands + r].raw = vf_loops_result_dtype(op, r, dtype, loops);
}

bool vf_are_direct(const vf_layout *layout, int first, int last, const vf_extent *right) {
  for (int s = first; s < last; s++)
    if (!vf_is_direct(&layout->streams[s], right->strides[s])) return false;
  return true;
}

int64_t vf_stage_capacity(const vf_layout *layout, int first, int last) {
  unsigned bytes = 0;
  for (int s = first; s < last; s++) bytes += (unsigned)vf_item_bytes(layout->streams[s].raw);
  return vf_align_down(VF_STAGE_BYTES / (bytes ? bytes : 1), VF_ALIGNMENT);
}

static bool lies_ready(const vf_layout *layout, const vf_window *window, int s) {
  return window->padded == window->columns &&
         vf_is_direct(&layout->streams[s], window->columns == 1 ? 1 : window->right->strides[s]);
}

static vf_plane plane_in_memory(const vf_layout *layout, const vf_window *window, int s) {
  const vf_stream *stream = &layout->streams[s];
  return (vf_plane){vf_stream_at(stream, window->offsets[s]), stream->dtype,
                    window->down->strides[s], window->right->strides[s]};
}

/* Padding repeats real elements, so that it cannot trap or overflow where they do not. */
static void fetch(char *buffer, const vf_layout *layout, const vf_window *window, int s) {
  const vf_stream *stream = &layout->streams[s];
  const int64_t bytes = vf_item_bytes(stream->raw), pitch = window->padded;
  vf_move_via((vf_plane){buffer, stream->raw, pitch, 1}, stream->via,
              plane_in_memory(layout, window, s), window->rows, window->columns);
  if (pitch == window->columns) return;
  char *end = buffer + window->columns * bytes;
  vf_move((vf_plane){end, stream->raw, pitch, 1}, (vf_plane){end - bytes, stream->raw, pitch, 0},
          window->rows, pitch - window->columns);
}

void vf_stage_block(vf_block *block, vf_stage *stage, const vf_layout *layout,
                    const vf_window *window, int first, int last) {
  char *buffer = stage->bytes;
  block->rows = window->rows;
  block->columns = window->padded;
  for (int s = first; s < last; s++) {
    const vf_stream *stream = &layout->streams[s];
    const bool ready = lies_ready(layout, window, s), is_operand = s < layout->operands;
    char *data = ready ? vf_stream_at(stream, window->offsets[s]) : buffer;
    const int64_t pitch = ready ? window->down->strides[s] : window->padded;
    if (is_operand) {
      block->operands[s] = data;
      block->operand_pitch[s] = pitch;
    } else {
      block->results[s - layout->operands] = data;
      block->result_pitch[s - layout->operands] = pitch;
    }
    if (ready) continue;
    if (is_operand) fetch(buffer, layout, window, s);
    buffer += vf_align_up(window->rows * pitch * vf_item_bytes(stream->raw), VF_ALIGNMENT);
  }
}

void vf_deliver_block(const vf_block *block, const vf_layout *layout, const vf_window *window) {
  for (int r = 0; r < layout->results; r++) {
    const int s = layout->operands + r;
    const vf_stream *stream = &layout->streams[s];
    if (lies_ready(layout, window, s)) continue;
    vf_move_via(plane_in_memory(layout, window, s), stream->via,
                (vf_plane){block->results[r], stream->raw, window->padded, 1}, window->rows,
                window->columns);
  }
}
