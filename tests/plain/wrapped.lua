-- With view_formulas.lua, every stock op and view on a tensor that is only a geometry.
local WITH_GRADIENTS = [[
  abs add amax amin aminmax ceil clamp cos cross cummax cummin cumprod cumsum diag_embed
  diagonal_scatter diff div erf exp expm1 floor gather index_add index_copy index_fill index_select
  kthvalue layer_norm log log1p log_softmax logcumsumexp logsumexp matmul max maximum mean median
  min minimum mode move_max move_mean move_min move_sum move_var mul nanmax nanmean nanmedian nanmin
  nanquantile nanstd nansum nanvar neg pow prod push quantile renorm rms_norm roll rot90 round rsqrt
  scatter scatter_add scatter_reduce sigmoid sign sin softmax sort sqrt std sub sum tanh topk var
  vecdot vector_norm where
]]
local OTHERS = [[
  alias all aminmax_backward_all any argmax argmin argsort as_strided chunk count_nonzero diagonal
  eq expand flatten flip ge gt isfinite isnan layer_norm_backward_backward le
  log_softmax_backward_backward logical_and logical_not logical_or lt movedim nanargmax nanargmin
  narrow ne permute reshape rms_norm_backward_backward select slice softmax_backward_backward split
  split_with_sizes squeeze squeeze.dim t transpose unbind unflatten unfold unsqueeze
  vector_norm_backward_backward view
]]

local stock = {}
for name in (WITH_GRADIENTS:gsub("%S+", "%0 %0_backward") .. OTHERS):gmatch("%S+") do
  stock[#stock + 1] = name
end

module { prefix = "own", tensor = "own_geometry", adapter = "bare_adapter.h", stock = stock }
