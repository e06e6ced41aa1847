-- viewfold check

local check = require("viewfold.check")

---@type Command
return {
  declare = function(parser)
    parser:description("Report the mistakes in descriptions, and write nothing.")
    parser:argument("files", "The descriptions of one module."):args("+"):argname("OPS.lua")
  end,
  run = function(options)
    check.files(options.files)
  end,
}
