/* What may name an axis. */
#ifndef VF_CORE_AXES_NAME_H
#define VF_CORE_AXES_NAME_H

#include <viewfold/base.h>

#define VF_MAX_NAME_BYTES 255

/* Accepts an identifier: letters, digits and "_", with no digit first. Every byte beyond ASCII
 * counts as a letter, so that UTF-8 passes in any locale. */
VF_INTERNAL vf_status vf_check_name(const char *name, size_t length);

#endif
