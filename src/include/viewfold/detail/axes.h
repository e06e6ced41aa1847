/* The named axes of an op or a view, and how a call finds their lengths. */
#ifndef VIEWFOLD_DETAIL_AXES_H
#define VIEWFOLD_DETAIL_AXES_H

#include <viewfold/kernel.h>

#define VF_MAX_AXES 16

VF_BEGIN_DECLS

/* The brackets of one tensor, such as [(h, g), d]. An entry is one of the tensor's own axes. */
typedef struct vf_brackets {
  const char *text;
  int rank, count;              /* of entries, and of named axes */
  uint8_t axes[VF_MAX_AXES];    /* the number of each named axis, from left to right */
  uint8_t entries[VF_MAX_AXES]; /* the entry that each is part of */
  bool like_result;             /* it is the gradient of a result, and has exactly that shape */
} vf_brackets;

typedef struct vf_named_axes {
  int count;
  const char *names[VF_MAX_AXES];
  const vf_brackets *tensors; /* the operands' and then the results'; NULL if axis 0 is the lane */
  bool at_dim;                /* the one entry of a tensor lies at `dim`, and not at its end */
} vf_named_axes;

typedef struct vf_lengths {
  const vf_named_axes *axes;
  int64_t items[VF_MAX_AXES];       /* -1 until it is known */
  const char *sources[VF_MAX_AXES]; /* the tensor or the arithmetic that each came from */
} vf_lengths;

/* Takes a length from the field `axes`, but not below 0. `spelling` is its arithmetic. */
VF_API vf_status vf_set_length(vf_lengths *lengths, int axis, int64_t length, const char *spelling);

/* A view's position on an axis of its base: `start`, and a multiple of each other position. Any of
 * these may be VF_NO_INTEGER. */
typedef struct vf_linear_position {
  int axis;
  int64_t start, slopes[VF_MAX_AXES];
} vf_linear_position;

VF_END_DECLS

#endif
