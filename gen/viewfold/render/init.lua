-- Rendering a model with the templates of some targets.
--
-- A target is a folder of templates: each NAME*.m4 makes the file of that name, with the module's
-- name for NAME, and the other .m4 files define macros for them.

local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local layout = require("viewfold.render.layout")
local lfs = require("lfs")
local m4 = require("viewfold.render.m4")
local tables = require("viewfold.support.tables")

local render = {}

-- The targets that also have the macros of another.
local BUILDS_ON =
  { standalone = "c", plain = "c", devices = "plain", cuda = "devices", opencl = "devices" }

---@param targets string[]
---@return string[] targets those, and the ones that they build on
function render.with_bases(targets)
  local bases = tables.map(targets, function(target)
    return BUILDS_ON[target]
  end)
  return tables.join(targets, bases[1] and render.with_bases(bases) or {})
end

--- A target's templates by file name. An earlier folder's file hides a later one's.
---@param folders string[]
---@param target string
---@return table<string, string>
local function find_templates(folders, target)
  local found = {}
  for _, folder in ipairs(folders) do
    for _, name in ipairs(files.list(folder .. "/" .. target)) do
      if name:find("^[^.].*%.m4$") and not found[name] then
        found[name] = folder .. "/" .. target .. "/" .. name
      end
    end
  end
  return found
end

---@class Rendered
---@field name string of the file
---@field content string
---@field ending string of its template's name, between NAME and .m4

--- One run of m4. Reading the model is much of its time, so a target's files share a run.
---@class Job
---@field macros string[] the files that define macros
---@field outputs {name: string, ending: string, template: string}[] the files to make

---@param folders string[]
---@param target string
---@param module_name string
---@return Job
local function plan_target(folders, target, module_name)
  local found, job = find_templates(folders, target), { macros = {}, outputs = {} }
  if BUILDS_ON[target] then
    job.macros = plan_target(folders, BUILDS_ON[target], module_name).macros
  end
  for _, name in ipairs(tables.sorted_keys(found)) do
    local ending = name:match("^NAME(.*)%.m4$")
    if ending then
      table.insert(
        job.outputs,
        { name = module_name .. ending, ending = ending, template = found[name] }
      )
    else
      table.insert(job.macros, found[name])
    end
  end
  return job
end

---@param folders string[]
---@param target string
local function refuse_target(folders, target)
  local known = {}
  for _, folder in ipairs(folders) do
    for _, name in ipairs(files.list(folder)) do
      known[name] = not name:find("^%.") and plan_target({ folder }, name, "").outputs[1] ~= nil
        or known[name]
    end
  end
  diagnostics.stop(
    "there is no target %s; %s",
    diagnostics.show(target),
    diagnostics.suggest(target, tables.sorted_keys(known))
  )
end

--- A template's own file, and those that it starts with vfm_file.
---@param output {name: string, ending: string}
---@param text string
---@return Rendered[]
local function split(output, text)
  local rendered, name, from = {}, output.name, 1
  for last, next_name, first in text:gmatch("()\n?\5([^\n]*)\n()") do
    rendered[#rendered + 1] = { name = name, content = text:sub(from, last - 1) }
    name, from = next_name, first
  end
  rendered[#rendered + 1] = { name = name, content = text:sub(from) }
  for _, file in ipairs(rendered) do
    file.ending, file.content = output.ending, file.content:gsub("[^\n]$", "%0\n")
  end
  return rendered
end

---@param root table what vfm_module reads
---@param jobs Job[]
---@param stock string the folder of the stock templates
---@return Rendered[] outputs
---@return string[] templates every file that m4 read
local function run_jobs(root, jobs, stock)
  local shared, outputs, used = { stock .. "/library.m4", stock .. "/signatures.m4" }, {}, {}
  files.with_temporary(function(definitions)
    files.write(definitions, function(write)
      m4.write_definitions(root, write)
    end)
    for _, job in ipairs(jobs) do
      local own, templates = job.macros, tables.pluck(job.outputs, "template")
      for _, template in ipairs(templates) do
        own = tables.join(own, { stock .. "/begin.m4", template, stock .. "/end.m4" })
      end
      for _, path in ipairs(own) do
        used[path] = true
      end
      local texts = m4.expand(tables.join(shared, { definitions }, own), templates)
      for index, text in ipairs(texts) do
        local output = job.outputs[index]
        outputs = tables.join(outputs, split(output, layout.tidy(text, output.name)))
      end
    end
  end)
  return outputs, tables.join(shared, tables.sorted_keys(used))
end

---@param model table
---@param targets string[]
---@param own string[] the user's template folders
---@param stock string the folder of the stock templates
---@return Rendered[] outputs
---@return string[] templates every file that m4 read
function render.targets(model, targets, own, stock)
  local folders, jobs, target_of_file = tables.join(own, { stock }), {}, {}
  for _, folder in ipairs(folders) do
    if lfs.attributes(folder, "mode") ~= "directory" then
      diagnostics.stop("the template folder %s does not exist", folder)
    end
  end
  for _, target in ipairs(targets) do
    jobs[#jobs + 1] = plan_target(folders, target, model.name)
    if #jobs[#jobs].outputs == 0 then
      refuse_target(folders, target)
    end
    for _, name in ipairs(tables.pluck(jobs[#jobs].outputs, "name")) do
      if target_of_file[name] then
        diagnostics.stop("the targets %s and %s both write %s", target_of_file[name], target, name)
      end
      target_of_file[name] = target
    end
  end
  return run_jobs(model, jobs, stock)
end

--- Expands one stock template that belongs to no target.
---@param root table what vfm_module reads
---@param macros string[] files of macros; like `template`, relative to `stock`
---@param template string
---@param stock string the folder of the stock templates
---@param file_name string of the output, whose ending chooses the layout
---@return string
function render.template(root, macros, template, stock, file_name)
  local function in_stock(name)
    return stock .. "/" .. name
  end
  local outputs = { { name = file_name, template = in_stock(template) } }
  local job = { macros = tables.map(macros, in_stock), outputs = outputs }
  return run_jobs(root, { job }, stock)[1].content
end

return render
