local limits = require("viewfold.load.limits")
local support = require("support")

describe("the limits of a description", function()
  local folder = support.scratch(before_each, after_each)
  local SECONDS = limits.SECONDS
  after_each(function()
    limits.SECONDS = SECONDS
  end)

  -- The code is on line 3, with other work before and after it.
  local function run(code)
    local before = 'local big = ("x"):rep(1 << 20)\n'
    return folder:mistakes(support.MODULE .. before .. code .. "\nlocal after = #big + 1\n")
  end

  local LIST = "local t = {} for i = 1, 2000 do t[i] = big end "
  for name, code in pairs({
    ["a growing string"] = 'local s = "x" while true do s = s .. s end',
    ["a growing table"] = "local t = {} for i = 1, 1e9 do t[i] = big .. i end",
    ["one long concatenation"] = "local s = big:rep(20) s = s" .. (" .. s"):rep(100),
    ["rep, far past them"] = "local s = big:rep(2000)",
    ["rep, just past them"] = "local s = big:rep(65)",
    ["rep, late in a long run"] = "for _ = 1, 1200000 do end local s = big:rep(2000)",
    ["gsub"] = 'local s = ("x"):rep(2000):gsub(".", big)',
    ["gsub with a table"] = 'local s = string.gsub(("x"):rep(2000), ".", { x = big })',
    ["table.concat"] = LIST .. "local s = table.concat(t)",
    ["string.format"] = LIST .. 'local s = ("%s"):rep(#t):format(table.unpack(t))',
    ["string.pack"] = LIST .. 'local s = string.pack(("s"):rep(#t), table.unpack(t))',
    ["captures"] = 'local t = { big:rep(20):match(("("):rep(30) .. ".*" .. (")"):rep(30)) }',
    ["table.move"] = "local t = { 1 } while true do table.move(t, 1, #t, #t + 1) end",
    ["many results"] = "local t = {} for i = 1, 99 do t[i] = { big:byte(1, 500000) } end",
  }) do
    it("stop the memory of " .. name, function()
      assert.equal("ops.lua:3: error: stopped for using more than 64 MiB of memory", run(code))
    end)
  end

  for name, code in pairs({
    ["a pattern that backtracks"] = 'big:find((".-"):rep(20) .. "y")',
    ["a library's own loop"] = "table.move({}, 1, 1 << 60, 2)",
  }) do
    it("stop the time of " .. name, function()
      limits.SECONDS = 1
      assert.equal("ops.lua:3: error: stopped after 1 s of processor time", run(code))
    end)
  end

  it("count steps", function()
    assert.equal("", run('for _ = 1, 9000000 do end view "v" { doc = "d" }'))
    assert.equal(
      "ops.lua:3: error: stopped after 10000000 steps: is this an endless loop?",
      run("for _ = 1, 10200000 do end")
    )
  end)

  it("do not count garbage", function()
    assert.equal("", run('for i = 1, 300 do local s = big .. i end view "v" { doc = "d" }'))
  end)

  it("count a text once for each declaration that has it", function()
    assert.equal(
      "ops.lua:3: error: stopped for declaring more than 8 MiB of text",
      run('for i = 1, 2000 do view("v" .. i) { doc = big } end')
    )
  end)

  it("show the mistake that led past one", function()
    assert.matches(
      '^ops.lua:3: error: unknown name "unknown"\nops.lua:3: error: stopped for using',
      run("local go = unknown while go do big = big .. big end")
    )
  end)

  for name, case in pairs({
    ["endless declarations"] = { 'while true do view "v" {} end', "stopped " },
    ["endless recursion"] = { "local function f() return 1 + f() end f()", "" },
    ["one huge string"] = { 'local s = ("x"):rep(1 << 30)', "more than 64 MiB of memory" },
  }) do
    it("stop " .. name .. ", also with little memory", function()
      folder:write("ops.lua", support.MODULE .. case[1])
      local errors = folder:fails(1, case[2], "ulimit -v 300000; viewfold check ops.lua")
      assert.matches("^ops%.lua:2: error: [^\n]*\n$", errors)
    end)
  end

  it("are not blamed when the system has less memory", function()
    folder:write("ops.lua", 'local s = ("x"):rep(60 << 20)')
    folder:fails(1, "error: not enough memory", "ulimit -v 40000; viewfold check ops.lua")
  end)

  it("refuse a large file without reading it all", function()
    local message = "/dev/zero: error: it is larger than the limit of 8 MiB"
    folder:fails(1, message, "ulimit -v 100000; viewfold check /dev/zero")
  end)
end)
