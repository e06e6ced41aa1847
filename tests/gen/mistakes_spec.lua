local support = require("support")

describe("a mistake in a description", function()
  local folder = support.scratch(before_each, after_each)

  --- Each case is a declaration on line 2, and a part of the only message that it must give.
  local function refuses(template, cases)
    for _, case in ipairs(cases) do
      local text = folder:mistakes(support.MODULE .. template:format(case[1]))
      assert.matches("^ops%.lua:2: error: [^\n]*$", text, nil, nil, case[1])
      support.contains(text, case[2])
    end
  end

  local OP = 'op "f" { doc = "d", dtypes = { "float32" }, %s }'
  local PARAM = OP:format("params = { %s }")

  it("is reported with all the others, by file and line, and nothing is written", function()
    folder:write("a.lua", support.MODULE .. [[
op "first" {
  doc = "One.",
  single_dmi = true,
  dtypes = {
    "flaot32",
  },
  params = {
    "int good",
    "integer bad",
  },
}
view "second" {}
]])
    folder:write("b.lua", 'view "first" { doc = "Again." }\nview "x" {')
    local result = folder:run("viewfold generate a.lua b.lua none.lua -o out --stamp stamp")
    assert.same(
      {
        status = 1,
        output = "",
        errors = [[
a.lua:4: error: op "first": unknown field "single_dmi"; did you mean "single_dim"?
a.lua:6: error: op "first": unknown dtype "flaot32"; did you mean "float32"?
a.lua:10: error: op "first": the parameter "bad" has the unknown type "integer"; ]] .. [[
expected one of int, float, bool, str, scalar, dtype, tensor, dim, int[], float[], dim[]
a.lua:13: error: view "second": the field doc is required
b.lua:2: error: unexpected symbol near <eof>
none.lua: error: cannot read it: No such file or directory
]],
      },
      result
    )
    assert.equal("a.lua\nb.lua\n", (folder:succeeds("ls")))
  end)

  it("is shown once if a loop repeats it", function()
    refuses("%s", { { "for _ = 1, 9 do local x = flase end", 'did you mean "false"?' } })
  end)

  it("names the nearest field, word or value", function()
    refuses(OP, {
      { "keepdim = 1", 'did you mean "keepdim_offset"?' },
      { "Reduce = false", 'did you mean "reduce"?' },
      { "param = {}", 'did you mean "params"?' },
      { "colour_scheme = 1", "expected one of allow_empty, " },
      { 'kernel = "flod"', 'did you mean "fold"?' },
      { "reduce = flase", 'unknown name "flase"; did you mean "false"?' },
      { '"int n"', '"int n" has no field name' },
    })
    refuses("%s", { { 'veiw "v" { doc = "d" }', 'did you mean "view"?' } })
  end)

  it("covers the type of a field", function()
    refuses(OP, {
      { "single_dim = 1", "single_dim must be true or false, but is 1" },
      { "dim_offset = -1", "dim_offset must be an integer from 0, or false, but is -1" },
      { "keepdim_offset = 1.5", "but is 1.5" },
      { 'params = "int k"', 'params must be a list in braces, but is "int k"' },
      { 'params = { "int a", nil, "int b" }', "params must be a list" },
      { "returns = {}", "one or more strings" },
      { 'dim_default = "all"', 'an integer or "required"' },
      { 'doc = " "', "doc must be some UTF-8 text" },
      { 'doc = "a\\0b"', 'but is "a\\0b"' },
      { 'dtypes = { "int8", "int8" }', "lists int8 twice" },
    })
  end)

  it("covers offsets that collide or leave a gap", function()
    refuses(OP, {
      { "keepdim_offset = 0", "dim_offset and keepdim_offset collide: both are 0" },
      { "keepdim_offset = 2", "keepdim_offset is 2, which leaves a gap" },
      { "dim_offset = 1", "keepdim_offset is 2 (dim_offset + 1, unless it is set)" },
      { "dim_offset = math.maxinteger", "dim_offset is 9223372036854775807, which leaves a gap" },
    })
  end)

  it("covers fields that do not go together", function()
    refuses(OP, {
      { "reduce = false, keepdim_offset = 1", "keepdim_offset needs reduce = true" },
      { "inplace = true", "inplace needs reduce = false" },
      { 'inplace = true, reduce = false, returns = { "a", "b" }', "needs a single result" },
      { 'kernel = "fold"', "a fold needs the field header" },
      { 'kernel = "tensor", header = "f.h"', 'header needs kernel = "fold" or a lane kernel' },
      { 'header = "f.h", dtypes = { "int8" }', "cannot be of int8" },
      { "defines = { A = 1 }", "defines needs a header" },
      { 'header = "f.h", params = { "int K" }, defines = { K = 1 }', "would hide the parameter" },
      { 'kernel = "fold", header = "a>b"', "header must be a file name" },
      { 'kernel = "fold", header = "f.h", dtypes = { "int8" }', "cannot be of int8" },
      { 'reduce = false, shape_like = { "self" }', "shape_like needs shape = true" },
      {
        'kernel = "tensor", reduce = false, shape = true, shape_like = { "slef" }',
        'shape_like names "slef", but must name a tensor that is always given',
      },
      { "dim_offset = false", 'needs kernel = "tensor"' },
      {
        'single_dim = true, reduce = false, length = "k"',
        'length cannot use "k": it takes integers, size, ',
      },
      {
        'single_dim = true, reduce = false, length = "size -"',
        "length has a mistake: expected a value",
      },
      { 'single_dim = true, reduce = false, length = "size / 1.5"', 'length cannot use "1.5"' },
    })
  end)

  it("covers parameters", function()
    refuses(PARAM, {
      { '"k"', 'a parameter is "type name" or "type name = default", but this is "k"' },
      { "3", "but this is 3" },
      { '"int k = 1.5"', 'the default "1.5", which is not a valid int' },
      { '"int k = 9223372036854775808"', "not a valid int" },
      { '"int k ="', "not a valid int" },
      { '"int k = None"', "its type must be int?" },
      { '"dtype d = half"', "not a valid dtype" },
      { '{ "int k = 0", min = 1 }', "a default outside its range" },
      { '{ "int k", min = 2, max = 1 }', "a min above its max" },
      { '{ "int k", mni = 2 }', 'did you mean "min"?' },
      { '{ "bool b", min = 0 }', "does not apply to the type bool" },
      { '{ "str s = c", choices = { "a", "b" } }', "not among its choices" },
      { '{ "str s", choices = { "a-b", "a b" } }', "AU_F_S_A_B stands for two of its choices" },
      { '{ "int k", max = "#q" }', 'the max of "k" cannot use "#q"' },
      { '{ "float k", max = "size" }', "which needs the type int" },
      { '{ "tensor w", absent = 1 }', "has absent, so its type must be tensor?" },
      { '{ "tensor? w", per_lane = true }', "so it needs absent" },
      { '{ "tensor? w", dtype = "uint8", absent = -1 }', "which does not fit uint8" },
      { '{ "tensor w", own_length = true }', "needs a lane kernel with single_dim = true" },
      { ('"tensor @", '):rep(8):gsub("()@", "t%1"), "9 tensors, but the limit is 8" },
      { ('"int @", '):rep(15):gsub("()@", "k%1"), "17 arguments after self, but the limit is 16" },
    })
  end)

  it("covers names that generated code, C or C++ has taken", function()
    refuses(PARAM, {
      { '"int n"', "collides with the generated code's own n: rename it, or give it a c_name" },
      { '"int out"', "collides with the generated code's own out" },
      { '"int f_op"', "f_op collides with the generated code's own" },
      { '"int dim"', "collides with another argument" },
      { '"int result"', "collides with another argument or result" },
      { '"int k", "float k"', "collides with another argument" },
      { '"int register"', "is reserved in C or C++" },
      { '"int class"', "is reserved in C or C++" },
      { '"int a__b"', "is reserved in C or C++" },
      { '"int int64_t"', "is reserved in C or C++" },
      { '"int vf_k"', "starts with vf_" },
      { '"int größe"', "must be made of ASCII letters" },
    })
  end)

  it("covers names that collide once they are derived", function()
    refuses(OP:format("inplace = true, reduce = false") .. ' view %s { doc = "d" }', {
      { '"f"', 'the name f collides with op "f" at ops.lua:2' },
      { '"f_out"', 'the C name au_f_out collides with op "f"' },
      { '"f.float32"', "the C name au_f_float32 collides" },
      { '"backend_set_f"', "the C name au_backend_set_f collides" },
      { '"ops_module"', "collides with the module's table" },
      { '"_g"', "its C name au__g is reserved" },
      { '"vf"', "starts with vf_" },
      { '"2d"', "with no digit first" },
      { ('"%s"'):format(("g"):rep(64)), "at most 63 characters" },
    })
  end)

  it("covers the module and the form of a declaration", function()
    assert.matches("^ops.lua:1: error: there is no module", folder:mistakes(""))
    assert.matches("would make names that C", folder:mistakes('module { prefix = "au_" }'))
    refuses("%s", {
      { 'module { prefix = "other" }', 'prefix is "other", but is "au" at ops.lua:1' },
      { 'module "au"', "module needs a table of fields" },
      { 'op "f"', 'write this as op "f" { ... }' },
      { 'op { doc = "d" }', 'write this as op "name" { ... }' },
      { 'error("no")', "error: no" },
      { "error({})", "the description raised a table" },
    })
  end)

  it("never ends in an internal error, whatever a field holds", function()
    local values = {
      "0",
      "-1",
      "2^70",
      "0/0",
      "true",
      "false",
      '""',
      '"\\255"',
      "{}",
      "{ {} }",
      "{ 1 }",
      "{ x = 1 }",
      "{ [{}] = 1 }",
      "type",
      '"size"',
      '{ "int k" }',
      '{ "dim[]? k" }',
      '"fold"',
      '"tensor"',
      '"int k"',
      '{ "float32" }',
      '("\\128"):rep(99)',
    }
    local fields = {
      "doc",
      "dtypes",
      "params",
      "returns",
      "self",
      "kernel",
      "dim_offset",
      "reduce",
      "keepdim_offset",
      "single_dim",
      "dim_default",
      "length",
      "header",
      "defines",
      "c_name",
      "inplace",
      "list",
      "geometry",
      "shape",
      "scan",
      "extended_range",
    }
    local options = { "min", "max", "choices", "dtype", "c_name", "added_axes", "[1]", "[2]" }
    local random, lines = support.random(1), { support.MODULE }
    local function pick(list)
      return list[random(#list)]
    end
    for index = 1, 800 do
      lines[#lines + 1] = ("%s(%s) { params = { { 'int k', %s = %s } }, %s = %s, %s = %s }"):format(
        pick({ "op", "view", "pointwise" }),
        index % 9 == 0 and pick(values) or "'f" .. index .. "'",
        pick(options),
        pick(values),
        pick(fields),
        pick(values),
        pick(fields),
        pick(values)
      )
    end
    for line in folder:mistakes(table.concat(lines, "\n")):gmatch("[^\n]*") do
      assert(line:find("^ops%.lua:%d+: error: "), line)
    end
  end)
end)
