-- The table of types: the only C that the generator's Lua knows.

local types = {}

---@class Dtype
---@field name string
---@field enumerator string
---@field c string
---@field float boolean
---@field wide string? what a fold with `wide` computes in; nil if it cannot be a vector's dtype

---@type table<string, Dtype>
types.dtypes = {}

---@type string[]
types.dtype_names = {}

for _, row in ipairs({
  { "bool", "bool" },
  { "int8", "int8_t" },
  { "int16", "int16_t" },
  { "int32", "int32_t", "int64" },
  { "int64", "int64_t", "int64" },
  { "uint8", "uint8_t" },
  { "uint16", "uint16_t" },
  { "uint32", "uint32_t", "uint64" },
  { "uint64", "uint64_t", "uint64" },
  { "float16", "vf_float16" },
  { "bfloat16", "vf_bfloat16" },
  { "float32", "float", "float64" },
  { "float64", "double", "float64" },
}) do
  local name = row[1]
  types.dtype_names[#types.dtype_names + 1] = name
  types.dtypes[name] = {
    name = name,
    enumerator = "VF_" .. name:upper(),
    c = row[2],
    wide = row[3],
    float = name:find("float") ~= nil,
  }
end

--- True of bool too, and false of a name that is no dtype.
---@param name string?
---@return boolean
function types.is_integer(name)
  return types.dtypes[name] ~= nil and not types.dtypes[name].float
end

---@param name string
---@return boolean
function types.is_unsigned(name)
  return name:find("^uint") ~= nil
end

--- The range of an integer dtype, or of bool.
---@param name string
---@return number lowest
---@return number beyond one more than the highest
function types.range(name)
  local bits = tonumber(name:match("%d+")) or 1
  if name:find("^int") then
    return -(2.0 ^ (bits - 1)), 2.0 ^ (bits - 1)
  end
  return 0, 2.0 ^ bits
end

--- The same as integers. The highest uint64 has wrapped to -1.
---@param name string
---@return integer lowest
---@return integer highest
function types.ends(name)
  local is_signed = name:find("^int") ~= nil
  local highest = -1 >> (64 - (tonumber(name:match("%d+")) or 1) + (is_signed and 1 or 0))
  return is_signed and ~highest or 0, highest
end

--- Whether a number is within the range of a dtype, and whole if that is of integers.
---@param name string
---@param number number
---@return boolean
function types.holds(name, number)
  local whole = math.tointeger(number)
  if types.dtypes[name].float or not whole then
    return types.dtypes[name].float
  end
  local lowest, beyond = types.range(name)
  return whole >= lowest and whole < beyond
end

--- The dtypes that an op's kernel for one listed dtype computes in and returns.
---@param op Description
---@param name string
---@return string arithmetic
---@return string result
function types.of_kernel(op, name)
  local dtype = types.dtypes[name]
  if op.integers == "widen" and not dtype.float then
    local widened = name == "uint64" and name or "int64"
    return widened, widened
  end
  return op.wide and dtype.wide or name, name
end

--- How a value is declared, and the member of vf_value that carries it.
---@class Carrier
---@field c string ends in a space or a star, ready for a name
---@field member string
---@field enumerator string

---@param c string
---@param member string
---@param enumerator string
---@return Carrier
local function carrier(c, member, enumerator)
  return { c = c, member = member, enumerator = enumerator }
end

local INT = carrier("int64_t ", "integer", "VF_TYPE_INT")
local INTS = carrier("vf_ints ", "ints", "VF_TYPE_INTS")
local SCALAR = carrier("vf_scalar ", "scalar", "VF_TYPE_SCALAR")

--- `given` is a type as a wrapper takes it, and `resolved` as a kernel gets it, if that differs.
---@type table<string, {given: Carrier, resolved: Carrier?, number: boolean?}>
local PARAMS = {
  ["int"] = { given = INT, number = true },
  ["float"] = { given = carrier("double ", "real", "VF_TYPE_FLOAT"), number = true },
  ["bool"] = { given = carrier("bool ", "boolean", "VF_TYPE_BOOL"), number = true },
  ["str"] = { given = carrier("const char *", "text", "VF_TYPE_STR") },
  ["scalar"] = { given = SCALAR },
  ["dtype"] = { given = carrier("vf_dtype ", "dtype", "VF_TYPE_DTYPE") },
  ["tensor"] = { given = carrier("const vf_tensor *", "tensor", "VF_TYPE_TENSOR") },
  ["dim"] = { given = carrier("vf_axis ", "axis", "VF_TYPE_DIM"), resolved = INT },
  ["int[]"] = { given = INTS },
  ["float[]"] = { given = carrier("vf_floats ", "floats", "VF_TYPE_FLOATS") },
  ["dim[]"] = { given = carrier("vf_axes ", "axes", "VF_TYPE_DIMS"), resolved = INTS },
}

types.param_names =
  { "int", "float", "bool", "str", "scalar", "dtype", "tensor", "dim", "int[]", "float[]", "dim[]" }

---@param name string
---@return boolean
function types.is_param(name)
  return PARAMS[name] ~= nil
end

---@param name string
---@return string
function types.param_enumerator(name)
  return PARAMS[name].given.enumerator
end

---@param param Param
---@return Carrier given
---@return Carrier resolved
function types.carriers(param)
  local row = PARAMS[param.type]
  if param.optional and row.number then
    return SCALAR, SCALAR
  elseif param.optional and param.type == "dim" and param.role ~= "axes" then
    return row.given, SCALAR
  end
  return row.given, param.choices and INT or row.resolved or row.given
end

--- The shortest digits that read back as the number, spelled as Python does.
---@param number number
---@return string
function types.digits(number)
  if math.type(number) == "integer" then
    return ("%d"):format(number)
  elseif number ~= number or math.abs(number) == math.huge then
    return number ~= number and "nan" or number < 0 and "-inf" or "inf"
  end
  local text
  for precision = 15, 17 do
    text = ("%." .. precision .. "g"):format(number)
    if tonumber(text) == number then
      break
    end
  end
  return text:find("[.e]") and text or text .. ".0"
end

local SPECIAL_LITERALS =
  { nan = "NAN", inf = "INFINITY", ["-inf"] = "-INFINITY", ["-9223372036854775808"] = "INT64_MIN" }

---@param number number
---@return string
function types.literal(number)
  return SPECIAL_LITERALS[types.digits(number)] or types.digits(number)
end

return types
