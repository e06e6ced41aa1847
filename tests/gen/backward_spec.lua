local support = require("support")

-- Their folder is relative to the working one, which each check changes.
require("viewfold.load.stock").declarations()

describe("a backward op", function()
  local folder = support.scratch(before_each, after_each)

  -- The forward op f stands on line 3, and the other op on line 4.
  local PRELUDE = support.MODULE
    .. 'local function full(t) t.doc = "d"; t.dtypes = t.dtypes or { "float32" }; return t end\n'

  local function refuses(line, fragment, source)
    local text = folder:mistakes(PRELUDE .. source)
    assert.matches("^ops%.lua:" .. line .. ": error: [^\n]*$", text, nil, nil, source)
    support.contains(text, fragment)
  end

  local function accepts(source)
    assert.equal("", folder:mistakes(PRELUDE .. source))
  end

  local function pair(forward, backward)
    return ('op "f" (full { backward = "g", %s })\nop "g" (full { dim_offset = 1, %s })'):format(
      forward,
      backward
    )
  end

  --- Two ops that keep the shape, with these parameters after grad.
  local function keeping(forward, backward, more)
    local fields = 'reduce = false, params = { "tensor grad", %s }, %s'
    return pair(
      "reduce = false, params = { " .. forward .. " }",
      fields:format(backward, more or "")
    )
  end

  local function with_grad(forward, grad, rest)
    return pair(
      forward,
      ("reduce = false, single_dim = true, params = { %s, %s }"):format(grad, rest or "")
    )
  end

  local PER_LANE, KEEPDIM = '{ "tensor grad", per_lane = true }', '"bool keepdim = false"'
  local REDUCES, KEEPS = "single_dim = true", "single_dim = true, reduce = false"
  local RESIZES = KEEPS .. ', params = { "int k" }, length = "k"'
  local TWO = 'returns = { "a", "b" }'

  it("is accepted if its signature fits", function()
    accepts(with_grad(REDUCES, PER_LANE, KEEPDIM))
    accepts(with_grad(RESIZES, '{ "tensor grad", own_length = true }', '"int k"'))
    accepts(keeping('"tensor w", "float p = 1"', '"tensor w", "float p = 1"', TWO))
    accepts(keeping('{ "tensor w", per_lane = true }', '"tensor w"', TWO .. ', kernel = "tensor"'))
    accepts(
      ('op "f" (full { backward = "g", %s })\n'):format(RESIZES)
        .. 'op "g" { gradient_of = "f", kernel = "lane" }'
    )
    accepts(
      'op "f" (full { params = { { "tensor w", per_lane = true } } })\n'
        .. 'op "g" { gradient_of = "f", kernel = "tensor" }'
    )
  end)

  it("must take grad and then the op's arguments", function()
    refuses(
      3,
      'op "f": its backward op "g" must take (tensor grad, dim? dim, bool keepdim) '
        .. "after self, but takes "
        .. '(tensor grad, dim? dim); gradient_of = "f" would supply them',
      with_grad(REDUCES, PER_LANE)
    )
    refuses(3, "but takes (tensor grad, dim[]? dim, int p)", keeping('"float p"', '"int p"'))
    refuses(3, "but takes (tensor? grad, ", with_grad(KEEPS, '"tensor? grad"'))
  end)

  it("must take grad in the shape of the result", function()
    refuses(
      3,
      "with per_lane = true, since the op reduces",
      with_grad(REDUCES, '"tensor grad"', KEEPDIM)
    )
    refuses(3, "without per_lane, since the op does not reduce", with_grad(KEEPS, PER_LANE))
    refuses(
      3,
      "with own_length = true, since the op has a length",
      with_grad(RESIZES, '"tensor grad"', '"int k"')
    )
    refuses(
      3,
      "as floats, but takes it as int64",
      with_grad(KEEPS, '{ "tensor grad", dtype = "int64" }')
    )
  end)

  it("has the shape of grad checked when it is called", function()
    folder:write("ops.lua", PRELUDE .. keeping("", ""))
    folder:succeeds("viewfold generate ops.lua -o out")
    support.contains(folder:read("out/ops.c"), '"grad", grad, VF_LIKE_RESULT')
  end)

  it("must give each argument the meaning that the op does", function()
    refuses(3, "must take p with the default 1", keeping('"float p = 1"', '"float p = 2"'))
    refuses(
      3,
      "the default False, but takes it with no default",
      keeping('"bool p = false"', '"bool p"')
    )
    refuses(
      3,
      "must take dim with the default -1",
      with_grad(KEEPS .. ", dim_default = -1", '"tensor grad"')
    )
    refuses(
      3,
      "must take w with per_lane = true",
      keeping('{ "tensor w", per_lane = true }', '"tensor w"', TWO)
    )
    refuses(
      3,
      "must take w with absent = 1",
      keeping('{ "tensor? w", absent = 1 }', '"tensor? w"', TWO)
    )
    refuses(
      3,
      'must take i with dtype = "int64"',
      keeping('{ "tensor i", dtype = "int64" }', '"tensor i"')
    )
    refuses(
      3,
      "with the choices a, b, but takes it with the choices b, a",
      keeping('{ "str m", choices = { "a", "b" } }', '{ "str m", choices = { "b", "a" } }')
    )
  end)

  it("must return a gradient for each tensor of floats", function()
    refuses(
      3,
      "must return (grad_self, grad_w), but returns (result)",
      keeping('"tensor w"', '"tensor w"')
    )
    refuses(3, "must give its results no dtype", keeping("", "", 'returns = { "float32 a" }'))
    refuses(3, "must have reduce = false", pair("", "params = { " .. PER_LANE .. " }"))
    refuses(3, "must have a float among its dtypes", keeping("", "", 'dtypes = { "int32" }'))
  end)

  it("must be an op of the module, and the gradient of no other", function()
    local forward = 'op "f" (full { backward = "gradient" })\n'
    refuses(3, 'did you mean "gradients"?', forward .. 'op "gradients" (full {})')
    refuses(3, '"gradient" is a view', forward .. 'view "gradient" { doc = "d" }')
    refuses(
      3,
      '"gradient" is the gradient of "sum"',
      forward .. 'op "gradient" { gradient_of = "sum" }'
    )
  end)

  it("is derived only where there is a gradient", function()
    local function derived(fields)
      return ('op "f" (full { backward = true, %s })'):format(fields)
    end
    refuses(3, "backward = true needs a formula", derived(""))
    refuses(
      3,
      "none of its results is of floats",
      derived('formula = "argmax(self)", returns = { "int64 i" }')
    )
    refuses(
      3,
      "none of its dtypes is a float",
      derived('formula = "sum(self)", dtypes = { "int32" }')
    )
    refuses(
      3,
      'has a parameter "grad"',
      derived('formula = "sum(self * grad)", params = { "tensor grad" }')
    )
  end)

  local PAIR = 'returns = { "a", "b" }, formula = "a = sum(self)  b = amax(self)"'

  --- The signatures of a module's ops, after those of the first `skipped`.
  local function signatures(source, skipped)
    folder:write("ops.lua", PRELUDE .. source)
    folder:succeeds("viewfold describe ops.lua --json >model.json")
    local found = {}
    for signature in folder:read("model.json"):gmatch('"signature": *"([^"]*)"') do
      found[#found + 1] = signature
    end
    return table.move(found, skipped + 1, #found, 1, {})
  end

  it("has a second form, with a gradient for each float result", function()
    assert.same({
      "f_backward(self, grad, dim=None, keepdim=False) -> grad_self",
      "f_backward_all(self, grad_a=None, grad_b=None, dim=None, keepdim=False) -> grad_self",
    }, signatures(('op "f" (full { backward = true, %s })'):format(PAIR), 1))
  end)

  it("has one form if one result is of floats, whichever that is", function()
    local fields = 'returns = { "int64 i", "b" }, formula = "i = argmax(self)  b = amax(self)"'
    assert.same(
      { "f_backward(self, grad, dim=None, keepdim=False) -> grad_self" },
      signatures(('op "f" (full { backward = true, %s })'):format(fields), 1)
    )
    refuses(
      4,
      '"f" has one float result, so leave out all_results',
      ('op "f" (full { %s })\nop "g" { gradient_of = "f", all_results = true }'):format(fields)
    )
  end)

  it("gives way in its second form to names that are taken", function()
    local source = 'op "f_backward_all" (full {})\n'
      .. ('op "f" (full { backward = true, params = { "float grad_a" }, %s })'):format(PAIR)
    support.contains(signatures(source, 3)[1], "f_backward_all2(self, grad_a2=None, grad_b=None,")
  end)

  it("has a second form even if its seeds pass the limit on arguments", function()
    local numbers = {}
    for i = 1, 13 do
      numbers[i] = ('"float p%d"'):format(i)
    end
    local source = ('op "f" (full { backward = true, params = { %s }, %s })'):format(
      table.concat(numbers, ", "),
      PAIR
    )
    assert.equal(2, #signatures(source, 1))
    accepts(source .. '\nop "g" { gradient_of = "f", all_results = true }')
  end)

  it("may be written by hand in its second form", function()
    local source = ('op "f" (full { backward = true, %s })\n'):format(PAIR)
      .. 'op "g" { gradient_of = "f", all_results = true, formula = "grad_a + grad_b" }'
    assert.equal(3, #signatures(source, 0))
    refuses(
      5,
      '"f" has the backward op "g" already',
      source .. '\nop "h" { gradient_of = "f", all_results = true }'
    )
    refuses(3, '"g" has all_results = true', (source:gsub("backward = true", 'backward = "g"')))
  end)

  it("may have a backward op of its own", function()
    accepts(
      'pointwise "f" (full { formula = "self^3", backward = "g" })\n'
        .. 'pointwise "g" (full { params = { "tensor dy" }, '
        .. 'formula = "3 * dy * self^2", backward = true })'
    )
  end)

  it("names with gradient_of an op that lacks one", function()
    local function gradient(forward, fields)
      return ('op "f" (full { %s })\nop "g" { %s }'):format(forward, fields)
    end
    local SUM = 'formula = "sum(self)"'
    refuses(4, 'did you mean "softmax"?', gradient("", 'gradient_of = "sofmax"'))
    refuses(4, "must be the name of an op, but is true", gradient("", "gradient_of = true"))
    refuses(4, "is a stock backward op", gradient("", 'gradient_of = "sum_backward"'))
    refuses(4, "whose gradient is the adjoint", gradient("", 'gradient_of = "transpose"'))
    refuses(4, "has no formula to derive from", gradient("", 'gradient_of = "f"'))
    refuses(
      4,
      '"f" has backward = true already',
      gradient(SUM .. ", backward = true", 'gradient_of = "f"')
    )
    refuses(4, "with a float dtype", gradient(SUM, 'gradient_of = "f", dtypes = { "int32" }'))
    refuses(
      5,
      'has the backward op "g" already',
      gradient(SUM, 'gradient_of = "f"') .. '\nop "h" { gradient_of = "f" }'
    )
  end)
end)
