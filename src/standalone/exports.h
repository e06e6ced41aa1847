/* What handwritten kernels may call. The functions themselves are static in NAME.c, which exports
 * this table of them under the name VF_EXPORTS. */
#ifndef VF_STANDALONE_EXPORTS_H
#define VF_STANDALONE_EXPORTS_H

#include <viewfold/kernel.h>

VF_BEGIN_DECLS

typedef struct vf_exports {
  vf_status (*fail)(vf_call *, vf_status, const char *, ...) VF_PRINTF(3, 4);
  vf_shown (*show_ints)(vf_ints);
  void *(*scratch)(vf_call *, size_t);
  int64_t *(*carried)(vf_call *);
  vf_status (*slice)(vf_call *, vf_geometry *, int64_t, int64_t, int64_t, int64_t);
  vf_status (*select)(vf_call *, vf_geometry *, int64_t, int64_t);
  vf_status (*drop)(vf_call *, vf_geometry *, int64_t);
  vf_status (*insert)(vf_call *, vf_geometry *, int64_t, int64_t, int64_t);
  vf_status (*permute)(vf_call *, vf_geometry *, vf_ints);
} vf_exports;

extern const vf_exports VF_EXPORTS;

VF_END_DECLS

#ifdef VF_STANDALONE
const vf_exports VF_EXPORTS = {vf_fail,          vf_show_ints,       vf_scratch,
                               vf_carried,       vf_geometry_slice,  vf_geometry_select,
                               vf_geometry_drop, vf_geometry_insert, vf_geometry_permute};
#else
#define vf_fail (*VF_EXPORTS.fail)
#define vf_show_ints (*VF_EXPORTS.show_ints)
#define vf_scratch (*VF_EXPORTS.scratch)
#define vf_carried (*VF_EXPORTS.carried)
#define vf_geometry_slice (*VF_EXPORTS.slice)
#define vf_geometry_select (*VF_EXPORTS.select)
#define vf_geometry_drop (*VF_EXPORTS.drop)
#define vf_geometry_insert (*VF_EXPORTS.insert)
#define vf_geometry_permute (*VF_EXPORTS.permute)
#endif

#endif
