-- The ops that formulas.py times. It has their twins in PyTorch.
module { prefix = "bench" }

local function timed(word, name, params, formula, reduce)
  local description = { doc = "A benchmark.", params = params, formula = formula }
  description.dtypes, description.backward = { "float32" }, true
  if word == op then
    description.dim_offset, description.reduce = #params, reduce or false
  end
  word(name)(description)
end

timed(op, "rms_norm", { "tensor gain" }, "gain * self * rsqrt(mean(self^2) + 1e-5)")

timed(op, "layer_norm", { "tensor gain", "tensor shift" }, [[
  centred = self - mean(self)
  result = gain * centred * rsqrt(mean(centred^2) + 1e-5) + shift
]])

timed(op, "capped_softmax", {}, [[
  logit = 30 * tanh(self / 30)
  odds = exp(logit - amax(logit))
  result = odds / sum(odds)
]])

timed(op, "entropy", {}, [[
  gap = self - amax(self)
  total = sum(exp(gap))
  result = log(total) - sum(gap * exp(gap)) / total
]], true)

timed(op, "correlation", { "tensor other" }, [[
  x = self - mean(self)
  y = other - mean(other)
  result = sum(x * y) * rsqrt(sum(x^2) * sum(y^2))
]], true)

timed(op, "huber", { "tensor other" }, [[
  miss = abs(self - other)
  result = mean(where(miss < 1, miss^2 / 2, miss - 0.5))
]], true)

timed(pointwise, "gelu", {}, "0.5 * self * (1 + erf(self * 0.7071067811865476))")
timed(pointwise, "swiglu", { "tensor other" }, "self * sigmoid(self) * other")
