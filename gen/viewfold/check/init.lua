-- The second stage: from declarations to a checked module, or to all of their mistakes.

local description = require("viewfold.check.description")
local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local load = require("viewfold.load")
local schema = require("viewfold.check.schema")
local symbols = require("viewfold.model.symbols")
local tables = require("viewfold.support.tables")

local check = {}

---@class Module
---@field name string
---@field prefix string
---@field ops Description[]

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
  }
end

---@param declarations Declaration[]
---@param report Report
---@return string? prefix
---@return boolean declared
local function read_prefix(declarations, report)
  local prefix, first, declared = nil, nil, false
  for _, declaration in ipairs(declarations) do
    if declaration.word == "module" then
      local blame = blame_for(declaration, report)
      local given = schema.check("module", declaration.fields, function(field, message)
        blame.field(field, "%s", message)
      end).prefix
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

--- Claims an op's names, and says why it cannot have the first that it cannot have.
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
---@return fun(declaration: Declaration, blame: Blame): Description?
function check.op_reader(prefix, name)
  local owners = { ["the C name " .. symbols.of_module(prefix, name)] = "the module's table" }
  return function(declaration, blame)
    local op = description.read(declaration, blame)
    local collision = op and claim_names(owners, prefix, op)
    if collision then
      blame.field(nil, "%s", collision)
    end
    return op
  end
end

--- Loads and checks the files of one module, and stops if they have mistakes.
---@param paths string[]
---@param name string? by default, the first file's stem
---@return Module
function check.files(paths, name)
  local report = diagnostics.report(paths)
  local declarations, complete = load.files(paths, report)
  local prefix, declared = read_prefix(declarations, report)
  if complete and not declared then
    report:add(
      { file = paths[1], line = 1 },
      'there is no module: begin with module { prefix = "au" }'
    )
  end
  name = name or paths[1]:match("([^/]*)$"):gsub("(.)%.[^.]*$", "%1")

  prefix = prefix or "prefix"
  local read_op = check.op_reader(prefix, name)
  local ops = tables.map(declarations, function(declaration)
    return declaration.word ~= "module" and read_op(declaration, blame_for(declaration, report))
  end)
  report:stop_if_any()
  return { name = name, prefix = prefix, ops = ops }
end

return check
