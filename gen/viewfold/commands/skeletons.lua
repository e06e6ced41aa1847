-- Which kernel skeletons a module needs, grouped by the file that each belongs in.

local tables = require("viewfold.support.tables")

local skeletons = {}

---@class HeaderEntry
---@field op table
---@field operands table[] self and the tensor parameters
---@field state string an argument's name
---@field context string an argument's name
---@field last_fold boolean the folds of a header share one set of functions, which follows the last

---@class Header
---@field name string
---@field entries HeaderEntry[]
---@field has_vectors boolean it has a fold or a pointwise op, which cannot report a failure

---@param op table
---@return HeaderEntry
local function header_entry(op)
  local operands, taken = { op.self }, { [op.self.c_name] = true }
  for _, param in ipairs(op.params) do
    operands[#operands + 1] = param.type == "tensor" and param or nil
    taken[param.c_name] = true
  end
  for _, result in ipairs(op.results) do
    taken[result.name] = true
  end
  local function unused(name)
    return taken[name] and unused(name .. "0") or name
  end
  return {
    op = op,
    operands = operands,
    state = unused("s"),
    context = unused("c"),
    last_fold = false,
  }
end

--- The headers that the ops name, in the order of their first mention.
---@param ops table[] of the model
---@return Header[]
function skeletons.headers(ops)
  local headers, by_name, last_folds = {}, {}, {}
  for _, op in ipairs(ops) do
    if op.header then
      if not by_name[op.header] then
        by_name[op.header] = { name = op.header, entries = {} }
        headers[#headers + 1] = by_name[op.header]
      end
      local header, entry = by_name[op.header], header_entry(op)
      table.insert(header.entries, entry)
      header.has_vectors = header.has_vectors or op.kernel ~= "lane"
      last_folds[op.header] = op.kernel == "fold" and entry or last_folds[op.header]
    end
  end
  for _, entry in pairs(last_folds) do
    entry.last_fold = true
  end
  return headers
end

--- The ops and views whose kernels are plain C functions.
---@param ops table[] of the model
---@return table[]
function skeletons.in_source(ops)
  return tables.filter(ops, function(op)
    return not op.header and not op.formula and (op.symbols.geometry or not op.is_view)
  end)
end

return skeletons
