-- The named axes of an op or a view, and the order in which a call finds their lengths.

local arithmetic = require("viewfold.check.arithmetic")
local axes = require("viewfold.formula.axes")
local diagnostics = require("viewfold.support.diagnostics")
local operations = require("viewfold.formula.operations")
local tables = require("viewfold.support.tables")

local named = {}

--- One step of a call. It sets the length of an axis from the field `axes`, or takes one entry of
--- a tensor's brackets, which may have one axis whose length is not known yet.
---@class LengthStep
---@field axis Axis?
---@field rule Arithmetic?
---@field text string? of the rule
---@field operand integer? counted from 1, as is the entry
---@field entry integer?
---@field needs string[] the axes that it reads
---@field may_find boolean one of those may be unknown

---@param op Description
---@param blame Blame
---@param item Param|Result
---@param problem string
local function blame_item(op, blame, item, problem)
  local text = ("%s %s"):format(diagnostics.show(item.name), problem)
  if item == op.self or not item.spelling then
    blame.field(item == op.self and "self" or "returns", "%s", text)
  else
    blame.text(item.spelling, "%s", text)
  end
end

---@param op Description
---@param item Param|Result
---@return string?
local function misfit(op, item)
  local entries = item.brackets and item.brackets.entries
  if not op.has_brackets then
    return entries and "has brackets, but self has none: give it some, as in self[i, j]" or nil
  elseif not entries then
    return "needs brackets, since self has them. Write [] if it has no named axis"
  elseif op.word == "view" and item.dtype then
    return "has a dtype, but a view has the dtype of its base: leave it out"
  elseif item.per_lane or item.own_length then
    return "has brackets, which say all about its shape: leave out per_lane and own_length"
  elseif op.single_dim and #entries > 1 then
    return "has several entries in its brackets, but with single_dim there is one, at dim"
  end
end

--- All names, in the order of their first appearance.
---@param op Description
---@return string[]
local function list_names(op)
  local names, seen = { not op.has_brackets and "index" or nil }, {}
  local function add(list)
    for _, name in ipairs(list) do
      names[#names + 1], seen[name] = not seen[name] and name or nil, true
    end
  end
  for _, item in ipairs(tables.join(op.operands, op.results)) do
    for _, entry in ipairs(item.brackets and item.brackets.entries or {}) do
      add(entry)
    end
  end
  add(tables.sorted_keys(op.given.axes or {}))
  return names
end

---@param op Description
---@param name string
---@param position integer
---@return string?
local function name_clash(op, name, position)
  for _, item in ipairs(tables.join({ op.self }, op.params, op.results)) do
    if item.name == name and (op.has_brackets or position > 1) then
      return "a parameter or a result"
    end
  end
  local is_of_lane = not op.has_brackets and position > 1 and (name == "index" or name == "n")
  return (operations.constants[name] or is_of_lane) and "a value that every formula has" or nil
end

---@param op Description
---@param blame Blame
---@return table<string, Axis>?
local function number_axes(op, blame)
  local names, by_name = list_names(op), {}
  if #names > axes.MOST then
    return blame.field("self", "there are %d named axes, but the limit is %d", #names, axes.MOST)
  end
  op.named_axes = {}
  for position, name in ipairs(names) do
    if name_clash(op, name, position) then
      local field = (op.given.axes or {})[name] and "axes" or "self"
      local other = name_clash(op, name, position)
      return blame.field(field, "the axis %s has the name of %s: rename one of them", name, other)
    end
    local is_index = position == 1 and not op.has_brackets
    by_name[name] = is_index and axes.INDEX or axes.named(name, position - 1)
    op.named_axes[position] = by_name[name]
  end
  return by_name
end

---@param op Description
---@param by_name table<string, Axis>
---@param blame Blame
---@return LengthStep[]?
local function read_rules(op, by_name, blame)
  local names = tables.sorted_keys(op.given.axes or {})
  local steps = tables.map(names, function(name)
    local text = tostring(op.given.axes[name])
    local rule = arithmetic.read(op, text, function(message)
      blame.field("axes", "the length of %s %s", name, message)
    end)
    by_name[name].length = rule and rule.op == "literal" and math.max(rule.literal, 0) or nil
    return rule
      and { axis = by_name[name], rule = rule, text = text, needs = arithmetic.axes_in(rule) }
  end)
  return #steps == #names and steps or nil
end

--- A tensor that may be absent gives no length, and neither does a gradient that comes in.
---@param op Description
---@return LengthStep[]
local function entry_steps(op)
  local steps = {}
  for index, operand in ipairs(op.operands) do
    for number, entry in ipairs(operand.brackets and operand.brackets.entries or {}) do
      local may_find = not operand.optional and not operand.is_gradient
      steps[#steps + 1] = { operand = index, entry = number, needs = entry, may_find = may_find }
    end
  end
  return steps
end

--- Takes each step as soon as it can be taken.
---@param waiting LengthStep[] keeps those that never can
---@param known table<string, boolean> gets the axes whose lengths they find
---@return LengthStep[]
local function put_in_order(waiting, known)
  local ordered, index = {}, 1
  while waiting[index] do
    local step = waiting[index]
    local unknown = tables.filter(step.needs, function(name)
      return not known[name]
    end)
    if #unknown <= (step.may_find and 1 or 0) then
      known[step.axis and step.axis.name or unknown[1] or ""] = true
      ordered[#ordered + 1], index = table.remove(waiting, index), 0
    end
    index = index + 1
  end
  return ordered
end

---@param op Description
---@param by_name table<string, Axis>
---@param blame Blame
---@return boolean?
local function find_lengths(op, by_name, blame)
  local rules, known = read_rules(op, by_name, blame), { index = not op.has_brackets }
  if not rules then
    return nil
  end
  op.length_steps = put_in_order(tables.join(rules, entry_steps(op)), known)
  local lacking = tables.filter(op.named_axes, function(axis)
    return not known[axis.name]
  end)
  if #lacking == 0 then
    return true
  end
  local name = lacking[#lacking].name
  local field = op.given.axes and "axes"
    or tables.any(op.operands, function(operand)
      return operand.brackets.set & lacking[#lacking].bit ~= 0
    end) and "self"
    or "returns"
  local problem = "the axis %s has no length. One comes from a tensor that must be given, from a "
    .. "split with one unknown, or from the field axes, as in axes = { %s = 4 }"
  return blame.field(field, problem, name, name)
end

--- Sets `named_axes` and `length_steps` in an op that has brackets or the field `axes`, and the
--- `set` of all its brackets. After a mistake the op is not `whole`.
---@param op Description
---@param blame Blame
function named.check(op, blame)
  local items = tables.join(op.operands, op.results)
  for _, item in ipairs(op.whole and items or {}) do
    if misfit(op, item) then
      op.whole = blame_item(op, blame, item, misfit(op, item) --[[@as string]])
    end
  end
  if not op.whole or not op.has_brackets and not op.given.axes then
    op.whole = op.whole and not op.faulty.axes
    return
  end
  local by_name = not op.faulty.axes and number_axes(op, blame)
  if not by_name then
    op.whole = false
    return
  end
  for _, item in ipairs(op.has_brackets and items or {}) do
    local names = tables.join(table.unpack(item.brackets.entries))
    item.brackets = { entries = item.brackets.entries, text = item.brackets.text }
    item.brackets.axes = tables.map(names, function(name)
      return by_name[name]
    end)
    item.brackets.set = axes.set_of(item.brackets.axes)
  end
  op.whole = find_lengths(op, by_name, blame)
end

return named
