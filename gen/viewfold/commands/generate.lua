-- viewfold generate

local amalgamate = require("viewfold.render.amalgamate")
local authorship = require("viewfold.commands.authorship")
local check = require("viewfold.check")
local depfile = require("viewfold.commands.depfile")
local device_files = require("viewfold.grids.files")
local devices = require("viewfold.model.devices")
local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local lfs = require("lfs")
local graphs = require("viewfold.model.graphs")
local model = require("viewfold.model")
local plain = require("viewfold.plain")
local render = require("viewfold.render")
local standalone = require("viewfold.model.standalone")
local stubs = require("viewfold.model.stubs")
local system_headers = require("viewfold.support.system_headers")
local tables = require("viewfold.support.tables")

---@param outputs Output[]
local function refuse_stale(outputs)
  local report = diagnostics.report()
  for _, output in ipairs(outputs) do
    local current = files.read(output.path)
    if not (current and authorship.same_text(current, output.content)) then
      report:add(
        { file = output.path },
        "it is %s: run viewfold generate",
        current and "out of date" or "missing"
      )
    end
  end
  report:stop_if_any()
end

--- The name goes into file names and into #include lines, where nothing can be escaped.
---@param name string
local function check_name(name)
  local shown, fits = diagnostics.show(name), name:find("^[^%c/\\\"']+$") and utf8.len(name)
  if not fits or name:find("%?%?") then
    diagnostics.stop("%s cannot name a header: give the module another --name", shown)
  elseif system_headers.needed[name] then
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

--- The depfile, if one is asked for.
---@param options table
---@param targets string[]
---@param inputs string[]
---@param outputs Output[]
---@return Claim?
local function make_depfile(options, targets, inputs, outputs)
  local path = options.depfile or options.make_depfile
  if not path then
    return nil
  end
  local content = depfile.text({
    inputs = inputs,
    template_folders = tables.join(options.templates, { options.stock_templates }),
    targets = render.with_bases(targets),
    written = tables.join({ options.stamp }, tables.pluck(outputs, "path"), { path }),
  }, options.make_depfile ~= nil)
  return { path = path, content = content, recognises = depfile.recognises }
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
    parser
      :option("-I --include", "A folder with headers of folds and pointwise ops, for devices.")
      :count("*")
      :argname("DIR")
    parser:option("--stamp", "A file to touch after every successful run."):argname("FILE")
    parser:mutex(
      parser:option("--depfile", "Where to list the inputs, for make or Ninja."):argname("FILE"),
      parser
        :option("--make-depfile", "The same for GNU make alone, where a path may hold a =.")
        :argname("FILE")
    )
    parser:flag("--check", "Write nothing, and fail if the output on disk is stale.")
  end,
  run = function(options)
    local targets = tables.words(options.target)
    targets[1] = targets[1] or "c"
    local wanted = tables.set(table.concat(targets, " "))
    local for_devices = wanted.cuda or wanted.opencl
    local is_alone = wanted.standalone or wanted.plain or for_devices
    local checked = check.files(options.files, options.name, is_alone)
    local module = model.build(checked)
    if not (wanted.standalone or wanted.plain) then
      graphs.add(module, checked.ops)
    end
    check_name(module.name)
    module.system_header = system_headers.others[module.name] or false
    module.stubs = wanted.pyi and stubs.build(module)
    module.plain = wanted.plain and plain.build(module, checked, options.files) or false
    module.for_devices = for_devices and device_files.build(module, checked, options.files) or false
    local headers = devices.add(module, checked.ops, options.include)
    local joiner = wanted.standalone and amalgamate.start(options.stock_templates, module.prefix)
    if joiner then
      standalone.extend(module, checked, joiner:interface())
    end
    local rendered, templates =
      render.targets(module, targets, options.templates, options.stock_templates)
    templates = tables.join(templates, joiner and joiner:complete(rendered, module) or {})
    local folder = options.output == "" and "." or options.output:gsub("/+$", "")
    local outputs = tables.map(rendered, function(file)
      return { path = folder .. "/" .. file.name, content = file.content, ending = file.ending }
    end)
    refuse_hidden_headers(checked.ops, outputs, folder)
    if options.check then
      return refuse_stale(outputs)
    end
    local inputs = tables.join(options.files, templates)
    outputs[#outputs + 1] = make_depfile(options, targets, tables.join(inputs, headers), outputs)
    if options.stamp then
      outputs[#outputs + 1] = { path = options.stamp, content = "", always = true }
    end
    authorship.replace(outputs, inputs)
  end,
}
