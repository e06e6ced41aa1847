/* Where a planned call's elements lie: a stream for each operand and each result, and two loop
 * nests over them. Every kind of kernel but the tensor kernel is run from this one description. */
#ifndef VF_ENGINE_LAYOUT_H
#define VF_ENGINE_LAYOUT_H

#include "core/parallel.h"
#include "core/strided/move.h"
#include "core/strided/tiling.h"
#include "engine/plan.h"

/* An operand is converted from `dtype` through `via` to `raw`, and a result the other way. */
typedef struct vf_stream {
  char *data;     /* NULL for an absent operand without a number, and for an absent result */
  vf_dtype dtype; /* in memory */
  vf_dtype via;   /* as the op is defined */
  vf_dtype raw;   /* as the kernel has it */
  /* Of a lane that has a length of its own, and is one run. Otherwise `length` is -1, and the lane
   * follows the layout's `steps`. */
  int64_t length, stride;
} vf_stream;

/* Where a call writes. A gradient whose operand was broadcast is summed: its array holds float64
 * totals, and is repeated every `chunk_stride` elements for each chunk of the call's tasks. */
typedef struct vf_outputs {
  vf_array arrays[VF_MAX_RESULTS];
  unsigned summed; /* a bit for each result */
  int64_t chunks, chunk_stride;
  bool rehearses; /* no terms are added before it is known that they stay in range */
} vf_outputs;

typedef struct vf_layout {
  const vf_outputs *outputs;
  int operands, count;
  unsigned summed;  /* a bit for each stream */
  unsigned aliased; /* the same for the operands whose memory is also a result's */
  vf_stream streams[VF_MAX_PORTS];
  vf_cut lanes; /* from one lane to the next, in the order of memory */
  vf_cut steps; /* through one lane, in row-major order; one more stream is the position in it */
} vf_layout;

_Static_assert(VF_MAX_PORTS < VF_MAX_STREAMS, "a walk has a stream for the position");

/* Leaves every loop in the nests' `outer`, for the caller to take and cut. The raw dtypes are those
 * of a lane kernel. If `indexed`, `steps` has the stream of positions, and two of its loops are
 * merged only if that stream continues evenly too. */
VF_INTERNAL void vf_lay_out(vf_layout *layout, vf_extent room[VF_MAX_RANK], const vf_plan *plan,
                            const vf_outputs *outputs, bool indexed);

static inline bool vf_has_stream(unsigned set, int stream) { return set >> stream & 1; }

static inline char *vf_stream_at(const vf_stream *stream, int64_t offset) {
  return stream->data + offset * vf_item_bytes(stream->dtype);
}

/* Whether a kernel may use a stream's memory itself, if the strides and dtypes suit it. */
static inline bool vf_is_usable(const vf_layout *layout, int stream) {
  return layout->streams[stream].data && !vf_has_stream(layout->summed, stream);
}

/* Stores or sums what a kernel has written for a result. The strides are those of its memory. */
VF_INTERNAL void vf_deliver(const vf_layout *layout, int stream, vf_plane memory, vf_plane written,
                            int64_t rows, int64_t columns);

/* Runs some tasks. Each stream's offsets start from its item in `origin`. */
typedef vf_status vf_tasks_fn(vf_call *call, void *job, const int64_t *origin, int64_t first,
                              int64_t last);

/* vf_parallel for a layout's tasks. If it has sums, each chunk goes whole to one thread. */
VF_INTERNAL vf_status vf_share_tasks(const vf_layout *layout, const char *name, int64_t count,
                                     int64_t work, vf_tasks_fn *run, void *job);

#endif
