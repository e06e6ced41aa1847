-- The formula compiler. Each phase is a module of this folder:
--
--   text -> parse -> build -> graph -> (gradient) -> results -> rounding -> schedule, or ../nests
--
-- read.lua takes an op as far as the gradient. integers.lua, unsigned.lua and constants.lua see to
-- the values that could wrap. A formula that only passes over a lane gets a schedule, from which
-- the folder loops/ goes on. Any other gets nests of loops.

local axes = require("viewfold.formula.axes")
local constants = require("viewfold.formula.constants")
local graph = require("viewfold.formula.graph")
local integers = require("viewfold.formula.integers")
local nests = require("viewfold.nests")
local operations = require("viewfold.formula.operations")
local read = require("viewfold.formula.read")
local results = require("viewfold.formula.results")
local rounding = require("viewfold.formula.rounding")
local schedule = require("viewfold.formula.schedule")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")
local unsigned = require("viewfold.formula.unsigned")

local formula = {}

local MAX_NODES, MAX_CARRIED = 2000, 128

-- VF_MAX_PORTS, which operands, results and kept values share.
local MAX_STREAMS = 13

---@class Returned
---@field name string
---@field node Node
---@field per_lane boolean
---@field axes integer those that it is returned with
---@field stream integer
---@field reach Reach? of a position or a count

---@class Formula
---@field graph Graph
---@field named table<string, Node|false> the formula's names
---@field operands Node[] self and the tensor parameters
---@field outputs Returned[]
---@field promises Promise[]
---@field schedule Schedule? it has this, or else
---@field nests Nests?
---@field is_one_item boolean? its loops are for one position on the leading axes, with no engine
---@field indexed boolean it uses the positions of elements
---@field needs_elements integer the axes that must not be empty
---@field integer_limit integer? see integers.limit
---@field narrows boolean see integers.narrows
---@field only_tests boolean see integers.only_tests
---@field only_compares boolean see integers.only_compares
---@field weighs boolean it is a gradient that multiplies or divides, so its range is watched
---@field exact_sources Node[] the nodes that its limit applies to
---@field position_sources Node[] those that go into a result that is a position or a count

--- Whether the result at `index` has one value for each lane.
---@param op Description
---@param index integer
---@param node Node
---@return boolean
local function is_per_lane(op, index, node)
  local operand = op.results[index].gradient_of
  if operand then
    return op.operands[operand].per_lane or false
  elseif op.has_brackets or op.word ~= "op" then
    return false
  end
  return op.reduce or (index > 1 and not graph.per_element(node))
end

---@param op Description
---@param scope Scope
---@param output Returned
local function check_axes(op, scope, output)
  local name, line = output.name, scope.assigned[output.name]
  local extra = axes.within(scope.graph.axes, output.node.axes & ~output.axes)
  if extra[1] == axes.INDEX then
    local reason = op.reduce and "the op reduces: use a reduction, or reduce = false"
      or "its tensor is per lane"
    scope.complain(line, 'the result "%s" is per element, but %s', name, reason)
  elseif extra[1] then
    local problem = 'the result "%s" still has the %s %s, which it does not declare. No sum is '
      .. "implicit: write sum(..., %s)%s"
    local noun, listed = #extra > 1 and "axes" or "axis", axes.spell(extra)
    local other = op.has_brackets and ", or add to its brackets" or ""
    scope.complain(line, problem, name, noun, listed, listed, other)
  end
end

---@param op Description
---@param scope Scope
---@param nodes Node[] one for each result
---@return Returned[]
local function make_outputs(op, scope, nodes)
  return tables.map(op.results, function(result, index)
    local name, node = result.name, results.as_stored(op, scope, result, nodes[index])
    local per_lane = is_per_lane(op, index, node)
    local own = result.brackets and result.brackets.set or per_lane and 0 or graph.INDEX
    local output = { name = name, node = node, per_lane = per_lane, axes = own | graph.LANE }
    check_axes(op, scope, output)
    output.reach = node.type == "integer" and integers.reach(node) or nil
    output.stream = #op.operands + index - 1
    return output
  end)
end

--- Whether a result maps an infinity to a limit of its dtype that 32 bits cannot hold.
---@param op Description
---@param outputs Returned[]
---@return boolean
local function has_wide_ends(op, outputs)
  return #tables.map(outputs, function(output, index)
    local dtype = output.node.op == "ends" and op.results[index].dtype
    return dtype and select(2, types.range(dtype)) > 2 ^ 31
  end) > 0
end

--- Fills in what the formula needs from the engine.
---@param compiled Formula
local function note_needs(compiled)
  local roots = tables.pluck(compiled.outputs, "node")
  local nodes = graph.needed(roots)
  local function has(wanted)
    local set = tables.set(wanted)
    return tables.any(nodes, function(node)
      return set[node.op]
    end)
  end
  compiled.indexed, compiled.weighs = has("index argmax argmin"), has("weigh share")
  compiled.needs_elements = 0
  for _, node in ipairs(nodes) do
    local needs = graph.reduces(node) and operations.by_name[node.op].needs_elements
    local set = needs and not node.along.may_be_empty and axes.set_of(node.along.over) or 0
    compiled.needs_elements = compiled.needs_elements | set
  end
  compiled.narrows, compiled.only_tests = integers.narrows(roots), integers.only_tests(roots)
  compiled.only_compares = integers.only_compares(roots)
end

--- Finds how large the integers that go into a 32-bit kernel may be.
---@param compiled Formula
---@param op Description
---@param narrow table<Node, boolean>? the integers that lie in vectors, if not all do
local function note_limit(compiled, op, narrow)
  local roots = tables.pluck(compiled.outputs, "node")
  local counted = tables.map(roots, function(root, index)
    return types.is_integer(op.results[index].dtype) and root.type == "number" and root
  end)
  local limit, sources = integers.limit(compiled.graph, roots, counted, narrow)
  compiled.integer_limit = has_wide_ends(op, compiled.outputs) and -1 or limit
  compiled.exact_sources = sources
  compiled.position_sources = graph.needed(
    tables.map(compiled.outputs, function(output)
      return output.reach and output.node
    end),
    integers.has_no_bound
  )
end

--- Replaces the node of each output.
---@param compiled Formula
---@param rewrite fun(g: Graph, roots: Node[]): Node[]
local function rewrite_outputs(compiled, rewrite)
  for index, node in ipairs(rewrite(compiled.graph, tables.pluck(compiled.outputs, "node"))) do
    compiled.outputs[index].node = node
  end
end

--- A kernel of float32 takes a gradient's products as plain ones, for speed. Where that makes a
--- NaN, the lane goes to a wider kernel, in which 0 times anything is 0.
---@param g Graph
---@param roots Node[]
---@return Node[]
local function check_for_nan(g, roots)
  return tables.map(roots, function(root)
    return root.scalar and root or g:node("checked", "number", root)
  end)
end

---@param compiled Formula
---@param complain Complain
local function add_schedule(compiled, complain)
  rewrite_outputs(compiled, rounding.fuse)
  if compiled.weighs then
    rewrite_outputs(compiled, check_for_nan)
  end
  local per_lane, per_element = {}, {}
  for _, output in ipairs(compiled.outputs) do
    table.insert(output.per_lane and per_lane or per_element, output.node)
  end
  local spare = MAX_STREAMS - #compiled.operands - #compiled.outputs
  compiled.schedule = schedule.make(compiled.graph, per_lane, per_element, spare)
  local carried = #compiled.schedule.carried
  if carried > MAX_CARRIED then
    complain(1, "it keeps %d values per lane, but the limit is %d", carried, MAX_CARRIED)
  end
end

---@param op Description
---@param compiled Formula
---@return boolean
local function needs_nests(op, compiled)
  local nodes = graph.needed(tables.pluck(compiled.outputs, "node"))
  return op.named_axes ~= nil
    or compiled.is_one_item
    or #compiled.promises > 0
    or #compiled.operands + #compiled.outputs > MAX_STREAMS
    or graph.needs_nests(nodes)
end

--- Compiles an op's formula or, for a derived backward op, the gradient of another's.
---@param op Description
---@param report Complain
---@param is_one_item boolean?
---@return Formula? compiled nil after a mistake
function formula.compile(op, report, is_one_item)
  local sound = true
  local function complain(...)
    sound = false
    report(...)
  end
  local scope, operands, nodes = read.op(op, complain)
  if #nodes < #op.results then
    return nil
  end
  local outputs = make_outputs(op, scope, nodes)
  local roots = tables.pluck(outputs, "node")
  local most_nodes = MAX_NODES * (op.derived and 8 or 1)
  if #graph.needed(roots) > most_nodes then
    complain(1, "it has more than %d operations, which is the limit", most_nodes)
  end
  if not sound then
    return nil
  end
  local compiled = { graph = scope.graph, named = scope.values, promises = scope.promises }
  compiled.operands, compiled.outputs, compiled.is_one_item = operands, outputs, is_one_item
  rewrite_outputs(compiled, rounding.share_work)
  if tables.any(op.dtypes, types.is_unsigned) then
    rewrite_outputs(compiled, unsigned.keep_order)
  end
  note_needs(compiled)
  scope.graph.weighs = nil
  if needs_nests(op, compiled) then
    -- Without an engine, one text serves all instruction sets, and not all of them can fuse.
    if not is_one_item then
      rewrite_outputs(compiled, rounding.fuse)
    end
    compiled.nests, compiled.narrows = nests.plan(op, compiled, complain), false
  end
  note_limit(compiled, op, compiled.nests and compiled.nests.narrow)
  constants.check(op, scope, compiled)
  if sound and not compiled.nests then
    add_schedule(compiled, complain)
  end
  return sound and compiled or nil
end

--- Changes a formula that was compiled for one item. A device has no vectors, and can always fuse.
---@param compiled Formula
---@param op Description
function formula.adapt_to_device(compiled, op)
  rewrite_outputs(compiled, rounding.fuse)
  note_limit(compiled, op, {})
end

return formula
