-- What a description says about shapes, as a Python literal for the op table. PyTorch's compilers
-- have symbols for sizes, which no plan in C can take, so src/python/viewfold/_torch_shapes.py does
-- the plan's arithmetic on those. Its class Rules lists the fields.

local tables = require("viewfold.support.tables")

local shapes = {}

local function quoted(name)
  return "'" .. name .. "'"
end

---@param items (string|integer)[]
---@return string
local function list(items)
  return "[" .. table.concat(items, ",") .. "]"
end

--- An argument's position, where self is 0.
---@param op Description
---@param field string
---@param value string
---@return integer?
local function position_of(op, field, value)
  for position, param in ipairs(op.params) do
    if param[field] == value then
      return position
    end
  end
end

---@param op Description
---@param tree Arithmetic
---@return string
local function spell_arithmetic(op, tree)
  local items = { quoted(tree.op) }
  if tree.op == "literal" then
    return tostring(tree.literal)
  elseif tree.op == "axis" then
    items[2] = quoted(tree.name)
  elseif tree.name then
    items[2] = tostring(position_of(op, "c_name", tree.name))
  elseif tree.a then
    items[2], items[3] = spell_arithmetic(op, tree.a), spell_arithmetic(op, tree.b)
  end
  return list(items)
end

---@param brackets Brackets
---@return string
local function spell_brackets(brackets)
  return list(tables.map(brackets.entries, function(entry)
    return list(tables.map(entry, quoted))
  end))
end

--- The position of an operand, which is counted from 1 among the operands.
---@param op Description
---@param index integer
---@return integer
local function operand_position(op, index)
  return index == 1 and 0 or position_of(op, "name", op.operands[index].name) --[[@as integer]]
end

--- The tensors from which the shape of the input follows, each with its brackets.
---@param op Description
---@param record table
---@return string
local function spell_inputs(op, record)
  local items = tables.map(op.operands, function(operand, index)
    local counts = index == 1
      or record.operands[index].role == "VF_PER_ELEMENT"
      or operand.brackets and not operand.like_result
    local brackets = operand.brackets and spell_brackets(operand.brackets) or "[]"
    return counts and operand_position(op, index) .. ":" .. brackets
  end)
  return "{" .. table.concat(items, ",") .. "}"
end

---@param op Description
---@param record table
---@return string
local function spell_results(op, record)
  return list(tables.map(op.results, function(result, index)
    return result.gradient_of and tostring(operand_position(op, result.gradient_of))
      or result.brackets and spell_brackets(result.brackets)
      or (op.shape or op.stock) and ((op.original or op).shape_like and "'like'" or "'function'")
      or record.results[index].per_lane and "'lane'"
      or "'element'"
  end))
end

---@param op Description
---@return string[]
local function spell_steps(op)
  return tables.map(op.has_brackets and op.length_steps or {}, function(step)
    if step.rule then
      return list({ quoted(step.axis.name), spell_arithmetic(op, step.rule) })
    end
    return not op.operands[step.operand].like_result
      and list({ operand_position(op, step.operand), step.entry - 1 })
  end)
end

--- Pairs of which the first is at most the second.
---@param op Description
---@param record table
---@return string[]
local function spell_bounds(op, record)
  local bounds = { record.refuses_empty and "[1,['size']]" or nil }
  for position, param in ipairs(op.params) do
    local value = param.type == "int" and not param.optional and list({ "'param'", position })
    local least = math.tointeger(param.min or false) or param == op.length_amount and 0
    local most = param.computed_max and spell_arithmetic(op, param.computed_max)
    bounds[#bounds + 1] = value and least and list({ least, value }) or nil
    bounds[#bounds + 1] = value and most and list({ value, most }) or nil
  end
  return bounds
end

--- The positions of the tensors with these names.
---@param op Description
---@param names string[]
---@return integer[]
local function positions_of(op, names)
  return tables.map(names, function(name)
    return position_of(op, "name", name) or 0
  end)
end

--- Whether a node is a sum of products of two tensors' elements, with at most a tensor added to it.
---@param node Node
---@return boolean
local function is_product(node)
  local function is_tensor(term)
    return (term.op == "at" and term[1] or term).op == "operand"
  end
  if node.op == "add" then
    return is_tensor(node[2]) and is_product(node[1]) or is_tensor(node[1]) and is_product(node[2])
  end
  local term = node.op == "sum" and node[1]
  return term
    and term.op == "mul"
    and term[1] ~= term[2]
    and is_tensor(term[1])
    and is_tensor(term[2])
end

--- `record` is the op's model. A field that has its default is left out.
---@param op Description
---@param record table
---@return string|false
function shapes.of(op, record)
  if record.is_view then
    return false
  end
  local fields = {}
  local function add(name, value)
    fields[#fields + 1] = value and value ~= "[]" and quoted(name) .. ":" .. value or nil
  end
  add("inputs", spell_inputs(op, record))
  add("results", spell_results(op, record))
  add(
    "typed",
    list(tables.map(op.results, function(result, index)
      return result.dtype and index - 1
    end))
  )
  add("has_brackets", op.has_brackets and "True")
  add("dim", position_of(op, "role", "axes"))
  add("single_dim", op.single_dim and "True")
  add("keepdim", position_of(op, "role", "keepdim"))
  add("reduces", op.reduce and "True")
  local lender = op.original or op
  local counted = positions_of(lender, { lender.length_like })[1]
  add("length", op.computed_length and spell_arithmetic(op, op.computed_length))
  add("length", counted and list({ "'numel'", counted }))
  add("like", list(positions_of(lender, lender.shape_like or {})))
  add("is_product", op.compiled and is_product(op.compiled.outputs[1].node) and "True")
  add("steps", list(spell_steps(op)))
  add("bounds", list(spell_bounds(op, record)))
  return "{" .. table.concat(fields, ", ") .. "}"
end

return shapes
