/* Text built up in a fixed buffer, in the manner of snprintf. */
#ifndef VF_CORE_TEXT_H
#define VF_CORE_TEXT_H

#include <viewfold/kernel.h>

typedef struct vf_text {
  char *buffer;
  size_t capacity;
  size_t length; /* of all that was added, even if it did not fit */
} vf_text;

VF_INTERNAL vf_text vf_text_in(char *buffer, size_t capacity);
VF_INTERNAL void vf_text_add(vf_text *text, const char *format, ...) VF_PRINTF(2, 3);

/* The shortest digits that read back as `value`, in any locale, spelled as Python does. */
VF_INTERNAL void vf_text_add_real(vf_text *text, double value);
VF_INTERNAL void vf_text_add_scalar(vf_text *text, vf_scalar value);

/* "[2, 3]" */
VF_INTERNAL void vf_text_add_ints(vf_text *text, vf_ints list);

/* For messages, as vf_show_ints. */
VF_INTERNAL vf_shown vf_show_scalar(vf_scalar value);

#endif
