-- The integer arithmetic of `length`, `axes` and a parameter's `max`, such as "size - window + 1".

local axes = require("viewfold.formula.axes")
local diagnostics = require("viewfold.support.diagnostics")
local parse = require("viewfold.formula.parse")
local tables = require("viewfold.support.tables")

local arithmetic = {}

---@class Arithmetic
---@field op "plus"|"minus"|"times"|"over"|"modulo"|"literal"|"size"|"param"|"count"|"axis"
---@field a Arithmetic?
---@field b Arithmetic?
---@field literal integer?
---@field name string? a parameter's in C, or an axis's
---@field number integer? of an axis

local OPERATORS = { ["+"] = "plus", ["-"] = "minus", ["*"] = "times", ["/"] = "over" }
OPERATORS["//"], OPERATORS["%"] = "over", "modulo"
local INT, LISTS = tables.set("int"), tables.set("int[] float[]")
local MAX_LENGTH = 200

---@param op Description
---@param name string
---@param wanted table<string, boolean> types
---@return Param?
local function find_param(op, name, wanted)
  return tables.filter(op.params, function(param)
    return param.name == name and wanted[param.type] and not param.optional
  end)[1]
end

---@param op Description
---@param syntax Syntax
---@param complain fun(message: string): nil
---@return Arithmetic?
local function read(op, syntax, complain)
  local text = syntax.text
  local is_length = text == "#" and syntax[1].kind == "name"
  local axis = is_length and axes.find(op.named_axes or {}, syntax[1].text)
  local number = syntax.kind == "number" and tonumber(text)
  local int = syntax.kind == "name" and find_param(op, text, INT)
  local list = text == "#" and find_param(op, syntax[1].text, LISTS)
  if math.type(number) == "integer" then
    return { op = "literal", literal = math.tointeger(number) }
  elseif syntax.kind == "name" and text == "size" and not (int and op.named_axes) then
    return op.dim_offset and { op = "size" }
      or complain('uses "size", but the op has no dim of its own')
  elseif int then
    return { op = "param", name = int.c_name }
  elseif axis then
    return { op = "axis", name = axis.name, number = axis.number }
  elseif list then
    return { op = "count", name = list.c_name }
  elseif syntax.kind == "operator" and OPERATORS[text] then
    local a = #syntax == 1 and { op = "literal", literal = 0 } or read(op, syntax[1], complain)
    local b = a and read(op, syntax[#syntax], complain)
    return b and { op = OPERATORS[text], a = a, b = b }
  end
  local problem = "cannot use %s: it takes integers, size, int parameters, #list, #axis and "
    .. "+ - * / // %%"
  return complain(problem:format(diagnostics.show(text == "#" and "#" .. syntax[1].text or text)))
end

arithmetic.of_syntax = read

--- The product of the lengths of some axes.
---@param list {number: integer?}[]
---@return Arithmetic
function arithmetic.product_of(list)
  local product
  for _, axis in ipairs(list) do
    local length = { op = "axis", number = axis.number }
    product = product and { op = "times", a = product, b = length } or length
  end
  return product or { op = "literal", literal = 1 }
end

--- The names of the axes whose lengths some arithmetic reads.
---@param tree Arithmetic?
---@return string[]
function arithmetic.axes_in(tree)
  if not tree or tree.op == "axis" then
    return { tree and tree.name }
  end
  return tables.join(arithmetic.axes_in(tree.a), arithmetic.axes_in(tree.b))
end

--- A mistake goes to `complain`, as the end of a sentence that starts with the field's name.
---@param op Description
---@param text string
---@param complain fun(message: string): nil
---@return Arithmetic?
function arithmetic.read(op, text, complain)
  if #text > MAX_LENGTH then
    return complain(("is longer than the limit of %d characters"):format(MAX_LENGTH))
  end
  local statements = parse.statements(text, function(_, format, ...)
    complain("has a mistake: " .. format:format(...))
  end)
  if #statements > 1 or statements[1].name then
    return complain("must be one expression")
  end
  return statements[1].value and read(op, statements[1].value, complain)
end

--- In the lengths "k", "size - k" and "size + k", the parameter k must not be negative. A parameter
--- that is itself called size may be the k of the first.
---@param op Description
---@return Param?
function arithmetic.amount_of(op)
  local name = op.length:match("^%s*size%s*[-+]%s*([%w_]+)%s*$")
    or op.length:match("^%s*([%w_]+)%s*$")
  return name and find_param(op, name, INT)
end

return arithmetic
