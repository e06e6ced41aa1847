-- Runs one description, and notes what it declares.

local sandbox = require("viewfold.load.sandbox")
local tables = require("viewfold.support.tables")

---@class RawDeclaration
---@field word "module"|"op"|"pointwise"|"view"
---@field name any
---@field fields any nil if the description never gave them
---@field line integer?

---@param source string
---@param report fun(message: string, line: integer?)
---@return RawDeclaration[]
---@return boolean finished whether it ran to its end
return function(source, report)
  local words, declared = {}, {}
  local function declare(word, name)
    local declaration = { word = word, name = name, line = sandbox.current_line() }
    declared[#declared + 1] = declaration
    return function(fields)
      declaration.fields = tables.snapshot(fields)
    end
  end
  for _, word in ipairs({ "op", "pointwise", "view" }) do
    words[word] = function(name)
      return declare(word, name)
    end
  end
  function words.module(fields)
    declare("module")(fields)
  end
  return declared, sandbox.run(source, words, report)
end
