-- What a formula costs on a device: its launches, and the memory between them.

local axes = require("viewfold.formula.axes")
local library = require("viewfold.grids.library")
local support = require("support")
local tables = require("viewfold.support.tables")

local ops = {}
for _, op in ipairs(require("viewfold.check").files({ "tests/devices/ops.lua" }, "ops").ops) do
  ops[op.name] = op
end

local LANES = 1 << axes.MOST

local function buffer_axes(name, of_teams)
  return tables.map(library.text(ops[name]).buffers, function(buffer)
    return (buffer.stage >= 0) == of_teams and math.tointeger(tonumber(buffer.axes))
  end)
end

describe("the stages of a formula", function()
  it("are one for a norm, attention and a product in blocks", function()
    for _, name in ipairs({ "relu", "layer_norm", "attention", "blocks" }) do
      assert.equal(1, #library.text(ops[name]).stages)
      assert.same({}, buffer_axes(name, false))
    end
    assert.same({}, buffer_axes("blocks", true))
  end)

  it("keep rows of attention's scores, and no matrix", function()
    for _, set in ipairs(buffer_axes("attention", true)) do
      assert.equal(1, axes.count(set))
    end
  end)

  it("keep only values per lane for the summed gradients of a norm", function()
    assert.same({ LANES }, tables.unique(buffer_axes("layer_norm_backward", false)))
    assert.same({}, buffer_axes("layer_norm_backward", true))
  end)

  it("keep no table for each lane in the gradient of a gather", function()
    for _, set in ipairs(buffer_axes("lookup_backward", false)) do
      assert.is_true(set == LANES or set & LANES == 0)
    end
  end)
end)

describe("the targets cuda and opencl", function()
  local folder = support.scratch(before_each, after_each)

  local function refuses(fragment, description)
    folder:write("audio.lua", support.MODULE .. description)
    folder:fails(1, fragment, "viewfold generate audio.lua --target cuda -o out")
  end

  it("need a formula", function()
    refuses("need a formula", 'pointwise "a" { doc = ".", dtypes = { "float32" }, header = "a.h" }')
  end)

  it("refuse integers that they could not keep exact", function()
    refuses(
      "cannot check that at fits int64",
      [[pointwise "a" { doc = ".", dtypes = { "float32" },
        params = { { "tensor at", dtype = "uint64" } }, formula = "self * (at == 3)" }]]
    )
  end)

  it("keep the names of a formula apart from those of the dialects", function()
    folder:write(
      "audio.lua",
      support.MODULE
        .. [[pointwise "a" { doc = ".", dtypes = { "float32" },
      params = { "float kernel" },
      formula = "exp = exp(self)  half = exp * kernel  result = half + half" }]]
    )
    folder:succeeds("viewfold generate audio.lua --target opencl -o out")
    support.contains(folder:read("out/audio.cl"), "double kernel1,")
    support.lacks(folder:read("out/audio.cl"), "float exp ")
    support.lacks(folder:read("out/audio.cl"), "float half ")
  end)
end)
