-- viewfold scaffold

local check = require("viewfold.check")
local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local model = require("viewfold.model")
local render = require("viewfold.render")
local skeletons = require("viewfold.commands.skeletons")
local tables = require("viewfold.support.tables")

---@param ops table[]
---@param lists string[] of names, each separated by commas; none means all
---@return table[]
local function choose(ops, lists)
  local wanted, known = {}, {}
  for _, op in ipairs(ops) do
    known[op.name] = true
  end
  for _, name in ipairs(tables.words(lists)) do
    if not known[name] then
      local hint = diagnostics.suggest(name, tables.sorted_keys(known))
      diagnostics.stop("there is no op or view %s; %s", diagnostics.show(name), hint)
    end
    wanted[name] = true
  end
  return tables.filter(ops, function(op)
    return #lists == 0 or wanted[op.name]
  end)
end

---@param template "source"|"header"
---@param root table what the template reads
---@param stock string the folder of the stock templates
---@return string
local function expand(template, root, stock)
  local macros = { "commands/scaffold/skeletons.m4" }
  local path = "commands/scaffold/" .. template .. ".m4"
  return render.template(root, macros, path, stock, "skeleton.c")
end

---@param folder string
---@param source {name: string, ops: table[], headers: Header[]}
---@param stock string
local function write_files(folder, source, stock)
  local outputs = tables.map(source.headers, function(header)
    return { path = folder .. header.name, content = expand("header", { header = header }, stock) }
  end)
  if #source.ops > 0 then
    local content = expand("source", { name = source.name, ops = source.ops, headers = {} }, stock)
    outputs[#outputs + 1] = { path = folder .. source.name .. "_kernels.c", content = content }
  end
  files.create(outputs)
  for _, output in ipairs(outputs) do
    print(output.path)
  end
end

---@type Command
return {
  declare = function(parser)
    parser:description("Print a skeleton of each kernel.")
    parser:argument("files", "The descriptions of one module."):args("+"):argname("OPS.lua")
    parser:option("--name", "The module's name (default: the first file's stem)."):argname("NAME")
    parser:option("--ops", "Only these ops and views, such as a,b."):count("*"):argname("LIST")
    parser:option("-o --output", "A folder to write new files to instead."):argname("DIR")
  end,
  run = function(options)
    local module = model.build(check.files(options.files, options.name))
    local ops = choose(module.ops, options.ops)
    local source =
      { name = module.name, ops = skeletons.in_source(ops), headers = skeletons.headers(ops) }
    if #source.ops + #source.headers == 0 then
      io.stderr:write("There is no kernel to write: a formula needs none.\n")
    elseif options.output then
      write_files((options.output:gsub("([^/])$", "%1/")), source, options.stock_templates)
    else
      files.print(expand("source", source, options.stock_templates))
    end
  end,
}
