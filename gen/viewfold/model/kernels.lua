-- An op's kernels: one for each dtype that it lists, and the wider and narrower ones that the
-- engine may run in their place.

local symbols = require("viewfold.model.symbols")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local kernels = {}

local INT32_MAX = (1 << 31) - 1

--- Those that the description lists.
---@param prefix string
---@param op Description
---@return table[]
function kernels.listed(prefix, op)
  return tables.map(op.dtypes, function(name)
    local arithmetic, result = types.of_kernel(op, name)
    return {
      dtype = name,
      enumerator = types.dtypes[name].enumerator,
      element = types.dtypes[name].c,
      result = types.dtypes[result].c,
      arithmetic = arithmetic,
      symbol = op.kernel == "lane" and not op.header and symbols.of_lane(prefix, op, name),
    }
  end)
end

--- Whether an op gives only bools, and has kernels for both kinds of 64-bit integer. Those two
--- promote to float64, which cannot tell all of them apart.
---@param op Description
---@return string|false rule for the plan
function kernels.compares(op)
  local listed = tables.set(table.concat(op.dtypes, " "))
  local returns_numbers = tables.any(op.results, function(result)
    return result.dtype ~= "bool"
  end)
  local has_both = op.compiled
    and not op.compiled.nests
    and listed.int64
    and listed.uint64
    and listed.float64
  if not has_both or returns_numbers or #op.operands == 1 then
    return false
  end
  return op.compiled.only_compares and #op.operands == 2 and "VF_ONLY_COMPARES" or "VF_COMPARES"
end

--- Whether a lane that leaves the range is computed again. A gradient's must be: its factors can
--- be far larger or smaller than both the op's values and the gradient itself.
---@param op Description
---@return boolean
function kernels.watches_range(op)
  return op.extended_range or op.compiled and op.compiled.weighs or false
end

--- A formula's kernel can be compiled for any dtype, so it gets a 64-bit one if it may need that.
---@param op Description
---@return string[]
local function all_dtypes(op)
  local names, listed = tables.join(op.dtypes), tables.set(table.concat(op.dtypes, " "))
  local needs_wider = op.compiled
    and (op.compiled.integer_limit or op.compiled.nests or kernels.watches_range(op))
  for _, name in ipairs(needs_wider and op.dtypes or {}) do
    local wide = types.dtypes[name].wide --[[@as string]]
    if not listed[wide] then
      names[#names + 1], listed[wide] = wide, true
    end
  end
  return names
end

---@param dtype string
---@param number string
---@return table
local function plain_row(dtype, number)
  return {
    dtype = dtype,
    enumerator = types.dtypes[dtype].enumerator,
    number = number,
    scalar = number == "extended",
    integer_limit = false,
    watches_range = false,
    wider = false,
    narrower = false,
  }
end

local NARROW = { "uint8", "int8", "int16" }

--- Chains kernels of small integers to the int32 one, if a formula gives the same results in them.
---@param op Description
---@param rows table[]
---@param last table? the row for int32
local function add_narrow_rows(op, rows, last)
  local has_own_dtype = tables.any(tables.join(op.operands, op.results), function(item)
    return item.dtype and item.dtype ~= "bool"
  end)
  if not last or op.integers or has_own_dtype or not (op.compiled and op.compiled.narrows) then
    return
  end
  for _, name in ipairs(tables.join(NARROW, op.compiled.only_tests and { "bool" } or {})) do
    last.narrower = #rows
    last = plain_row(name, name == "bool" and "uint8" or name)
    rows[#rows + 1] = last
  end
end

--- The rows of the engine's table. `number` is what a row's vector code is compiled for, and
--- `wider` and `narrower` are the positions of other rows, from 0. A lane kernel widens for itself.
---@param op Description
---@return table[]
function kernels.rows(op)
  local names, index_of = all_dtypes(op), {}
  local extended = kernels.watches_range(op)
  for index, name in ipairs(names) do
    index_of[name] = index - 1
  end
  local rows = tables.map(names, function(name)
    local dtype = types.dtypes[name]
    local number = op.kernel == "lane" and name or types.of_kernel(op, name)
    local limit = op.compiled and op.compiled.integer_limit or INT32_MAX
    local row = plain_row(name, number)
    row.integer_limit = number:find("32") ~= nil and math.max(limit, 0)
    row.watches_range = extended and dtype.float
    if op.has_vectors and name == "float64" and extended then
      row.wider = #names
    elseif op.has_vectors and dtype.wide ~= name then
      row.wider = index_of[dtype.wide] or false
    end
    return row
  end)
  rows[#rows + 1] = extended and plain_row("float64", "extended") or nil
  add_narrow_rows(op, rows, index_of.int32 and rows[index_of.int32 + 1])
  return rows
end

return kernels
