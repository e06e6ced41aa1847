-- tests/backends/test_lazy.c checks what the graphs compute.
local json = require("dkjson")
local support = require("support")

local DECAY = support.MODULE
  .. [[
op "decay" {
  doc = "Decays.", self = "tensor self[t]", params = { "float rate" }, returns = { "result[t]" },
  dtypes = { "float32" }, backward = true, formula = "result = self + rate * result[t - 1, else 0]",
}
op "peak" { doc = "The peak.", dtypes = { "float32" } }
]]

describe("the graphs for back ends", function()
  local folder = support.scratch(before_each, after_each)

  it("are in the JSON, with their axes and recurrences", function()
    folder:write("ops.lua", DECAY)
    local graphs = {}
    for _, op in
      ipairs(json.decode((folder:succeeds("viewfold describe ops.lua --json"))).module.ops)
    do
      graphs[op.name] = op.graph
    end
    assert.is_false(graphs.peak)
    assert.same({ { name = "..." }, { name = "t" } }, graphs.decay.axes)
    assert.same({ { first = 6, length = 3, axis = 1, descends = false } }, graphs.decay.recurrences)
    assert.is_true(graphs.decay_backward.recurrences[1].descends)
    assert.same({ { node = 8, axes = 3 } }, graphs.decay.results)
    local earlier, last = graphs.decay.nodes[7], graphs.decay.nodes[9]
    assert.same({ "at", "number", 8 }, { earlier.kind, earlier.type, earlier.a })
    assert.same(
      { "map", "add", 0, 7, false },
      { last.kind, last["function"], last.a, last.b, last.c }
    )
  end)

  it("are only in the library's target", function()
    folder:write("ops.lua", (DECAY:gsub('op "peak".*', "")))
    for _, target in ipairs({ "c", "standalone", "plain" }) do
      folder:succeeds(("viewfold generate ops.lua -o %s --target %s"):format(target, target))
      local check = target == "c" and support.contains or support.lacks
      check(folder:read(target .. "/ops.c"), "VF_NODE_")
    end
  end)
end)
