-- viewfold import

local authorship = require("viewfold.commands.authorship")
local diagnostics = require("viewfold.support.diagnostics")
local entries = require("viewfold.import.entries")
local files = require("viewfold.support.files")
local gather = require("viewfold.import.gather")
local spell = require("viewfold.import.spell")
local tables = require("viewfold.support.tables")

local PREFIX = "aten"

--- "max" asks for all of its overloads and its in-place forms, and "max.dim" for one and its own.
---@param schema TorchSchema
---@param word string
---@return boolean
local function answers_to(schema, word)
  local plain = word:gsub("_%f[.\0]", "", 1)
  return schema.base:gsub("_$", "") == plain or schema.name:gsub("_%f[.\0]", "", 1) == plain
end

--- Stops unless each word names a schema that is imported.
---@param words string[]
---@param all TorchSchema[]
---@param reasons table<TorchSchema, string>
---@param path string
local function refuse_unmet(words, all, reasons, path)
  local report = diagnostics.report()
  for _, word in ipairs(words) do
    local named = tables.filter(all, function(schema)
      return answers_to(schema, word)
    end)
    local skipped = tables.filter(named, function(schema)
      return reasons[schema]
    end)
    if #named == 0 then
      local nearest = diagnostics.nearest(word, tables.pluck(all, "base"))
      local hint = nearest and ('; did you mean "%s"?'):format(nearest) or ""
      report:add({ file = path }, "there is no entry %s%s", diagnostics.show(word), hint)
    end
    for _, schema in ipairs(#skipped == #named and skipped or {}) do
      report:add({ file = path }, "cannot import %s: %s", schema.name, reasons[schema])
    end
  end
  report:stop_if_any()
end

--- The most common reasons come first, which leaves the telling ones on the screen.
---@param schemas TorchSchema[]
---@param reasons table<TorchSchema, string>
---@return string[] lines
local function list_skipped(schemas, reasons)
  local groups, by_reason = {}, {}
  for _, schema in ipairs(schemas) do
    local reason = reasons[schema]
    if reason then
      groups[#groups + 1] = not by_reason[reason] and reason or nil
      by_reason[reason] = by_reason[reason] or {}
      table.insert(by_reason[reason], ("skipped %s: %s\n"):format(schema.name, reason))
    end
  end
  table.sort(groups, function(a, b)
    return #by_reason[a] > #by_reason[b] or (#by_reason[a] == #by_reason[b] and a < b)
  end)
  local lines = {}
  for _, reason in ipairs(groups) do
    table.move(by_reason[reason], 1, #by_reason[reason], #lines + 1, lines)
  end
  return lines
end

local SUMMARY = [[
viewfold: imported %d of %d entries (descriptions: %d); each TODO marks a guess
viewfold: stock views: %d; ops with a stock op's rules: %d; unconfirmed ops, which refuse calls: %d
viewfold: warning: an empty list of axes reduces nothing here, where PyTorch reduces everything
]]

---@param drafts Draft[]
---@return integer stock_views
---@return integer certain_ops
---@return integer unconfirmed_ops
local function count_kinds(drafts)
  local views, certain, unconfirmed = 0, 0, 0
  for _, draft in ipairs(drafts) do
    if draft.fields.unconfirmed then
      unconfirmed = unconfirmed + 1
    elseif draft.word == "op" then
      certain = certain + 1
    elseif draft.fields.stock then
      views = views + 1
    end
  end
  return views, certain, unconfirmed
end

---@type Command
return {
  declare = function(parser)
    parser:description("Draft descriptions from PyTorch's op schemas.")
    parser:argument("file", "PyTorch's list of ops."):argname("native_functions.yaml")
    parser:option("--ops", "Only these, such as sum,max.dim."):count("*"):argname("LIST")
    parser:option("-o --output", "The file to write (default: standard output)."):argname("OPS.lua")
  end,
  run = function(options)
    local all, words = entries.schemas(options.file), tables.words(options.ops)
    local schemas = tables.filter(all, function(schema)
      return #words == 0
        or tables.filter(words, function(word)
          return answers_to(schema, word)
        end)[1]
    end)
    local drafts, reasons = gather.drafts(schemas, PREFIX, options.file)
    refuse_unmet(words, all, reasons, options.file)
    local text, skipped = spell.file(PREFIX, drafts), list_skipped(schemas, reasons)
    if options.output then
      authorship.replace({ { path = options.output, content = text } }, { options.file })
    else
      files.print(text)
    end
    local summary = SUMMARY:format(#schemas - #skipped, #schemas, #drafts, count_kinds(drafts))
    io.stderr:write(table.concat(skipped), summary)
  end,
}
