-- The types that a plain kernel computes in.
--
-- The library computes a lane again if the processor's flags say that it has left the range. A
-- plain kernel reads no flags, so such an op is always computed in the wider type.

local integers = require("viewfold.formula.integers")
local model_kernels = require("viewfold.model.kernels")
local nests = require("viewfold.nests")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local instances = {}

-- Each type of number, with what ends the names of its helpers if it is not a file's first.
local NUMBERS = {
  { name = "float32", short = "f32", bits = 32, math = "f" },
  { name = "float64", short = "f64", bits = 64, math = "" },
  { name = "extended", short = "long", bits = 64, math = "l" },
  { name = "int32", short = "i32", bits = 32 },
  { name = "int64", short = "i64", bits = 64 },
  { name = "uint32", short = "u32", bits = 32 },
  { name = "uint64", short = "u64", bits = 64 },
}

--- Whether a length, a parameter or an operand can be too large for integers of 32 bits.
---@param op Description
---@return boolean
local function may_outgrow(op)
  local bounded = instances.bounded(op)
  return #bounded.lengths + #bounded.params + #bounded.operands > 0
end

--- The numbers of an op's kernel for one dtype. A second one serves the calls whose integers are
--- too large for the first.
---@param op Description
---@param dtype string
---@return string[]
function instances.of(op, dtype)
  local number = types.of_kernel(op, dtype)
  local limit, wide = op.compiled.integer_limit, types.dtypes[number].wide
  if model_kernels.watches_range(op) and types.dtypes[dtype].float then
    return { dtype == "float64" and "extended" or "float64" }
  elseif number == wide or limit == -1 then
    return { wide }
  end
  return { number, may_outgrow(op) and wide or nil }
end

--- What must be within the limit of a kernel of 32 bits.
---@param op Description
---@return {limit: integer, lengths: Axis[][], params: Param[], operands: Node[]}
function instances.bounded(op)
  local compiled = op.compiled --[[@as Formula]]
  local limit = compiled.integer_limit or math.tointeger(2 ^ 31 - 1)
  return {
    limit = limit,
    lengths = nests.exact_axes(compiled, compiled.exact_sources),
    params = integers.params_among(compiled.exact_sources),
    operands = tables.filter(compiled.exact_sources, function(node)
      return node.op == "operand" and node.type == "integer" and node.magnitude > limit
    end),
  }
end

--- The records of those that some kernels use.
---@param kernels table[]
---@return table[]
function instances.numbers(kernels)
  local used, first = {}, nil
  for _, kernel in ipairs(kernels) do
    for _, instance in ipairs(kernel.instances) do
      used[instance.number], first = true, first or instance.number
    end
  end
  return tables.map(NUMBERS, function(row)
    return used[row.name]
      and {
        name = row.name,
        c = row.name == "extended" and "long double" or types.dtypes[row.name].c,
        bits = row.bits,
        suffix = row.name ~= first and "_" .. row.short,
        is_float = row.math ~= nil,
        is_unsigned = types.is_unsigned(row.name),
        math = row.math or false,
        has_vectors = row.name ~= "extended",
      }
  end)
end

--- What a pointer may point to. A float of 16 bits is held as its bits.
---@return table[]
function instances.dtypes()
  local records = tables.map(types.dtype_names, function(name)
    local dtype = types.dtypes[name]
    local is_half = dtype.float and not dtype.wide
    return {
      name = name,
      c = is_half and "uint16_t" or dtype.c,
      is_half = is_half,
      is_float = dtype.float,
      is_unsigned = types.is_unsigned(name),
    }
  end)
  records[#records + 1] = { name = "extended", c = "long double", is_half = false, is_float = true }
  return records
end

return instances
