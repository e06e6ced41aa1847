-- viewfold generate

local authorship = require("viewfold.commands.authorship")
local check = require("viewfold.check")
local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local lfs = require("lfs")
local model = require("viewfold.model")
local render = require("viewfold.render")
local stubs = require("viewfold.model.stubs")
local tables = require("viewfold.support.tables")

--- A path as make and Ninja read it in a dependency file.
---@param path string
---@return string
local function for_make(path)
  if path:find("[\n\r\t;=|]") then
    diagnostics.stop("a dependency file cannot hold the path %s", diagnostics.show(path))
  end
  return (path:gsub("%$", "$$"):gsub("(\\*)([ #:])", "%1%1\\%2"))
end

--- Each input also gets an empty rule, so that make goes on when one is deleted.
---@param target string
---@param inputs string[]
---@return string
local function dependencies(target, inputs)
  local escaped = tables.map(inputs, for_make)
  return ("%s: %s\n\n%s:\n"):format(
    for_make(target),
    table.concat(escaped, " \\\n  "),
    table.concat(escaped, ":\n")
  )
end

--- Whether `text` has the form that `dependencies` gives, and nothing else.
---@param text string
---@return boolean
local function is_depfile(text)
  local inputs, empty_rules = text:match("^[^\n]-[^\\]: (.-)\n\n(.*):\n$")
  return inputs ~= nil
    and inputs:gsub(" \\\n  ", ":\n") == empty_rules
    and inputs:find("/library.m4", 1, true) ~= nil
end

---@param outputs Output[]
local function refuse_stale(outputs)
  local report = diagnostics.report()
  for _, output in ipairs(outputs) do
    local current = files.read(output.path)
    if current ~= output.content then
      report:add(
        { file = output.path },
        "it is %s: run viewfold generate",
        current and "out of date" or "missing"
      )
    end
  end
  report:stop_if_any()
end

-- With its folder on the include path, NAME.h would hide these from the generated code itself.
local SYSTEM_HEADERS = tables.set([[
  float limits math stdarg stdbool stddef stdint stdio stdlib string features
]])

--- The name goes into file names and into #include lines, where nothing can be escaped.
---@param name string
local function check_name(name)
  local shown, fits = diagnostics.show(name), name:find("^[^%c/\\\"']+$") and utf8.len(name)
  if not fits or name:find("%?%?") then
    diagnostics.stop("%s cannot name a header: give the module another --name", shown)
  elseif SYSTEM_HEADERS[name] then
    diagnostics.stop("%s would hide <%s.h>: give the module another --name", shown, name)
  end
end

--- With the outputs' folder on the include path, an output would be found in place of a header of
--- its name. A template of the user's may be meant to write that header, unless one exists.
---@param ops Description[]
---@param outputs Claim[]
---@param folder string
local function refuse_hidden_headers(ops, outputs, folder)
  local report, by_identity = diagnostics.report(), {}
  for _, output in ipairs(outputs) do
    by_identity[files.identity(output.path)] = output
  end
  for _, op in ipairs(ops) do
    local output = op.header and by_identity[files.identity(folder .. "/" .. op.header)]
    if output then
      local beside = op.place.file:match("^(.-)[^/]*$") .. op.header
      local handwritten = lfs.attributes(beside) and not by_identity[files.identity(beside)]
      if handwritten or authorship.is_signed(output.content, output.ending) then
        report:add(
          op.place,
          '%s "%s": the output %s would hide the header %s: rename the header, or give the module '
            .. "another --name",
          op.word,
          op.name,
          output.path,
          diagnostics.show(op.header)
        )
      end
    end
  end
  report:stop_if_any()
end

---@type Command
return {
  declare = function(parser)
    parser:description("Write a module's wrappers, or its other targets.")
    parser:argument("files", "The descriptions of one module."):args("+"):argname("OPS.lua")
    parser:option("-o --output", "The folder to write to."):count(1):argname("DIR")
    parser:option("--name", "The module's name (default: the first file's stem)."):argname("NAME")
    parser
      :option("--target", "What to write, such as c,docs,tests (default: c).")
      :count("*")
      :argname("LIST")
    parser
      :option("-T --templates", "A folder of templates that add to or replace the stock ones.")
      :count("*")
      :argname("DIR")
    parser:option("--stamp", "A file to touch after every successful run."):argname("FILE")
    parser:option("--depfile", "A file to list the inputs in, for make or Ninja."):argname("FILE")
    parser:flag("--check", "Write nothing, and fail if the output on disk is stale.")
  end,
  run = function(options)
    local checked = check.files(options.files, options.name)
    local module = model.build(checked)
    check_name(module.name)
    local targets = tables.words(options.target)
    targets[1] = targets[1] or "c"
    module.stubs = tables.set(table.concat(targets, " ")).pyi and stubs.build(module)
    local rendered, templates =
      render.targets(module, targets, options.templates, options.stock_templates)
    local folder = options.output == "" and "." or options.output:gsub("/+$", "")
    local outputs = tables.map(rendered, function(file)
      local ending = file.name:sub(#module.name + 1)
      return { path = folder .. "/" .. file.name, content = file.content, ending = ending }
    end)
    refuse_hidden_headers(checked.ops, outputs, folder)
    if options.check then
      return refuse_stale(outputs)
    end
    local inputs = tables.join(options.files, templates)
    if options.depfile then
      local content = dependencies(options.stamp or outputs[1].path, inputs)
      outputs[#outputs + 1] = { path = options.depfile, content = content, recognises = is_depfile }
    end
    if options.stamp then
      outputs[#outputs + 1] = { path = options.stamp, content = "", always = true }
    end
    authorship.replace(outputs, inputs)
  end,
}
