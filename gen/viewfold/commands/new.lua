-- viewfold new

local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local generate = require("viewfold.commands.generate")
local project = require("viewfold.commands.project")

---@type Command
return {
  declare = function(parser)
    parser:description("Start a project with a formula, a lane op, a view and a test.")
    parser:argument("folder", "Where to put it. The ops are named after it."):argname("DIR")
    parser
      :option("--build", "Its build system.")
      :choices({ "autotools", "cmake", "meson", "python" })
      :count(1)
    parser:mutex(
      parser:flag("--standalone", "Make it a module that stands alone, and generate its C."),
      parser:flag("--plain", "Make it kernels on pointers, and generate their C.")
    )
  end,
  run = function(options)
    local folder = options.folder == "" and "." or options.folder:gsub("/+$", "")
    local name = project.names(folder).NAME
    local target = options.standalone and "standalone" or options.plain and "plain" or nil
    if target and options.build == "python" then
      diagnostics.stop("a wheel needs the library, so it cannot be --%s", target)
    elseif target then
      files.refuse_existing(project.generated(folder .. "/" .. name, target))
    end
    files.create(project.files(folder, options.build, options.stock_templates, target))
    if target then
      generate.run({
        files = { ("%s/%s.lua"):format(folder, name) },
        output = folder,
        target = { target },
        include = {},
        templates = {},
        stock_templates = options.stock_templates,
      })
    end
    print(("Made the module %s. %s/README.md says how to build it."):format(name, folder))
  end,
}
