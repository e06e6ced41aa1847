#include "vfm_module(name)_kernels.h"

vfm_each(op, vfm_module(ops), <|
vfm_c_comment(<|vfm_op(name): vfm_op(doc)|>)
vfm_case(vfm_op(kernel), lane, <|vfm_lane_skeletons|>, tensor, <|vfm_tensor_skeletons|>,
  <|vfm_view_skeletons|>)|>)

vfm_each(header, vfm_module(headers), <|
vfm_c_comment(<|Move what follows to vfm_header(name), or let "viewfold scaffold -o DIR" write that file.|>)
#if 0
vfm_header_skeleton<||>#endif
|>)
