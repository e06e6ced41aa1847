/* Arguments as text, for closures and for the test kit's messages. */
#ifndef VF_VIEWS_PRINT_H
#define VF_VIEWS_PRINT_H

#include <viewfold/table.h>

#include "core/text.h"

/* Adds "name=value", as Python spells it, for an argument as a wrapper takes it. Axes must be
 * positions, and it must be no tensor. */
VF_INTERNAL void vf_print_argument(vf_text *text, const vf_param_info *param, vf_value value);

#endif
