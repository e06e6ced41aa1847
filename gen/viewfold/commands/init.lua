-- The command line: flags in, exit status out.

local argparse = require("argparse")
local diagnostics = require("viewfold.support.diagnostics")
local version = require("viewfold.version")

local cli = {}

---@class Command
---@field declare fun(parser: table) adds the command's summary, arguments and flags
---@field run fun(options: table) does the work, or stops through diagnostics.stop

local COMMANDS = { "generate", "check", "describe", "explain", "scaffold", "new", "import" }

local BAD_INPUT, BAD_USAGE = 1, 2

---@param parser table
---@param message string
local function refuse_usage(parser, message)
  io.stderr:write(parser:get_usage(), "\n\nviewfold: error: ", message, "\n")
  os.exit(BAD_USAGE)
end

---@return table
local function make_parser()
  local parser = argparse("viewfold", "Generates tensor op wrappers and view closures in C.")
  parser:command_target("command")
  parser.error = refuse_usage
  parser:flag("--version", "Show the version and exit."):action(function()
    print("viewfold " .. version)
    os.exit(0)
  end)
  for _, name in ipairs(COMMANDS) do
    require("viewfold.commands." .. name).declare(parser:command(name))
  end
  return parser
end

---@param arguments string[]
---@param templates string the folder of the stock templates
---@return integer status
function cli.run(arguments, templates)
  local options = make_parser():parse(arguments)
  options.stock_templates = templates
  local ok, problem = pcall(require("viewfold.commands." .. options.command).run, options)
  if not ok then
    io.stderr:write(diagnostics.describe(problem), "\n")
  end
  return ok and 0 or BAD_INPUT
end

return cli
