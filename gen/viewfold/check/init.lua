-- The second phase: from declarations to a checked module, or to all of their mistakes.

local backward = require("viewfold.check.backward")
local check_stock = require("viewfold.check.stock")
local description = require("viewfold.check.description")
local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local load = require("viewfold.load")
local schema = require("viewfold.check.schema")
local standalone = require("viewfold.check.standalone")
local stock = require("viewfold.load.stock")
local symbols = require("viewfold.model.symbols")
local tables = require("viewfold.support.tables")

local check = {}

---@class Module
---@field name string
---@field prefix string
---@field ops Description[]
---@field tensor string? see Standalone
---@field adapter string?

---@param declaration Declaration
---@param report Report
---@return Blame
local function blame_for(declaration, report)
  local subject = declaration.word
  if declaration.name ~= nil then
    subject = subject .. " " .. diagnostics.show(declaration.name)
  end
  local function add(place, format, ...)
    report:add(place, "%s: %s", subject, format:format(...))
  end
  return {
    field = function(field, ...)
      local named = not identifiers.malformed(field)
      add(named and load.find(declaration, "%f[%w_]" .. field .. "%s*=") or declaration.place, ...)
    end,
    text = function(text, ...)
      add(load.find(declaration, text, true), ...)
    end,
    formula = function(text, line, ...)
      add(load.find_in_formula(declaration, text, line), ...)
    end,
  }
end

---@param declarations Declaration[]
---@param report Report
---@param alone Standalone is filled in
---@return string? prefix
---@return boolean declared
local function read_module(declarations, report, alone)
  local prefix, first, declared = nil, nil, false
  for _, declaration in ipairs(declarations) do
    if declaration.word == "module" then
      local blame = blame_for(declaration, report)
      local fields = schema.check("module", declaration.fields, function(field, message)
        blame.field(field, "%s", message)
      end)
      local given = fields.prefix
      standalone.read(alone, declaration, fields, blame)
      declared = true
      if given and (given:find("^_") or given:find("_$") or given:find("__")) then
        blame.field(
          "prefix",
          "prefix %s would make names that C or C++ reserves: the _ after it is added for you",
          diagnostics.show(given)
        )
      elseif given and first and given ~= prefix then
        blame.field(
          "prefix",
          'prefix is "%s", but is "%s" at %s',
          given,
          prefix,
          diagnostics.locate(first)
        )
      elseif given then
        prefix, first = given, first or declaration.place
      end
    end
  end
  return prefix, declared
end

--- Claims an op's names. If one is reserved or taken, it says why.
---@param owners table<string, Description|string>
---@param prefix string
---@param op Description
---@return string?
local function claim_names(owners, prefix, op)
  local public, static = symbols.all(prefix, op)
  local names = { "the name " .. op.name, op.inplace and "the name " .. op.name .. "_" or nil }
  for _, symbol in ipairs(public) do
    if identifiers.reserved(symbol) then
      return ("its C name %s %s"):format(symbol, identifiers.reserved(symbol))
    end
    names[#names + 1] = "the C name " .. symbol
  end
  for _, symbol in ipairs(static) do
    if identifiers.of_runtime(symbol) then
      return ("its C name %s %s"):format(symbol, identifiers.of_runtime(symbol))
    end
    names[#names + 1] = "the C name " .. symbol
  end
  for _, argument in ipairs(tables.join({ op.self }, op.params, op.results)) do
    if (argument.c_name or argument.name) == op.id .. "_op" then
      return ("the name %s_op collides with the generated code's own: rename it"):format(op.id)
    end
  end
  for _, name in ipairs(names) do
    local owner = owners[name]
    if type(owner) == "string" then
      return ("%s collides with %s"):format(name, owner)
    elseif owner and owner ~= op then
      return ('%s collides with %s "%s" at %s'):format(
        name,
        owner.word,
        owner.name,
        diagnostics.locate(owner.place)
      )
    elseif owner and name:find("^the C name [A-Z0-9_]+$") then
      return name .. " stands for two of its choices"
    end
    owners[name] = op
  end
end

--- Makes the function that checks a module's ops in turn, each also against those before it.
---@param prefix string
---@param name string the module's
---@return fun(declaration: Declaration, blame: Blame, forward: Description?): Description?
function check.op_reader(prefix, name)
  local owners = { ["the C name " .. symbols.of_module(prefix, name)] = "the module's table" }
  return function(declaration, blame, forward)
    local op
    if forward then
      op = description.read_gradient(declaration, forward, blame)
    else
      op = description.read(declaration, blame)
    end
    if op and op.stock and op.whole then
      check_stock.check(op, blame)
    end
    local collision = op and claim_names(owners, prefix, op)
    if collision then
      blame.field(nil, "%s", collision)
    end
    return op
  end
end

--- The ops of a module as they are read.
---@class Reading
---@field report Report
---@field read fun(declaration: Declaration, blame: Blame, forward: Description?): Description?
---@field by_name table<string, Description>
---@field blames table<Description, Blame>
---@field declarations table<Description, Declaration>

---@param reading Reading
---@param declaration Declaration
---@param forward Description?
---@return Description?
local function read_op(reading, declaration, forward)
  local blame = blame_for(declaration, reading.report)
  local op = reading.read(declaration, blame, forward)
  if op then
    op.taken_at, reading.declarations[op] = declaration.taken_at, declaration
    reading.by_name[op.name], reading.blames[op] = reading.by_name[op.name] or op, blame
  end
  return op
end

--- Links an op to the handwritten backward op that it names.
---@param reading Reading
---@param op Description
local function link_backward(reading, op)
  local other, shown = reading.by_name[op.backward], diagnostics.show(op.backward)
  local problem = backward.obstacle(op) and "it " .. backward.obstacle(op)
  if not other then
    local known = tables.sorted_keys(reading.by_name)
    problem = ("there is no op %s in this module; %s"):format(
      shown,
      diagnostics.suggest(op.backward, known)
    )
  elseif other.whole and not problem then
    problem = backward.adopt(other, op)
  end
  if problem then
    reading.blames[op].field("backward", "%s", problem)
  end
end

--- The op that gradient_of names: one of this module's, or else a stock op.
---@param reading Reading
---@param declaration Declaration
---@return Description?
local function find_forward(reading, declaration)
  local name, blame = declaration.fields.gradient_of, blame_for(declaration, reading.report)
  local own, shown = reading.by_name[name], diagnostics.show(name)
  local of_stock = not own and stock.declarations()[name]
  local form = declaration.fields.all_results and "backward_all" or "backward"
  if type(name) ~= "string" then
    return blame.field("gradient_of", "gradient_of must be the name of an op, but is %s", shown)
  elseif own and own[form] and own[form] ~= declaration.name then
    local is_derived = form == "backward" and backward.is_implied(own.given)
    local other = is_derived and ("backward = %s"):format(own.given.backward)
      or "the backward op " .. diagnostics.show(own[form])
    return blame.field("gradient_of", "%s has %s already", shown, other)
  elseif own then
    own[form] = declaration.name
    return own
  elseif of_stock and of_stock.fields.gradient_of then
    return blame.field("gradient_of", "%s is a stock backward op, which has no gradient", shown)
  elseif of_stock then
    return description.read(of_stock, blame_for(of_stock, reading.report))
  end
  local known =
    tables.join(tables.sorted_keys(reading.by_name), tables.sorted_keys(stock.declarations()))
  local nearest = diagnostics.nearest(name, known)
  local advice = nearest and ('; did you mean "%s"?'):format(nearest) or ""
  local problem = "there is no op %s here or among the stock ops%s"
  return blame.field("gradient_of", problem, shown, advice)
end

---@param name string
---@param suffix string
---@return string name with the suffix before its overload
local function with_suffix(name, suffix)
  local base, overload = name:match("^([^.]*)(.*)$")
  return base .. suffix .. overload
end

--- What backward = true stands for. Its mistakes are reported at that field. The gradient of a
--- backward op has only the form that takes a seed for every result.
---@param declaration Declaration
---@param op Description
---@return Declaration
local function implied_backward(declaration, op)
  local implied = tables.snapshot(declaration, 1)
  op.backward = with_suffix(op.name, "_backward")
  implied.name, implied.cause = op.backward, "backward"
  implied.fields = { gradient_of = op.name, c_name = op.given.c_name and op.id .. "_backward" }
  implied.fields.all_results = op.gradient_of and #op.results > 1 or nil
  return implied
end

-- The first suffix is taken that gives a name which no other op of the module has.
local ALL_SUFFIXES = { "_all", "_all2", "_all3", "_all4" }

--- Derives the form with all_results that goes with a derived backward op. No description asks for
--- it, so it is never a mistake: if it would pass a limit, it is left out.
---@param reading Reading
---@param plain Description
---@return Description?
local function derive_for_all_results(reading, plain)
  local forward = plain.derived --[[@as Description]]
  local implied = tables.snapshot(reading.declarations[plain], 2)
  implied.fields.all_results, implied.fields.doc = true, nil
  for _, suffix in ipairs(ALL_SUFFIXES) do
    implied.name = with_suffix(plain.name, suffix)
    implied.fields.c_name = plain.given.c_name and plain.id .. suffix
    local unseen = diagnostics.report()
    local blame = blame_for(implied, unseen)
    local op = reading.read(implied, blame, forward)
    if op and #unseen.entries == 0 then
      reading.declarations[op] = implied
      description.compile(op, blame)
      forward.backward_all = op.compiled and op.name
      return op.compiled and op
    end
  end
end

--- Whether a derived backward op needs a form with all_results beside it. A stock op never does:
--- a module that stands alone takes only those that it names.
---@param op Description
---@param ops Description[] those of the module
---@return boolean
local function lacks_all_results(op, ops)
  if not op.derived or not op.compiled or op.taken_at or op.all_results then
    return false
  end
  return #backward.float_results(op.derived) > 1
    and not tables.any(ops, function(other)
      return other.all_results and other.gradient_of == op.gradient_of
    end)
end

--- Links the ops whose `backward` names one that has been read.
---@param reading Reading
---@param ops Description[]
---@return Description[] others
local function link_known(reading, ops)
  return tables.filter(ops, function(op)
    if reading.by_name[op.backward] then
      link_backward(reading, op)
    end
    return not reading.by_name[op.backward]
  end)
end

--- An op with gradient_of may stand before or after its forward op, so those are read last. By then
--- it is known which of the others are backward ops, and so which of their results are gradients.
---@param reading Reading
---@param declarations Declaration[]
---@return table<Declaration, Description>
local function read_signatures(reading, declarations)
  local read, gradients, unlinked = {}, {}, {}
  for _, declaration in ipairs(declarations) do
    if declaration.word ~= "view" and declaration.fields.gradient_of ~= nil then
      gradients[#gradients + 1] = declaration
    else
      local op = read_op(reading, declaration)
      read[declaration] = op
      unlinked[#unlinked + 1] = op and op.whole and type(op.backward) == "string" and op or nil
    end
  end
  unlinked = link_known(reading, unlinked)
  for _, declaration in ipairs(gradients) do
    local forward = find_forward(reading, declaration)
    read[declaration] = forward and forward.whole and read_op(reading, declaration, forward) or nil
  end
  for _, op in ipairs(unlinked) do
    link_backward(reading, op)
  end
  return read
end

--- The gradient of a derived backward op, if its forward op has backward = 2.
---@param reading Reading
---@param op Description?
---@return Description?
local function derive_second(reading, op)
  if not (op and op.compiled and op.derived and op.derived.given.backward == 2) then
    return nil
  end
  local second = read_op(reading, implied_backward(reading.declarations[op], op), op)
  if second then
    description.compile(second, reading.blames[second])
  end
  return second
end

--- Compiles the derived backward ops. None is derived from a formula with a mistake, since it would
--- only repeat the message.
---@param reading Reading
---@param ops Description[]
---@return Description[] ops with the forms for all results among them
local function derive_gradients(reading, ops)
  local all = {}
  for _, op in ipairs(ops) do
    if op.derived and (op.derived.compiled or not reading.blames[op.derived]) then
      description.compile(op, reading.blames[op])
    end
    local for_all = lacks_all_results(op, ops) and derive_for_all_results(reading, op) or nil
    all = tables.join(all, { op }, { for_all })
    all = tables.join(all, { derive_second(reading, op) }, { derive_second(reading, for_all) })
  end
  return all
end

--- The ops in the order of their declarations, each followed by the backward ops that it implies.
---@param reading Reading
---@param declarations Declaration[]
---@return Description[]
local function read_ops(reading, declarations)
  local read, ops = read_signatures(reading, declarations), {}
  for _, declaration in ipairs(declarations) do
    local op = read[declaration]
    ops[#ops + 1] = op
    if op and not op.derived then
      description.compile(op, reading.blames[op])
    end
    if op and backward.is_implied(op.given) and op.compiled then
      ops[#ops + 1] = read_op(reading, implied_backward(declaration, op), op)
    end
  end
  return derive_gradients(reading, ops)
end

--- Loads and checks the files of one module, and stops if they have mistakes.
---@param paths string[]
---@param name string? by default, the first file's stem
---@param takes_stock boolean? it stands alone, and so has the stock ops that it names
---@return Module
function check.files(paths, name, takes_stock)
  local report = diagnostics.report(paths)
  local declarations, complete = load.files(paths, report)
  local alone = { taken = {} }
  local prefix, declared = read_module(declarations, report, alone)
  declarations = tables.join(takes_stock and standalone.declarations(alone) or {}, declarations)
  if complete and not declared then
    report:add(
      { file = paths[1], line = 1 },
      'there is no module: begin with module { prefix = "au" }'
    )
  end
  name = name or paths[1]:match("([^/]*)$"):gsub("(.)%.[^.]*$", "%1")

  prefix = prefix or "prefix"
  local reading = {
    report = report,
    read = check.op_reader(prefix, name),
    by_name = {},
    blames = {},
    declarations = {},
  }
  local ops = read_ops(
    reading,
    tables.filter(declarations, function(declaration)
      return declaration.word ~= "module"
    end)
  )
  report:stop_if_any()
  return { name = name, prefix = prefix, ops = ops, tensor = alone.tensor, adapter = alone.adapter }
end

return check
