-- A Kernel in words: what its loops read, keep and write, under the names that its C has.

local graph = require("viewfold.formula.graph")
local tables = require("viewfold.support.tables")

local outline = {}

---@class Section
---@field title string
---@field rows string[][]

local AXES = {
  [graph.NO_AXES] = "none",
  [graph.LANE] = "lane",
  [graph.INDEX] = "index",
  [graph.BOTH_AXES] = "lane, index",
}

--- The names of a formula, or else those of the operands, each with its axes.
---@param op Description
---@return table<string, {id: integer, axes: integer}>
local function names_of(op)
  local named = {}
  for index, operand in ipairs(op.operands) do
    local axes = operand.per_lane and graph.LANE or graph.BOTH_AXES
    named[operand.name] = { id = index - #op.operands, axes = axes }
  end
  for name, node in pairs(op.compiled and op.compiled.named or {}) do
    named[name] = node and node.op ~= "operand" and node or named[name]
  end
  return named
end

---@param op Description
---@return string[][]
local function axes(op)
  local named, rows = names_of(op), {}
  for _, name in ipairs(tables.sorted_keys(named)) do
    local node = named[name]
    local is_whole = op.word == "pointwise" and node.axes == graph.BOTH_AXES
    rows[#rows + 1] = { name, is_whole and "all" or AXES[node.axes], id = node.id, order = #rows }
  end
  table.sort(rows, function(a, b)
    return a.id < b.id or a.id == b.id and a.order < b.order
  end)
  return rows
end

---@param op Description
---@param kernel Kernel
---@return string[][]
local function kept_values(op, kernel)
  local function loop_name(number)
    return kernel.folds[#kernel.folds].number < number and "the last loop" or "pass " .. number
  end
  return tables.map(op.compiled and op.compiled.schedule.kept or {}, function(kept, index)
    local stream = kernel.streams[#kernel.streams - #kernel.homes + index]
    local span = ("from %s to %s"):format(loop_name(kept.first), loop_name(kept.last))
    return { stream.name, span, "in buffer " .. kept.home + 1 }
  end)
end

---@param count integer
---@param noun string
---@return string
local function counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---@param kernel Kernel
---@return string[][]
local function scratch(kernel)
  local rows, buffers = {}, math.max(-1, table.unpack(kernel.homes)) + 1
  if kernel.carried ~= nil then
    local values = kernel.carried and counted(#kernel.carried, "value") or "a state"
    rows[1] = { values .. " for each lane", "on the stack" }
  end
  if buffers > 0 then
    local where = "in a result or on the stack; without room there, the loops compute them again"
    rows[#rows + 1] = { counted(buffers, "buffer") .. " of n numbers for each lane", where }
  end
  return rows
end

--- Adds a loop's line for some streams or members, if there are any.
---@param rows string[][]
---@param verb string
---@param named table[]|false|nil
local function add_line(rows, verb, named)
  if named and #named > 0 then
    rows[#rows + 1] =
      { ("  %-8s %s"):format(verb, table.concat(tables.pluck(named, "name"), ", ")) }
  end
end

---@param rows string[][]
---@param title string
---@param group integer
---@param work Work
local function add_loop(rows, title, group, work)
  rows[#rows + 1] = { ("%s, up to %s at a time"):format(title, counted(group, "vector")) }
  add_line(rows, "reads", work.reads)
  add_line(rows, "recalls", work.recall and work.recall.writes)
  add_line(rows, "keeps", work.saves)
  add_line(rows, "writes", work.writes)
end

---@param rows string[][]
---@param fold Fold
local function add_pass(rows, fold)
  if fold.step then
    add_loop(rows, ("pass %d over the elements"):format(fold.number), fold.group, fold.step)
    add_line(rows, "folds", fold.members)
  end
  if #fold.carries > 0 or #fold.finish.writes > 0 then
    rows[#rows + 1] = { "once for each lane" }
    add_line(rows, "reads", fold.finish.reads)
    add_line(rows, "carries", fold.carries)
    add_line(rows, "writes", fold.finish.writes)
  end
end

---@param kernel Kernel
---@return string[][]
local function loops(kernel)
  local rows = {}
  if kernel.scans then
    rows[1] = { "a scan of each lane, " .. (kernel.regroups and "in any grouping" or "in order") }
    add_line(rows, "reads", kernel.folds[1].step.reads)
    add_line(rows, "writes", kernel.emit.writes)
    return rows
  end
  for _, fold in ipairs(kernel.folds) do
    add_pass(rows, fold)
  end
  if kernel.emit then
    local title = #rows > 0 and "the last loop over the elements" or "a loop over the elements"
    add_loop(rows, title, kernel.group, kernel.emit)
  end
  return rows
end

---@param op Description
---@param kernel Kernel
---@return Section[]
function outline.of(op, kernel)
  return {
    { title = "Axes", rows = axes(op) },
    { title = "Kept values", rows = kept_values(op, kernel) },
    { title = "Scratch", rows = scratch(kernel) },
    { title = "Loops", rows = loops(kernel) },
  }
end

return outline
