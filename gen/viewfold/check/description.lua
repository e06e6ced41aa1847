-- One op or view: its fields with their defaults, and the rules between them.

local arithmetic = require("viewfold.check.arithmetic")
local backward = require("viewfold.check.backward")
local diagnostics = require("viewfold.support.diagnostics")
local formula = require("viewfold.formula")
local identifiers = require("viewfold.support.identifiers")
local named = require("viewfold.check.axes")
local schema = require("viewfold.check.schema")
local signature = require("viewfold.check.signature")
local strides = require("viewfold.check.strides")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")
local view_formula = require("viewfold.check.view_formula")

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
---@field operands Param[] self and the tensor parameters
---@field has_vectors boolean it is a fold or a pointwise op, by hand or by formula
---@field has_brackets boolean
---@field named_axes Axis[]? with brackets or the field axes
---@field length_steps LengthStep[]? of those
---@field strided table<string, integer> by tensor, the axes that the field strides lists
---@field spots ViewSpot[]? of a view with a formula
---@field computed_length Arithmetic?
---@field length_amount Param? see arithmetic.amount_of
---@field derived Description? the op from whose formula this backward op's kernel is derived
---@field compiled Formula?
---@field unconfirmed_in Description? the op whose field unconfirmed makes this one refuse calls
---@field original Description? the one that the field stock names
---@field [string] any

--- Reports a mistake at a field, or at the line that holds some text. All return nil.
---@class Blame
---@field field fun(field: any, format: string, ...: any): nil
---@field text fun(text: string, format: string, ...: any): nil
---@field formula fun(text: string, line: integer, format: string, ...: any): nil

---@param op Description
---@return "lane"|"fold"|"tensor"|"pointwise"|"view"
local function kernel_of(op)
  if op.word ~= "op" then
    return op.word --[[@as "pointwise"|"view"]]
  end
  return op.given.formula and "fold" or op.given.kernel or "lane"
end

---@param op Description
local function fill_defaults(op)
  local given = op.given
  local self = type(given.self) == "table" and given.self[1] or given.self
  op.has_brackets = type(self) == "string" and self:find("[%w_]%s*%[[^%]]*%]?%s*$") ~= nil
  local has_axes = op.word == "op" and (given.single_dim or not op.has_brackets)
  op.kernel = kernel_of(op)
  op.has_vectors = op.kernel == "fold" or op.kernel == "pointwise"
  op.dim_offset = has_axes and given.dim_offset ~= false and (given.dim_offset or 0)
  op.reduce = op.dim_offset ~= false and given.reduce ~= false and not op.has_brackets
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
    not_tensor = { "kernel", 'kernel = "fold" or a lane kernel', op.kernel ~= "tensor" },
    header = { "header", "a header", op.header or op.has_vectors },
    handwritten = { "formula", "a handwritten kernel: there is a formula", not op.formula },
    formula = { "formula", "a formula", op.formula },
    not_fold = { "kernel", "a lane or tensor kernel", op.kernel ~= "fold" },
    shape = { "shape", "shape = true", op.shape },
    shape_like = { "shape_like", "the field shape_like", op.shape_like },
    no_shape = { "shape", "the stock shape function: shape is true", not op.shape },
    dim = { "dim_offset", "a dim: dim_offset is false", op.dim_offset },
    single = { "single_dim", "single_dim = true", op.single_dim },
    reduces = { "reduce", "reduce = true", op.reduce },
    keeps = { "reduce", "reduce = false", not op.reduce },
    no_length = { "length", "the input's shape: there is a length", not op.length },
    one_result = { "returns", "a single result", #(op.given.returns or { 1 }) == 1 },
    scan = { "scan", "scan = true", op.scan },
    no_scan = { "scan", "a fold that is no scan", not op.scan },
    geometry = { "geometry", "a geometry", op.geometry },
    brackets = { "self", 'brackets, as in self = "tensor self[i, j]"', op.has_brackets },
    lanes = {
      "self",
      "an op without brackets, which say the results' shapes",
      not op.has_brackets,
    },
  }
end

-- What a field needs once it is set to anything but false.
local NEEDS = {
  op = {
    keepdim_offset = "reduces",
    reduce = "lanes dim",
    strides = "formula",
    axes = "formula",
    single_dim = "dim",
    dim_default = "dim",
    inplace = "keeps no_length one_result",
    length = "lanes keeps single not_fold",
    shape = "tensor",
    shape_like = "shape keeps",
    length_like = "shape_like single no_length",
    stock = "no_shape",
    kernel = "handwritten",
    header = "not_tensor handwritten",
    defines = "header handwritten",
    indexed = "fold handwritten",
    wide = "fold",
    scan = "fold keeps handwritten",
    regroups = "scan",
    extended_range = "fold no_scan",
  },
  view = {
    list = "geometry handwritten",
    may_copy = "geometry",
    stock = "handwritten",
    relative_to_storage = "geometry handwritten",
    formula = "geometry brackets one_result",
    self = "formula",
    axes = "formula",
    returns = "formula",
  },
  pointwise = {
    header = "handwritten",
    defines = "handwritten",
    inplace = "one_result",
    extended_range = "formula",
    strides = "formula",
  },
}

---@param op Description
---@param blame Blame
local function check_brackets(op, blame)
  if op.word == "pointwise" then
    blame.field("self", "brackets need an op, and not a pointwise")
  elseif not op.formula and not op.faulty.formula then
    blame.field("self", "brackets need a formula")
  elseif op.given.dim_offset and not op.single_dim then
    blame.field("dim_offset", "with brackets, dim_offset needs single_dim = true")
  elseif op.given.reduce == false and not op.gradient_of then
    blame.field("reduce", "the brackets say the results' shapes: leave out reduce = false")
  end
end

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
  if op.has_brackets and op.word ~= "view" then
    check_brackets(op, blame)
  elseif op.given.dim_offset == false and op.kernel ~= "tensor" and not op.faulty.kernel then
    blame.field("dim_offset", 'dim_offset = false needs kernel = "tensor"')
  end
  local has_code = op.header or op.formula or op.faulty.header or op.faulty.formula
  if op.kernel == "fold" and not has_code then
    blame.field("kernel", "a fold needs the field header, which names the file of its functions")
  elseif op.kernel == "pointwise" and not has_code then
    blame.field(nil, "the field formula is required, or else header")
  end
  if backward.is_implied(op.given) and not op.formula and not op.faulty.formula then
    local problem = "backward = %s needs a formula: name a handwritten backward op instead"
    blame.field("backward", problem, op.backward)
  end
end

---@param op Description
---@param blame Blame
local function check_dtypes(op, blame)
  local seen, vectors = {}, op.has_vectors or op.header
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
      local kind = op.has_vectors and op.kernel or "header's lane"
      blame.field(
        "dtypes",
        "a %s kernel cannot be of %s: list a 32- or 64-bit dtype, to which it is converted",
        op.formula and "formula's" or kind,
        name
      )
    end
    seen[name] = true
  end
  if op.extended_range and op.given.dtypes and not op.formula and not seen.float64 then
    blame.field("extended_range", "extended_range needs float64 among the dtypes")
  end
end

--- A handwritten vector kernel of integers has no vectors of floats to return.
---@param op Description
---@param blame Blame
local function check_float_results(op, blame)
  if not op.has_vectors or op.formula or not tables.any(op.dtypes, types.is_integer) then
    return
  end
  for _, result in ipairs(op.results) do
    if result.dtype and types.dtypes[result.dtype].float then
      local problem = "the result %s is %s, so all of a %s kernel's dtypes must be floats"
      blame.field("returns", problem, result.name, result.dtype, op.kernel)
    end
  end
end

---@param op Description
---@param blame Blame
local function read_arithmetic(op, blame)
  for _, param in ipairs(op.params) do
    local max, shown = param.max, diagnostics.show(param.name)
    if type(max) == "string" then
      param.computed_max = arithmetic.read(op, max, function(message)
        blame.text(param.spelling or "params", "the max of %s %s", shown, message)
      end)
    end
  end
  if op.length then
    op.length_amount = arithmetic.amount_of(op)
    op.computed_length = arithmetic.read(op, op.length, function(message)
      blame.field("length", "length %s", message)
    end)
    if op.length_amount and op.computed_length and op.computed_length.op == "size" then
      op.computed_length = { op = "param", name = op.length_amount.c_name }
    end
  end
end

---@param op Description
---@param field string
---@param names string[]
---@param blame Blame
local function check_tensor_names(op, field, names, blame)
  local required = tables.map(op.operands, function(operand)
    return not operand.optional and operand.name
  end)
  for _, name in ipairs(op.whole and names or {}) do
    if not tables.set(table.concat(required, " "))[name] then
      local problem = "%s names %s, but must name a tensor that is always given; %s"
      local advice = diagnostics.suggest(name, required)
      blame.field(field, problem, field, diagnostics.show(name), advice)
    end
  end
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

--- A formula is checked only if the signature is whole, or each missing name would be one more
--- mistake.
---@param op Description
---@param blame Blame
function description.compile(op, blame)
  local function complain(line, format, ...)
    blame.formula(op.formula, line, "in the formula, " .. format, ...)
  end
  if not op.formula or not op.whole then
    return
  elseif op.word == "view" then
    op.spots = op.has_brackets and view_formula.read(op, complain) or nil
  elseif #op.dtypes > 0 then
    op.compiled = formula.compile(op, complain)
    op.allow_empty = op.given.allow_empty
      or op.allow_empty and not (op.compiled and op.compiled.needs_elements ~= 0)
  end
end

---@param declaration Declaration
---@param kind string the schema's
---@param blame Blame
---@return table given
---@return table<any, boolean> faulty
local function check_fields(declaration, kind, blame)
  return schema.check(kind, declaration.fields, function(field, message)
    blame.field(field, "%s", message)
  end)
end

---@param declaration Declaration
---@param given table
---@param faulty table<any, boolean>
---@param blame Blame
---@return Description
local function start(declaration, given, faulty, blame)
  local op = tables.snapshot(given)
  op.word, op.name, op.place, op.given, op.faulty =
    declaration.word, declaration.name, declaration.place, given, faulty
  fill_defaults(op)
  check_needs(op, blame)
  return op
end

---@param op Description
---@param blame Blame
---@return Description? op nil if it has no usable name
local function finish(op, blame)
  signature.check(op, blame)
  check_dtypes(op, blame)
  check_float_results(op, blame)
  read_arithmetic(op, blame)
  check_tensor_names(op, "shape_like", op.shape_like or {}, blame)
  check_tensor_names(op, "length_like", { op.length_like }, blame)
  named.check(op, blame)
  op.strided = op.derived and op.derived.strided or strides.read(op, blame)
  if malformed_name(op.name) then
    return blame.field(nil, "the name %s", malformed_name(op.name))
  end
  op.id = op.given.c_name or op.name:gsub("%.", "_")
  return op
end

--- Reads all but the formula, which may depend on whether the op is another's backward.
---@param declaration Declaration
---@param blame Blame
---@return Description? op nil if it has no usable name
function description.read(declaration, blame)
  local given, faulty = check_fields(declaration, declaration.word, blame)
  local op = start(declaration, given, faulty, blame)
  op.unconfirmed_in = op.unconfirmed and op
  signature.read(op, blame)
  return finish(op, blame)
end

--- Why a backward op of this word and these fields does not suit `forward`; nil if it does.
---@param word string
---@param fields table its own, and those that it takes from `forward`
---@param forward Description
---@param is_derived boolean
---@return string?
local function gradient_misfit(word, fields, forward, is_derived)
  if is_derived and not forward.formula then
    return "has no formula to derive from: give this op a formula or a kernel"
  elseif forward.word ~= word then
    return ("is declared with %s, so this must be too"):format(forward.word)
  elseif forward.has_brackets and not fields.formula and fields.kernel ~= "tensor" then
    return 'has brackets, so this needs a formula or kernel = "tensor"'
  elseif forward.length and (fields.formula or fields.kernel == "fold") then
    return "has a length, so this needs a lane or tensor kernel"
  elseif fields.all_results and #backward.float_results(forward) == 1 then
    return "has one float result, so leave out all_results"
  elseif not backward.has_floats(fields.dtypes) then
    return "needs a backward op with a float dtype"
  end
end

--- Reads a declaration with gradient_of. Without a kernel of its own, it is derived.
---@param declaration Declaration
---@param forward Description
---@param blame Blame
---@return Description?
function description.read_gradient(declaration, forward, blame)
  local given, faulty = check_fields(declaration, "gradient", blame)
  local is_derived = not (given.kernel or given.header or given.formula or next(faulty))
  local fields = backward.fields(given, forward, is_derived)
  local problem = backward.obstacle(forward)
    or backward.name_clash(forward)
    or gradient_misfit(declaration.word, fields, forward, is_derived)
  if problem then
    local field = declaration.cause or "gradient_of"
    return blame.field(field, "%s %s", diagnostics.show(forward.name), problem)
  end
  local op = start(declaration, fields, faulty, blame)
  backward.inherit_signature(op, forward)
  op.unconfirmed_in = forward.unconfirmed_in
  op.derived, op.whole = is_derived and forward or nil, forward.whole
  return finish(op, blame)
end

return description
