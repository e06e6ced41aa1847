-- Targets. A target is a folder of templates: each NAME*.m4 makes the file of that name, with the
-- module's name for NAME, and the other .m4 files define macros for them.

local diagnostics = require("viewfold.diagnostics")
local files = require("viewfold.files")
local lfs = require("lfs")
local m4 = require("viewfold.m4")
local tables = require("viewfold.tables")

local render = {}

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

---@param folders string[]
---@param target string
local function refuse_target(folders, target)
  local known = {}
  for _, folder in ipairs(folders) do
    for _, name in ipairs(files.list(folder)) do
      known[name] = not name:find("^%.") and next(find_templates({ folder }, name)) ~= nil
        or known[name]
    end
  end
  diagnostics.stop(
    "there is no target %s; %s",
    diagnostics.show(target),
    diagnostics.suggest(target, tables.sorted_keys(known))
  )
end

---@class Rendered
---@field name string of the file
---@field content string

---@param model table
---@param targets string[]
---@param own string[] the user's template folders
---@param stock string the folder of the stock templates
---@return Rendered[] outputs
---@return string[] templates every file that m4 read
function render.targets(model, targets, own, stock)
  local folders = { table.unpack(own) }
  folders[#folders + 1] = stock
  for _, folder in ipairs(folders) do
    if lfs.attributes(folder, "mode") ~= "directory" then
      diagnostics.stop("the template folder %s does not exist", folder)
    end
  end
  local library, opening, closing = stock .. "/library.m4", stock .. "/begin.m4", stock .. "/end.m4"
  local outputs, used = {}, { library, opening, closing }
  files.with_temporary(m4.definitions(model), function(definitions)
    for _, target in ipairs(targets) do
      local found, macros, makers = find_templates(folders, target), { library, definitions }, {}
      for _, name in ipairs(tables.sorted_keys(found)) do
        used[#used + 1] = found[name]
        table.insert(
          name:find("^NAME") and makers or macros,
          name:find("^NAME") and name or found[name]
        )
      end
      if #makers == 0 then
        refuse_target(folders, target)
      end
      for _, name in ipairs(makers) do
        local inputs = table.move(
          { opening, found[name], closing },
          1,
          3,
          #macros + 1,
          { table.unpack(macros) }
        )
        local file_name = model.name .. name:match("^NAME(.*)%.m4$")
        outputs[#outputs + 1] =
          { name = file_name, content = m4.expand(inputs, found[name], file_name) }
      end
    end
  end)
  return outputs, used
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
  return files.with_temporary(m4.definitions(root), function(definitions)
    local inputs = { in_stock("library.m4"), definitions }
    for _, names in ipairs({ macros, { "begin.m4", template, "end.m4" } }) do
      table.move(tables.map(names, in_stock), 1, #names, #inputs + 1, inputs)
    end
    return m4.expand(inputs, in_stock(template), file_name)
  end)
end

return render
