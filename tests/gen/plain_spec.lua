-- The kernels of the target plain: their mistakes, and names that could clash.

local support = require("support")

describe("a plain kernel", function()
  local folder = support.scratch(before_each, after_each)

  local GENERATE = "viewfold generate ops.lua --target plain -o ."
  local GRID = 'self = "tensor self[i, j]", returns = { "result[i, j]" }, formula = "self"'

  local function op(name, fields)
    return ('op "%s" { doc = "d", dtypes = { "float32", "float64" }, %s }\n'):format(name, fields)
  end

  local function refuses(declarations, fragment)
    folder:write("ops.lua", support.MODULE .. declarations)
    folder:fails(1, fragment, GENERATE)
    assert.is_nil(folder:read("ops.h"))
  end

  it("has strides only for its own tensors and their axes", function()
    refuses(op("f", GRID .. ', strides = { slef = { "i" } }'), 'did you mean "self"?')
    refuses(op("f", GRID .. ', strides = { self = { "k" } }'), 'no axis "k"; it has i, j')
    refuses(op("f", GRID .. ', strides = { self = "i" }'), "strides must be a table such as")
    refuses(op("f", 'strides = { self = { "index" } }'), "strides needs a formula")
  end)

  it("needs a formula", function()
    refuses(op("f", ""), 'ops.lua:2: error: op "f": ')
  end)

  it("is refused if another has one of its names", function()
    refuses(op("f", GRID) .. op("f_scratch", GRID), 'its C name au_f_scratch is also one of "f"')
  end)

  it("is refused for what its arguments cannot say", function()
    local counted =
      'params = { "int[] sizes" }, axes = { k = "#sizes" }, formula = "sum(sum(self * k, k))"'
    refuses(op("f", counted), "give #sizes as an int")
    refuses(op("f", 'returns = { "uint8 at" }, formula = "argmax(self) - 1"'), "may be negative")
  end)

  it("keeps a user's names apart from its own", function()
    local fields = [[
      self = "tensor count[u, n_u]",
      params = { "tensor scratch[u]", "int sums", "float f_loops",
        { "tensor? index[n_u]", absent = 1 } },
      axes = { cells = "sums + 1 - 1" },
      returns = { "steps[u]" },
      strides = { count = { "u" } },
      backward = true,
      formula = "totals = amax(count[n_u = n_u - cells, else 0], cells) * index "
        .. "part1 = exp(totals)  steps = sum(part1 / sum(part1, u), n_u) * scratch * f_loops",
    ]]
    folder:write("ops.lua", support.MODULE .. op("f", fields))
    folder:succeeds(
      GENERATE .. " && cc -std=c99 -O1 -Wall -Wextra -Wshadow -Werror -fsyntax-only ops.c"
    )
  end)

  it("can be a stock formula", function()
    folder:write("ops.lua", 'module { prefix = "au", stock = { "softmax", "move_mean" } }')
    folder:succeeds(GENERATE .. " && cc -std=c99 -O1 -Wall -Wextra -Werror -fsyntax-only ops.c")
    support.contains(
      folder:read("ops.h"),
      "int au_softmax(float *result, const float *self, int64_t n);"
    )
  end)
end)
