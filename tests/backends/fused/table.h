#include <stdlib.h>

VF_INLINE vf_vec VF_FN(lookup)(vf_vec x, vf_context c) { return x + vf_vec_of(strtod("2", NULL)); }
