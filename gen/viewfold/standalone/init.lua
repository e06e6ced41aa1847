-- The target "standalone". Its templates write a module as if the library's sources were at hand,
-- and this then links the two: it chooses what the module needs of them, and copies that in.

local amalgamate = require("viewfold.standalone.amalgamate")
local library = require("viewfold.standalone.library")
local model = require("viewfold.standalone.model")
local rewrite = require("viewfold.standalone.rewrite")
local select = require("viewfold.standalone.select")
local source = require("viewfold.standalone.source")
local tables = require("viewfold.support.tables")

local standalone = {}

local INTERFACE = "standalone/interface.h"

-- Handwritten kernels may use any type, macro or inline function of these.
local FOR_KERNELS = { "viewfold/base.h", "viewfold/values.h", "viewfold/kernel.h" }

--- Adds to a module's model what the templates need.
---@param module table
---@param checked Module
---@param templates string the folder of the stock templates
---@return Library
function standalone.prepare(module, checked, templates)
  local sources = library.open(templates .. "/..", checked.prefix)
  model.extend(module, checked, source.code_of(assert(sources:find(INTERFACE)).text))
  return sources
end

--- The user's own headers stay where they are, and are looked for beside the module first.
---@param sources Library
---@param module table
---@param kernels string the text of NAME_kernels.h
---@return string
local function keep_own_headers(sources, module, kernels)
  local own = {}
  for _, op in ipairs(module.ops) do
    if op.header and not op.is_stock then
      own[op.header] = true
    end
  end
  for name in pairs(own) do
    sources:reserve(name)
  end
  for _, name in ipairs({
    module.name .. ".h",
    module.name .. "_kernels.h",
    module.standalone.adapter or nil,
  }) do
    sources:reserve(name)
  end
  return source.replace_includes(kernels, function(name)
    return own[name] and ('#include "%s"\n'):format(name) or nil
  end)
end

---@param sources Library
---@param root Source
---@param kernels string
---@return Selection
local function select_for(sources, root, kernels)
  local selection = select.start(sources)
  for _, item in ipairs(root.items) do
    selection.omitted[item.names[1] or ""] = item.kind == "macro"
      and item.code:find("^#define vf_") ~= nil
  end
  for _, name in ipairs(tables.join({ INTERFACE }, FOR_KERNELS)) do
    selection:keep_all(assert(sources:find(name)))
  end
  selection:use(kernels, source.code_of(kernels))
  for _, item in ipairs(root.items) do
    selection:keep(item)
  end
  return selection
end

--- Completes the three files among `rendered`.
---@param rendered Rendered[]
---@param module table
---@param sources Library
---@return string[] paths of the sources that were read
function standalone.link(rendered, module, sources)
  local by_ending = {}
  for _, file in ipairs(rendered) do
    by_ending[file.name:sub(#module.name + 1)] = file
  end
  local header, kernels, code = by_ending[".h"], by_ending["_kernels.h"], by_ending[".c"]
  kernels.content = keep_own_headers(sources, module, kernels.content)
  local root = source.read(code.name, code.name, code.content)
  for folders in code.content:gmatch("\n#pragma viewfold link ([^\n]*)") do
    for folder in folders:gmatch("%S+") do
      sources:add_folder(folder)
    end
  end
  sources:read_includes(kernels.content .. code.content)

  local exported = tables.set(table.concat(tables.pluck(module.standalone.exports, "name"), " "))
  local rewriter = rewrite.start(select_for(sources, root, kernels.content), root, exported)
  local writer = amalgamate.start(rewriter, kernels.name)
  header.content = writer:header(header.content)
  kernels.content = writer:kernels(kernels.content)
  code.content = writer:module(root)
  kernels.content = writer:with_branches(kernels.content)
  for _, file in ipairs({ header, kernels, code }) do
    file.content = file.content:gsub("\n\n\n+", "\n\n")
  end
  return sources:paths()
end

return standalone
