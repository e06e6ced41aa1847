m4_define(<|vfm_output|>, 2)m4_divert(1)m4_dnl
vfm_each_launch(<|vfm_plan_definition|>)
m4_divert(0)m4_dnl
vfm_banner(NAME_opencl.c.m4)
#include "vfm_module(name)_opencl.h"

#include <math.h>
#include <stdbool.h>

vfm_group_size(256, <|. vfm_module(name).cl must have the same|>)

#define VF_INLINE static inline

vfm_used_helpers

m4_undivert(1)
