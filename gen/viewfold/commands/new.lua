-- viewfold new

local files = require("viewfold.support.files")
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
  end,
  run = function(options)
    local folder = options.folder == "" and "." or options.folder:gsub("/+$", "")
    files.create(project.files(folder, options.build, options.stock_templates))
    local name = project.names(folder).NAME
    print(("Made the module %s. %s/README.md says how to build it."):format(name, folder))
  end,
}
