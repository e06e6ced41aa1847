-- What the generator's tests share: scratch folders, and running the command or the compiler.

local assert = require("luassert")
local lfs = require("lfs")

local support = {}

support.SOURCE = lfs.currentdir()
support.MODULE = 'module { prefix = "au" }\n'
support.SMALL = support.MODULE .. 'op "peak" { doc = "The peak.", dtypes = { "float32" } }\n'

function support.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

function support.contains(text, fragment)
  assert(text:find(fragment, 1, true), ("expected %q in:\n%s"):format(fragment, text))
end

function support.lacks(text, fragment)
  assert(not text:find(fragment, 1, true), ("did not expect %q in:\n%s"):format(fragment, text))
end

--- The same numbers under every Lua, which math.random does not give.
function support.random(seed)
  local state = seed + (tonumber(os.getenv("VIEWFOLD_TEST_SEED") or "") or 0)
  return function(count)
    state = state * 6364136223846793005 + 1442695040888963407
    return (state >> 33) % count + 1
  end
end

local Folder = {}
Folder.__index = Folder

function Folder:write(name, content)
  local path = self.path .. "/" .. name
  if name:find("/") then
    os.execute("mkdir -p " .. support.quote(path:match("^(.*)/")))
  end
  local file = assert(io.open(path, "wb"))
  assert(file:write(content))
  file:close()
end

function Folder:read(name)
  local file = io.open(self.path .. "/" .. name, "rb")
  local content = file and file:read("a")
  return file and file:close() and content
end

--- The contents of a folder's files, by name.
function Folder:files(name)
  local found = {}
  for entry in lfs.dir(self.path .. "/" .. name) do
    found[entry] = self:read(name .. "/" .. entry) or nil
  end
  return found
end

function Folder:attribute(name, attribute)
  return lfs.attributes(self.path .. "/" .. name, attribute)
end

function Folder:backdate(name)
  assert(lfs.touch(self.path .. "/" .. name, 1000000000))
end

function Folder:is_backdated(name)
  return self:attribute(name, "modification") == 1000000000
end

local PRELUDE = "SOURCE=" .. support.quote(support.SOURCE) .. [[

viewfold() { "${LUA:?}" "$SOURCE/gen/main.lua" "$@"; }
strictly() {
  command "$@" -Wall -Wextra -Werror -I"$SOURCE/src/include" -I"$SOURCE/generated"
}
cc() { strictly ${CC:-cc} -std=c11 "$@"; }
cxx() { strictly ${CXX:-c++} -std=c++17 "$@"; }]]

--- Runs shell commands in the folder, with `viewfold` and a strict `cc` and `cxx` among them.
function Folder:run(commands)
  local script = "%s; cd %s && { (%s\n) 2>../errors; }"
  local pipe = assert(io.popen(script:format(PRELUDE, support.quote(self.path), commands)))
  local output = pipe:read("a")
  local _, _, status = pipe:close()
  local errors = self:read("../errors")
  support.lacks(errors, "traceback")
  support.lacks(errors, "internal error")
  return { status = status, output = output, errors = errors }
end

function Folder:succeeds(commands)
  local result = self:run(commands)
  assert(result.status == 0, commands .. "\n" .. result.output .. result.errors)
  return result.output, result.errors
end

function Folder:fails(status, fragment, commands)
  local result = self:run(commands)
  support.contains(result.errors, fragment)
  assert.equal(status, result.status)
  return result.errors
end

--- The lines that `viewfold check` gives for a source, without the cost of a process.
function Folder:mistakes(source)
  self:write("ops.lua", source)
  assert(lfs.chdir(self.path))
  local ok, problem = pcall(self.check, { "ops.lua" })
  assert(lfs.chdir(support.SOURCE))
  return ok and "" or require("viewfold.support.diagnostics").describe(problem)
end

--- A folder that is empty at the start of each test.
function support.scratch(before_each, after_each)
  local folder, parent = setmetatable({ check = require("viewfold.check").files }, Folder), nil
  before_each(function()
    parent = os.tmpname()
    folder.path = parent .. "/work"
    assert(os.remove(parent) and lfs.mkdir(parent) and lfs.mkdir(folder.path))
  end)
  after_each(function()
    os.execute("rm -rf " .. support.quote(parent))
  end)
  return folder
end

return support
