/* An op's kernels as text, from which the runtime makes programs for a device. A call is a list of
 * stages, which are launched in order. Each has rows, and a team of work items for each row. */
#ifndef VIEWFOLD_DETAIL_DEVICE_CODE_H
#define VIEWFOLD_DETAIL_DEVICE_CODE_H

#include <viewfold/detail/axes.h>

/* Two more axes follow the named ones. The first is all leading axes as one. In a stage that gives
 * a gradient it has only those of that gradient, and the second has those that it is summed over.
 */
enum { VF_LANE_AXIS = VF_MAX_AXES, VF_REPEAT_AXIS };
#define VF_LANES (1U << VF_LANE_AXIS)

/* The operand whose strides decide whether neighbouring work items take neighbouring rows. */
typedef struct vf_device_guide {
  int8_t stream;
  int8_t row, along; /* the innermost axis from row to row, and within one */
} vf_device_guide;

typedef struct vf_device_stage {
  const char *const *lines; /* they end with NULL. Linkers store those that ops share only once */
  uint32_t rows, shared;    /* the axes from row to row, and those that a team shares out */
  uint8_t results;          /* those that need it, as bits */
  int8_t gradient;          /* the result that it sums over the lanes, or -1 */
  vf_device_guide guide;    /* its axes are equal if there is none */
  bool has_parts;           /* a long row may be cut, and then: */
  bool emits;               /* it has results all along the row */
  int16_t pass_count;       /* the passes that merge states */
  int16_t cells;            /* the states, or fields of them, that each part hands on */
} vf_device_stage;

/* Values in scratch: one for each position on some axes. */
typedef struct vf_device_buffer {
  uint32_t axes;
  int16_t stage;   /* there are so many for each team of this stage; -1 if they outlast a stage */
  int8_t gradient; /* the same for each lane of this result, or -1 */
  bool of_integers;
} vf_device_buffer;

typedef struct vf_device_code {
  int stage_count, buffer_count;
  const vf_device_stage *stages;
  const vf_device_buffer *buffers;
  uint64_t integer_operands; /* those that it reads as exact integers of 64 bits */
  bool checks_positions;     /* it has a subscript without an else */
  bool scans;                /* its results follow each step */
  bool handwritten;          /* the text is a header's, and not a formula's */
} vf_device_code;

#endif
