-- One op or view: its fields with their defaults, and the rules between them.

local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local schema = require("viewfold.check.schema")
local signature = require("viewfold.check.signature")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local description = {}

--- A checked declaration. Besides these it has every field that was given, under its own name.
---@class Description
---@field word "op"|"pointwise"|"view"
---@field name string
---@field id string its name in C, without the module's prefix
---@field place Place
---@field given table the sound fields, as they were written
---@field faulty table<any, boolean> the fields that were not sound
---@field kernel "lane"|"fold"|"tensor"|"pointwise"|"view"
---@field self Param
---@field params Param[]
---@field results Result[]
---@field length_rule ("param"|"size_minus_param"|"size_plus_param")?
---@field length_param integer? counted from 0
---@field [string] any

--- Reports a mistake at a field, or at the line that holds some text. Both return nil.
---@class Blame
---@field field fun(field: any, format: string, ...: any): nil
---@field text fun(text: string, format: string, ...: any): nil

---@param op Description
local function fill_defaults(op)
  local given, has_axes = op.given, op.word == "op"
  op.kernel = has_axes and (given.kernel or "lane") or op.word --[[@as "pointwise"|"view"]]
  op.dim_offset = has_axes and given.dim_offset ~= false and (given.dim_offset or 0)
  op.reduce = op.dim_offset ~= false and given.reduce ~= false
  op.keepdim_offset = op.reduce
    and given.keepdim_offset ~= false
    and (given.keepdim_offset or op.dim_offset + 1)
  op.allow_empty = given.allow_empty ~= false
  op.allow_bool = given.allow_bool ~= false
  op.geometry = op.word == "view" and given.geometry ~= false
  op.dtypes = given.dtypes or {}
end

--- What other fields may ask of an op. Each condition names the field that it reads, and is not
--- judged if that field was faulty.
---@param op Description
---@return table<string, [string, string, any]> conditions as field, wording and whether it holds
local function conditions_of(op)
  return {
    fold = { "kernel", 'kernel = "fold"', op.kernel == "fold" },
    tensor = { "kernel", 'kernel = "tensor"', op.kernel == "tensor" },
    not_fold = { "kernel", "a lane or tensor kernel", op.kernel ~= "fold" },
    dim = { "dim_offset", "a dim: dim_offset is false", op.dim_offset },
    single = { "single_dim", "single_dim = true", op.single_dim },
    reduces = { "reduce", "reduce = true", op.reduce },
    keeps = { "reduce", "reduce = false", not op.reduce },
    no_length = { "length", "the input's shape: there is a length", not op.length },
    one_result = { "returns", "a single result", #(op.given.returns or { 1 }) == 1 },
    no_scan = { "scan", "a fold that is no scan", not op.scan },
    geometry = { "geometry", "a geometry", op.geometry },
  }
end

-- What a field needs once it is set to anything but false.
local NEEDS = {
  op = {
    keepdim_offset = "reduces",
    reduce = "dim",
    single_dim = "dim",
    dim_default = "dim",
    inplace = "keeps no_length one_result",
    length = "keeps single not_fold",
    shape = "tensor",
    header = "fold",
    defines = "fold",
    indexed = "fold",
    wide = "fold",
    scan = "fold keeps",
    extended_range = "fold no_scan",
  },
  view = { list = "geometry", may_copy = "geometry", relative_to_storage = "geometry" },
  pointwise = {},
}

---@param op Description
---@param blame Blame
local function check_needs(op, blame)
  local conditions = conditions_of(op)
  for _, field in ipairs(tables.sorted_keys(NEEDS[op.word])) do
    for name in (op.given[field] and NEEDS[op.word][field] or ""):gmatch("%S+") do
      local read, wanted, holds = table.unpack(conditions[name], 1, 3)
      if not op.faulty[read] and not holds then
        blame.field(field, "%s needs %s", field, wanted)
      end
    end
  end
  if op.given.dim_offset == false and op.kernel ~= "tensor" and not op.faulty.kernel then
    blame.field("dim_offset", 'dim_offset = false needs kernel = "tensor"')
  end
  if op.kernel == "fold" and not op.header and not op.faulty.header then
    blame.field("kernel", "a fold needs the field header, which names the file of its functions")
  end
end

---@param op Description
---@param blame Blame
local function check_dtypes(op, blame)
  local seen, vectors, integers = {}, op.kernel == "fold" or op.kernel == "pointwise", false
  for _, name in ipairs(op.dtypes) do
    local dtype = types.dtypes[name]
    if not dtype then
      blame.text(
        name,
        "unknown dtype %s; %s",
        diagnostics.show(name),
        diagnostics.suggest(name, types.dtype_names)
      )
    elseif seen[name] then
      blame.field("dtypes", "dtypes lists %s twice", name)
    elseif vectors and not dtype.wide then
      blame.field(
        "dtypes",
        "a %s kernel cannot be of %s: list a 32- or 64-bit dtype, to which it is converted",
        op.kernel,
        name
      )
    end
    seen[name], integers = true, integers or (dtype and not dtype.float)
  end
  if op.extended_range and op.given.dtypes and not seen.float64 then
    blame.field("extended_range", "extended_range needs float64 among the dtypes")
  end
  for _, result in ipairs(vectors and integers and op.results or {}) do
    if result.dtype and types.dtypes[result.dtype].float then
      blame.field(
        "returns",
        "the result %s is %s, so all of a %s kernel's dtypes must be floats",
        result.name,
        result.dtype,
        op.kernel
      )
    end
  end
end

local LENGTH_RULES = { [""] = "param", ["-"] = "size_minus_param", ["+"] = "size_plus_param" }

---@param op Description
---@param blame Blame
local function read_length(op, blame)
  local sign, name = op.length:match("^%s*size%s*([-+])%s*([%w_]+)%s*$")
  name = name or op.length:match("^%s*([%w_]+)%s*$")
  for index, param in ipairs(op.params) do
    if param.name == name and param.type == "int" and not param.optional then
      op.length_rule, op.length_param = LENGTH_RULES[sign or ""], index - 1
      return
    end
  end
  blame.field(
    "length",
    'length must be "k", "size - k" or "size + k" for an int parameter k, but is %s',
    diagnostics.show(op.length)
  )
end

---@param name any
---@return string?
local function malformed_name(name)
  if type(name) ~= "string" then
    return "must be a string"
  end
  local base, overload = name:match("^([^.]*)%.(.*)$")
  return identifiers.malformed(base or name) or overload and identifiers.malformed(overload)
end

---@param declaration Declaration
---@param blame Blame
---@return Description? op nil if it has no usable name
function description.read(declaration, blame)
  local given, faulty = schema.check(declaration.word, declaration.fields, function(field, message)
    blame.field(field, "%s", message)
  end)
  local op = tables.snapshot(given)
  op.word, op.name, op.place, op.given, op.faulty =
    declaration.word, declaration.name, declaration.place, given, faulty
  fill_defaults(op)
  check_needs(op, blame)
  signature.read(op, blame)
  check_dtypes(op, blame)
  if op.length then
    read_length(op, blame)
  end
  if malformed_name(op.name) then
    return blame.field(nil, "the name %s", malformed_name(op.name))
  end
  op.id = given.c_name or op.name:gsub("%.", "_")
  return op
end

return description
