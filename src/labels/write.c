/* Copying into or from a tensor with labels. */
#include "core/error.h"
#include "labels/calls.h"
#include "labels/frame.h"

vf_status vf_labelled_write(vf_tensor *self, const vf_tensor *source, vf_write_fn *write) {
  vf_labels frame, written;
  vf_labels_of(&frame, self);
  vf_labels_of(&written, source);
  VF_TRY(vf_check_has_dims(&frame, "the target", &written, "source"));
  if (!vf_broadcasts_to(vf_sizes(source), vf_sizes(self)))
    return vf_error(VF_ERR_SHAPE, "source has shape %s, which does not broadcast to %s",
                    vf_show_ints(vf_sizes(source)).text, vf_show_ints(vf_sizes(self)).text);
  VF_TRY(vf_unify_names(&frame, &written));
  vf_tensor *to = NULL, *from = NULL;
  vf_status status = vf_align(&to, self, &frame);
  if (status == VF_OK) status = vf_align(&from, source, &frame);
  if (status == VF_OK) status = write(to, from);
  vf_release(to);
  vf_release(from);
  return status == VF_OK ? vf_adopt_names(self, &frame) : status;
}
