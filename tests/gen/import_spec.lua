local json = require("dkjson")
local support = require("support")

describe("viewfold import", function()
  local folder = support.scratch(before_each, after_each)
  local SCHEMAS = '"$SOURCE/tests/gen/schemas.yaml"'
  local IMPORT = "viewfold import " .. SCHEMAS

  it("derives signatures that generate and compile", function()
    folder:succeeds(IMPORT .. " -o ops.lua && viewfold generate ops.lua -o . && cc -c ops.c")
    assert.equal(
      [=[
C function         kernel  signature
aten_spread        lane    spread(self, dim=None, bias=None, keepdim=False) -> result
aten_rank_at_dim   lane    rank_at.dim(self, n, dim=-1, keepdim=False) -> values, int64 indices
aten_lowest        lane    lowest(self, dim=None, keepdim=False) -> result
aten_ramp          lane    ramp(self, dim, dtype=None) -> result
aten_private_pick  tensor  _pick(input, dim, index, how="a, \"b\" ]]") -> result1, result2
aten_whirl         tensor  whirl(self, steps=(1, 1), dims=(0, 1)) -> result
aten_planes        lane    planes(self, dim, keepdim=False) -> result
aten_stripes       view    stripes(self, count, dim=0) -> list
aten_mirror        view    mirror(self, dim0, start=None, new=False) -> result
aten_tilt          tensor  tilt(self, other, dim=None) -> result
aten_top_backward  lane    top_backward(grad, dim, sizes, keepdim=False) -> result
]=],
      (folder:succeeds("viewfold describe ops.lua"))
    )
  end)

  it("derives the flags", function()
    local text = folder:succeeds(IMPORT .. " >ops.lua && viewfold describe ops.lua --json")
    local flags = {}
    for _, op in ipairs(json.decode(text).module.ops) do
      flags[op.name] = { op.dim_offset, op.keepdim_offset, op.single_dim, op.reduce, op.inplace }
    end
    assert.same({ 0, 2, false, true, false }, flags.spread)
    assert.same({ 1, 2, true, true, false }, flags["rank_at.dim"])
    assert.same({ 0, false, true, false, true }, flags.ramp)
    assert.same({ false, false, false, false, false }, flags.whirl)
  end)

  it("lists what it skipped and why, and warns about an empty list of axes", function()
    assert.equal(
      [[
skipped blur: it has no dim and is no view
skipped now: it has no dim and is no view
skipped mirror_: it changes a tensor's geometry in place
skipped extent: it returns int, which is not one tensor
skipped spread.out: it writes to an argument; out forms are generated from the plain op
skipped glue: its first argument is not one tensor
skipped like: the parameter "other" is a tensor, which a closure cannot hold
skipped noise: the type Generator is not supported
viewfold: imported 12 of 20 entries (descriptions: 11); each TODO marks a guess
viewfold: warning: an empty list of axes reduces nothing here, where PyTorch reduces everything
]],
      (select(2, folder:succeeds(IMPORT)))
    )
  end)

  it("marks what a schema cannot tell", function()
    local text = folder:succeeds(IMPORT)
    for _, fragment in ipairs({
      '\nop "lowest" {\n',
      '\nview "stripes" {\n',
      '  dtypes = { "float32", "float64" }, -- TODO: Which dtypes have a kernel?',
      "  reduce = false, -- TODO: With no keepdim, ",
      "-- TODO: dim=[] is read as all axes.",
      "-- TODO: It was [-2,-1], ",
      "-- TODO: keepdim defaulted to True",
      "Is index int64?",
      "Has other the dtype of self?",
      "Here dim=None flattens self.",
      "Here dim=None is all axes.",
      "Does the result's shape depend on other?",
      "Does the result's shape depend on sizes?",
      "dim and keepdim may be those of the forward op",
    }) do
      support.contains(text, fragment)
    end
  end)

  it("takes only the ops that are asked for, or says why it cannot", function()
    local text = folder:succeeds(IMPORT .. " --ops ramp,rank_at")
    assert.equal(2, select(2, text:gsub('\nop "', "")))
    support.contains(text, "inplace = true")
    local command = IMPORT .. " --ops sprad,glue,ramp -o ops.lua"
    local errors = folder:fails(1, 'there is no entry "sprad"; did you mean "spread"?', command)
    support.contains(errors, "cannot import glue: its first argument is not one tensor")
    assert.is_nil(folder:read("ops.lua"))
  end)

  it("replaces only its own draft, and only until that is edited", function()
    local REFUSAL = "ops.lua: error: viewfold did not write it, or it was edited since"
    folder:write("ops.lua", support.SMALL)
    folder:fails(1, REFUSAL, IMPORT .. " -o ops.lua")
    assert.equal(support.SMALL, folder:read("ops.lua"))

    folder:succeeds("rm ops.lua && " .. IMPORT .. " --ops ramp -o ops.lua")
    folder:succeeds(IMPORT .. " -o ops.lua")
    assert.equal(folder:succeeds(IMPORT), (folder:read("ops.lua")))

    local edited = folder:read("ops.lua"):gsub("TODO", "Done", 1)
    folder:write("ops.lua", edited)
    folder:fails(1, REFUSAL, IMPORT .. " -o ops.lua")
    assert.equal(edited, folder:read("ops.lua"))
  end)

  it("never replaces its input, under any name", function()
    folder:succeeds("cp " .. SCHEMAS .. " a.yaml && ln a.yaml hard && ln -s a.yaml soft")
    local before = folder:files(".")
    for _, name in ipairs({ "a.yaml", "./a.yaml", "hard", "soft" }) do
      folder:fails(1, name .. ": error: it is also an input", "viewfold import a.yaml -o " .. name)
    end
    assert.same(before, folder:files("."))
  end)

  it("reads a file from Windows as a clean one", function()
    folder:succeeds("cp " .. SCHEMAS .. " a.yaml")
    folder:write("b.yaml", "\239\187\191" .. folder:read("a.yaml"):gsub("\n", "\r\n"))
    assert.same(folder:run("viewfold import a.yaml"), folder:run("viewfold import b.yaml"))
  end)

  it("refuses a file that is something else", function()
    for content, message in pairs({
      [""] = "a.yaml: error: expected a list of entries",
      ["func: f() -> ()"] = "a.yaml: error: expected a list of entries",
      [("["):rep(10000)] = "a.yaml: error: ",
      ["- func: f() -> ()\n- a: b: c"] = "a.yaml:2: error: it is not YAML: mapping values",
      ["- func: \255"] = "error: it is not YAML: invalid leading UTF-8",
      ["- name: f\n- func: f(Tensor"] = "a.yaml:1: error: this entry has no func\n"
        .. 'a.yaml:2: error: "f(Tensor" is not "name(arguments) -> results"',
    }) do
      folder:write("a.yaml", content)
      folder:fails(1, message, "viewfold import a.yaml")
    end
    folder:fails(1, "b.yaml: error: cannot read it", "viewfold import b.yaml")
  end)
end)
