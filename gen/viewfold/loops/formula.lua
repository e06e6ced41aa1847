-- A formula's schedule as a Kernel: the work of each pass, and that for the results per element.

local expressions = require("viewfold.loops.expressions")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local operations = require("viewfold.formula.operations")
local schedule = require("viewfold.formula.schedule")
local tables = require("viewfold.support.tables")

local KINDS = expressions.KINDS

-- Those of the loops of a pass that settles, which no name of the formula may meet.
local SETTLING_VARIABLES = { "groups_end", "singles_end" }

---@class Lowering
---@field formula Formula
---@field writer Writer
---@field streams Stream[]
---@field stream_of table<Node|Returned, Stream>
---@field has_one_loop boolean over the elements
local Lowering = {}
Lowering.__index = Lowering

---@param key Node|Returned
---@param name string
---@param kind string
---@param stem string?
function Lowering:add_stream(key, name, kind, stem)
  local port = self.writer:claim((stem or name) .. "_port")
  local stream = { index = #self.streams, name = name, port = port, kind = kind }
  self.streams[#self.streams + 1], self.stream_of[key] = stream, stream
end

---@param keys (Node|Returned|Kept)[]
---@return Stream[]
function Lowering:streams_of(keys)
  return tables.map(keys, function(key)
    return self.stream_of[key] or self.stream_of[key.node]
  end)
end

--- The value of a node that some work only reads.
---@param node Node
---@param place WorkPlace
---@param pass integer? the one that the work ends
---@return Expression?
function Lowering:given(node, place, pass)
  local op = node.op
  if self.stream_of[node] then
    return place.value_of(self.stream_of[node])
  elseif op == "state" or op == "other" then
    return ir.member(place[op], self.writer:name_of(node.value.reduction))
  elseif op == "index" then
    return ir.of(place.index)
  elseif op == "seen" then
    return ir.runtime("vec_of", place.seen)
  elseif node.axes == graph.LANE then
    local holder = self.formula.schedule.ready[node] == pass and place.state or place.lane
    return ir.member(assert(holder), self.writer:name_of(node))
  end
end

--- What is special about one piece of work.
---@class Task
---@field roots Node[]
---@field put fun(place: WorkPlace, values: Expression[]): IRStatement[] takes the roots' values
---@field writes Stream[]?
---@field is_given (fun(node: Node): any)? by default, what is hoisted
---@field defines Kept[]? the kept values that it computes
---@field pass integer?

---@param task Task
---@return Work
function Lowering:work(task)
  local is_given, defined = task.is_given or schedule.is_hoisted, {}
  for _, kept in ipairs(task.defines or {}) do
    defined[kept.node] = self.stream_of[kept.node]
  end
  local function build(place)
    local statements, values = self.writer:compute(task.roots, {
      is_given = is_given,
      given = function(node)
        return self:given(node, place, task.pass)
      end,
      define = function(node, value)
        local stream = defined[node]
        return stream and place.define(stream, value), stream and place.value_of(stream)
      end,
    })
    return ir.all(statements, task.put(place, values))
  end
  local reads = tables.map(graph.needed(task.roots, is_given), function(node)
    return node.op == "operand" and self.stream_of[node]
  end)
  return { reads = reads, writes = task.writes or {}, build = build }
end

--- The work of a loop over the elements, with the values that it saves and recalls.
---@param sweep Sweep
---@param task Task
---@return Work
function Lowering:sweep(sweep, task)
  local nodes, recalled = tables.pluck(sweep.recalls, "node"), {}
  for _, node in ipairs(nodes) do
    recalled[node] = true
  end
  task.defines = sweep.saves
  function task.is_given(node)
    return recalled[node] or schedule.is_hoisted(node)
  end
  local work = self:work(task)
  work.saves = self:streams_of(sweep.saves)
  work.recall = #nodes > 0
      and self:work({
        roots = nodes,
        defines = sweep.recalls,
        writes = self:streams_of(nodes),
        put = function()
          return {}
        end,
      })
    or nil
  return work
end

--- How many vectors a loop takes at once. Several hide the latency of a step, but too many would
--- only spill registers, and take longer to compile.
---@param roots Node[]
---@param vectors integer those that each step holds
---@return integer group
---@return integer cost
local function group_for(roots, vectors)
  local cost = 0
  for _, node in ipairs((graph.needed(roots, schedule.is_hoisted))) do
    local is_computed = #node > 0 and not schedule.is_hoisted(node)
    cost = cost + (is_computed and operations.by_name[node.op].cost or 0)
  end
  return cost <= 64 and vectors <= 7 and 4 or cost <= 96 and vectors <= 9 and 2 or 1, cost
end

--- Whether a loop along rows gains from taking two groups in a step. That hides the branches on the
--- formats behind a short step, and the latency of a long one that leaves registers to spare. It
--- slows short rows, which a kernel would pay for in each loop, so only a lone loop does it.
---@param sized Fold|Kernel
---@param vectors integer those that each step holds
---@return boolean
local function gains_from_pairs(sized, vectors)
  return sized.group == 4 and vectors <= (sized.cost <= 1 and 3 or 2)
end

-- ---- Passes ----

--- Whether an expression reads one of some members of a struct.
---@param value Expression
---@param names table<string, boolean>
---@return boolean
local function reads_member(value, names)
  return (value.op == "member" or value.op == "field") and names[value.text]
    or tables.any({ value.a or nil, value.b or nil, value.c or nil }, function(argument)
      return reads_member(argument, names)
    end)
end

--- Gives the fields of a state their next values, all of which come from the present ones.
---@param fields Field[]
---@param which "start"|"step"|"merge"
---@return Task
function Lowering:update(fields, which)
  local changing = tables.filter(fields, function(field)
    return field[which] ~= field.own
  end)
  local function put(place, values)
    local first, assignments, assigned = {}, {}, {}
    for index, field in ipairs(changing) do
      local name, value = self.writer:name_of(field.reduction), values[index]
      if reads_member(value, assigned) then
        local next_value = self.writer:name_of(field[which])
        first[#first + 1], value = ir.let(KINDS[field.own.type], next_value, value), next_value
      end
      assignments[index], assigned[name] = ir.assign(ir.member(place.state, name), value), true
    end
    return ir.all(first, assignments)
  end
  return { roots = tables.pluck(changing, which), put = put }
end

---@param nodes Node[]
---@return table[]
function Lowering:members(nodes)
  return tables.map(nodes, function(node)
    return ir.declared(KINDS[node.type], self.writer:name_of(node))
  end)
end

---@param node Node
---@return boolean
local function is_checked_per_element(node)
  return node.op == "checked" and graph.per_element(node)
end

--- Stores the outputs, and before that the values that are carried. The check of a gradient is a
--- branch, which would keep a group's vectors from overlapping. So it is left to the whole group.
---@param outputs Returned[]
---@param carried Node[]
---@return Task
function Lowering:results(outputs, carried)
  local writes = self:streams_of(outputs)
  local roots = tables.map(outputs, function(output, index)
    writes[index].checked = is_checked_per_element(output.node)
    return writes[index].checked and output.node[1] or output.node
  end)
  local function put(place, values)
    return tables.map(values, function(value, index)
      local node, stream = carried[index], writes[index - #carried]
      if node then
        return ir.assign(ir.member(place.lane, self.writer:name_of(node)), value)
      end
      local alone = stream.checked and not place.count
      return place.define(stream, alone and ir.operation("checked", "vec", { value }) or value)
    end)
  end
  return { roots = tables.join(carried, roots), writes = writes, put = put }
end

-- The bits of vf_pass's `any_members`.
local MOST_SETTLING = 32

--- One element can decide `any` or `all`. A pass that has only those may leave out the rest of the
--- lane, unless it keeps a value of each element for a later loop.
---@param pass Pass
---@param step Work
---@return ("any"|"all")[]?
local function settling_folds(pass, step)
  local folds = tables.pluck(tables.pluck(pass.fields, "reduction"), "op")
  local reads_on = tables.any(folds, function(op)
    return op ~= "any" and op ~= "all"
  end)
  return not reads_on and #(step.saves or {}) == 0 and #folds <= MOST_SETTLING and folds or nil
end

--- A group of states with several members, beside a group of each stream, may not fit sixteen
--- registers. One state for the whole group costs a merge in each step, so that must be cheap.
---@param fields Field[]
---@param vectors integer those that each step holds
---@return boolean
local function gains_from_one_state(fields, vectors)
  local merges_slowly = tables.any(fields, function(field)
    return not field.is_plain
  end)
  return #fields > 1 and vectors > 3 and not merges_slowly
end

---@param pass Pass
---@param outputs Returned[] the results per lane that it gives
---@return Fold
function Lowering:fold(pass, outputs)
  local finish = self:results(outputs, pass.carried)
  finish.pass, finish.is_given =
    pass.number, schedule.is_known_at(self.formula.schedule, pass.number)
  local fold = { number = pass.number, finish = self:work(finish) }
  fold.carries = self:members(pass.carried)
  if #pass.fields > 0 then
    fold.members = self:members(tables.pluck(pass.fields, "reduction"))
    fold.start = self:work(self:update(pass.fields, "start"))
    fold.step = self:sweep(pass, self:update(pass.fields, "step"))
    fold.merge = self:work(self:update(pass.fields, "merge"))
    fold.settles = settling_folds(pass, fold.step)
    local vectors = #pass.fields + #fold.step.reads
    fold.group, fold.cost = group_for(pass.roots, vectors)
    fold.by_group = fold.group > 1 and gains_from_one_state(pass.fields, vectors)
    fold.step.takes_pairs = self.has_one_loop and gains_from_pairs(fold, vectors)
  end
  return fold
end

---@param formula Formula
---@return Lowering
local function start(formula)
  local writer = expressions.writer(formula.graph)
  local self = { formula = formula, writer = writer, streams = {}, stream_of = {} }
  setmetatable(self, Lowering)
  for _, name in ipairs(SETTLING_VARIABLES) do
    writer:claim(name)
  end
  for _, node in ipairs(formula.operands) do
    self:add_stream(node, writer:name_of(node), KINDS[node.type])
  end
  for _, output in ipairs(formula.outputs) do
    local kind = output.node.type == "number" and "vec" or "ivec"
    self:add_stream(output, writer:claim(output.name .. "_out"), kind, output.name)
  end
  for _, kept in ipairs(formula.schedule.kept) do
    self:add_stream(kept.node, writer:name_of(kept.node), "vec")
    self.stream_of[kept.node].kept = true
  end
  return self
end

---@param formula Formula
---@return Kernel
return function(formula)
  local self, per_lane, per_element = start(formula), {}, {}
  local made = formula.schedule --[[@as Schedule]]
  for _, output in ipairs(formula.outputs) do
    table.insert(output.per_lane and per_lane or per_element, output)
  end
  local absorbing = tables.filter(made.passes, function(pass)
    return #pass.fields > 0
  end)
  self.has_one_loop = #absorbing + math.min(#per_element, 1) == 1
  local nodes = graph.needed(tables.pluck(formula.outputs, "node"))
  for _, pass in ipairs(made.passes) do
    nodes = graph.needed(tables.join(nodes, pass.roots))
  end
  local kernel = {
    streams = self.streams,
    homes = tables.pluck(made.kept, "home"),
    carried = #made.carried > 0 and self:members(made.carried) or nil,
    indexed = formula.indexed,
    context = {},
    constants = function(call)
      return self.writer:constants(nodes, call)
    end,
    folds = tables.map(made.passes, function(pass, index)
      return self:fold(pass, index == #made.passes and per_lane or {})
    end),
  }
  if #per_element > 0 then
    kernel.emit = self:sweep(made.last, self:results(per_element, {}))
    local vectors = #kernel.emit.reads + #per_element
    kernel.group, kernel.cost = group_for(made.last.roots, vectors)
    kernel.emit.takes_pairs = self.has_one_loop and gains_from_pairs(kernel, vectors)
  end
  return kernel
end
