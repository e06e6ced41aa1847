local support = require("support")

describe("the sandbox", function()
  local folder = support.scratch(before_each, after_each)

  local function run(code)
    return folder:mistakes(support.MODULE .. ";" .. code)
  end

  it("withholds whatever could differ between two runs", function()
    for _, code in ipairs({
      "io.read()",
      "os.time()",
      'require "x"',
      'load ""',
      'dofile "x"',
      "math.random()",
      "next({})",
      "debug.sethook()",
      "pcall(type)",
      '("%p"):format("")',
    }) do
      assert.matches("^ops%.lua:2: error: .* is not available in a description", run(code))
    end
  end)

  it("shows no address", function()
    local code = 'error(tostring({}) .. ("%s"):format(type) .. string.format("%5s", {}))'
    assert.equal("ops.lua:2: error: tablefunctiontable", run(code))
  end)

  it("blames the description for a bad call of the library", function()
    assert.matches("^ops%.lua:2: error: bad argument #2", run('local s = ("%d"):format("x")'))
  end)

  it("sorts pairs, and refuses keys that have no order", function()
    assert.equal(
      "ops.lua:2: error: false 2 10 a b",
      run(
        [[ local keys = {} ]]
          .. [[local t = { b = 1, c = 1, a = 1, [10] = 1, [2] = 1, [false] = 1 } ]]
          .. [[for k in pairs(t) do keys[#keys + 1], t.c = tostring(k), nil end ]]
          .. [[error(table.concat(keys, " "))]]
      )
    )
    support.contains(run("pairs { [{}] = 1 }"), "pairs cannot sort a key that is a table")
  end)

  it("keeps a description's changes from the generator and from other files", function()
    folder:write("a.lua", support.SMALL .. "string.format, table.concat, shared = nil, nil, 1")
    folder:write("b.lua", 'table.concat { string.format("") }\nlocal x = shared')
    folder:succeeds("viewfold generate a.lua -o out")
    folder:fails(1, 'b.lua:2: error: unknown name "shared"', "viewfold check a.lua b.lua")
  end)

  it("takes a table as it is when it is declared", function()
    folder:write("a.lua", support.MODULE .. [[
      local shared = { doc = "d", params = { "int a" } }
      view "one" (shared)
      shared.params[1] = "int b"
      view "two" (shared)]])
    assert.matches("one%(self, a%).*two%(self, b%)", (folder:succeeds("viewfold describe a.lua")))
  end)

  it("refuses compiled code", function()
    support.contains(folder:mistakes("\27Lua"), "attempt to load a binary chunk")
  end)
end)
