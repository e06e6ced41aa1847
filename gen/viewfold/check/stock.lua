-- The field `stock`, by which a view or a tensor op leaves its plan to one of the library's.

local description = require("viewfold.check.description")
local diagnostics = require("viewfold.support.diagnostics")
local load_stock = require("viewfold.load.stock")
local tables = require("viewfold.support.tables")

local stock = {}

---@param _ any where the mistake is
---@param format string
---@param ... any
local function give_up(_, format, ...)
  diagnostics.stop("a stock description has a mistake: %s", format:format(...))
end

---@type Blame
local STOCK_BLAME = {
  field = give_up,
  text = give_up,
  formula = function(text, _, ...)
    give_up(text, ...)
  end,
}

---@type table<string, Description?>
local described = {}

--- A stock op or view, with its defaults filled in. A backward op is left out, since it has no
--- signature of its own.
---@param name string
---@return Description?
function stock.describe(name)
  local declaration = load_stock.declarations()[name]
  if declaration and not declaration.fields.gradient_of and not described[name] then
    described[name] = description.read(declaration, STOCK_BLAME)
    description.compile(described[name], STOCK_BLAME)
  end
  return described[name]
end

--- Whether a handwritten C function gives a stock op's shape, or a stock view's geometry. The field
--- `stock` can reuse only such a function: any other rule can be copied from the description.
---@param original Description
---@return boolean
function stock.has_shape_function(original)
  return original.shape or original.geometry and not original.formula
end

-- The stock plan acts on its own values of these, so a description must not say otherwise.
local OF_OP = "kernel list may_copy relative_to_storage geometry reduce length integers allow_empty"
local OF_PARAM = "type optional role dtype min max choices added_axes repeats"

---@param value any
---@return string
local function show(value)
  if type(value) == "table" then
    return "{ " .. table.concat(tables.map(value, diagnostics.show), ", ") .. " }"
  end
  return diagnostics.show(value or false)
end

---@param own table
---@param original table
---@param fields string separated by spaces
---@return string? difference the first
local function compare(own, original, fields)
  for field in fields:gmatch("%S+") do
    local wanted, given = show(original[field]), show(own[field])
    if wanted ~= given then
      return ("%s is %s there, but %s here"):format(field, wanted, given)
    end
  end
end

---@param op Description
---@param original Description
---@return string? difference the first
local function compare_params(op, original)
  for index, param in ipairs(op.params) do
    local theirs = original.params[index]
    local difference = theirs and compare(param, theirs, OF_PARAM)
    if difference then
      return ('for the parameter "%s", %s'):format(param.name, difference)
    elseif not theirs and param.type ~= "bool" then
      return ('the parameter "%s" is one more than it has, and is no bool'):format(param.name)
    end
  end
  local missing = original.params[#op.params + 1]
  return missing and ('its parameter "%s" is missing'):format(missing.name)
end

---@param op Description
---@return {self: string?, returns: string[]} dtypes
local function own_dtypes(op)
  local returns = tables.map(op.results, function(result)
    return result.dtype or "the op's dtype"
  end)
  return { self = op.self.dtype, returns = returns }
end

--- Checks that an op with the field `stock` agrees with the one that it names.
---@param op Description
---@param blame Blame
function stock.check(op, blame)
  local original, shown = stock.describe(op.stock), diagnostics.show(op.stock)
  if not load_stock.declarations()[op.stock] then
    local nearest = diagnostics.nearest(op.stock, tables.sorted_keys(load_stock.declarations()))
    local advice = nearest and ('; did you mean "%s"?'):format(nearest) or ""
    return blame.field("stock", "there is no stock op or view %s%s", shown, advice)
  elseif not (original and stock.has_shape_function(original)) then
    return blame.field("stock", "the stock %s has no geometry or shape function to use", shown)
  end
  local difference = compare(op, original, OF_OP)
    or compare_params(op, original)
    or compare(own_dtypes(op), own_dtypes(original), "self returns")
  if difference then
    blame.field("stock", "it differs from the stock %s: %s", shown, difference)
  end
  op.original = original
end

return stock
