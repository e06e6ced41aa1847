/* Where a planned call's elements lie, as two loop nests over its operands and results. */
#ifndef VF_ENGINE_LAYOUT_H
#define VF_ENGINE_LAYOUT_H

#include "core/strided/move.h"
#include "core/strided/walk.h"
#include "engine/plan.h"

/* An operand is converted from `dtype` through `via` to `raw`, and a result the other way. */
typedef struct vf_stream {
  char *data;
  vf_dtype dtype; /* in the tensor */
  vf_dtype via;   /* as the op is defined */
  vf_dtype raw;   /* as the kernel has it */
  bool aliased;   /* an operand that is also a result */
} vf_stream;

/* The streams are the operands, then the results, then the position within the lane. */
typedef struct vf_layout {
  int operands, results;
  vf_stream streams[VF_MAX_STREAMS];
  vf_walk lanes; /* from one lane to the next, in the order of self's memory */
  vf_walk run;   /* through one lane, in row-major order */
} vf_layout;

/* Lays out a call that has results. The raw dtypes are those of a lane kernel. */
void vf_lay_out(vf_layout *layout, const vf_plan *plan, vf_tensor *const *results);

static inline int vf_position_stream(const vf_layout *layout) {
  return layout->operands + layout->results;
}

/* Whether a kernel can use a stream's memory as it is, along a loop with this stride. */
static inline bool vf_is_direct(const vf_stream *stream, int64_t stride) {
  return stride == 1 && stream->dtype == stream->raw && stream->via == stream->raw &&
         !stream->aliased;
}

static inline char *vf_stream_at(const vf_stream *stream, int64_t offset) {
  return stream->data + offset * vf_item_bytes(stream->dtype);
}

#endif
