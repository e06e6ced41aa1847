-- Runs the loops of random formulas, and compares what they write with the value of the graph.

local host = require("loops.host")
local loops = require("viewfold.loops")
local reference = require("loops.reference")
local support = require("support")

local random = support.random(22)

local CHOSEN = [=[
op "capped" { doc = ".", dtypes = { "float32" }, reduce = false, backward = true,
  params = { "float cap" }, formula = [[
    capped = cap * tanh(self / cap)
    odds = exp(capped - amax(capped))
    result = odds / sum(odds)]] }
op "standard" { doc = ".", dtypes = { "float32" }, reduce = false, backward = true,
  formula = "(log(self) - mean(log(self))) * rsqrt(var(log(self))) + argmax(self)" }
op "settling" { doc = ".", dtypes = { "float32" }, reduce = false,
  formula = "where(any(self * index > 60) and not all(self + index > 0), self, 7)" }
op "lone_pass" { doc = ".", dtypes = { "float32" }, formula = "sum(self * index)" }
op "lone_results" { doc = ".", dtypes = { "float32" }, reduce = false, formula = "self + index" }
]=]

local function random_ops()
  local file = assert(io.open("tests/formulas/random.lua"))
  local source = file:read("a"):gsub(
    "local SEED, COUNT = 1,",
    ("local SEED, COUNT = %d,"):format(random(1000000))
  )
  file:close()
  local path = os.tmpname()
  assert(assert(io.open(path, "w")):write(source, CHOSEN)):close()
  local ops = require("viewfold.check").files({ path }, "random").ops
  os.remove(path)
  return ops
end

--- Small operands, so that there are ties. Lane -1 is the padding after the last.
local function new_call(op, lanes, n)
  local call = { lanes = lanes, n = n, streams = #op.operands + #op.results, args = {} }
  local memory = {}
  local function key(stream, lane, index)
    local operand = op.operands[stream + 1]
    return (stream * 100 + lane + 1) * 100 + (operand and operand.per_lane and 0 or index)
  end
  function call.read(stream, lane, index)
    local at, operand = key(stream, lane, index), op.operands[stream + 1]
    memory[at] = memory[at] or operand and random(operand.dtype == "bool" and 2 or 5) - 1
    return memory[at]
  end
  function call.write(stream, value, lane, index)
    memory[key(stream, lane, index)] = value
  end
  for index = 0, #op.params do
    local value = random(3) - 1
    call.args[index] = setmetatable({}, {
      __index = function()
        return value
      end,
    })
  end
  function call.argument(index)
    return call.args[index].value
  end
  return call
end

local function check(op, lanes, n, run)
  local call = new_call(op, lanes, n)
  run(call)
  for lane = 0, lanes - 1 do
    local values_of = reference(call, lane)
    for _, output in ipairs(op.compiled.outputs) do
      for index = 1, output.per_lane and 1 or n do
        local wanted, got = values_of(output.node)[index], call.read(output.stream, lane, index - 1)
        assert(
          got == wanted,
          ("%s differs in lane %d at %d:\n%s"):format(output.name, lane, index, op.formula)
        )
      end
    end
  end
end

for _, op in ipairs(random_ops()) do
  describe("the loops of " .. op.name, function()
    it("give its value along the lanes, with room for kept values and without", function()
      for _, keeps in ipairs({ true, false }) do
        check(op, keeps and 5 or 1, (keeps and 20 or 84) + random(8), function(call)
          host(loops.for_host(op), call, true, keeps)
        end)
      end
    end)

    it("give its value across the lanes", function()
      check(op, 16 + random(7), 8, function(call)
        host(loops.for_host(op), call, false, random(2) == 1)
      end)
    end)
  end)
end
