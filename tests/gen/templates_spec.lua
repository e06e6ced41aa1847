local support = require("support")

describe("templates", function()
  local folder = support.scratch(before_each, after_each)
  local GENERATE = "viewfold generate ops.lua -o out -T 'my own' "

  before_each(function()
    folder:write(
      "ops.lua",
      support.SMALL .. 'view "head" { doc = "<|a|> $1", params = { "int k" } }'
    )
  end)

  it("add a target, with macros of its own", function()
    folder:write("my own/list/macros.m4", "m4_define(<|my_line|>, <|vfm_op(name): $1|>)")
    folder:write("my own/list/NAME.txt.m4", "\239\187\191" .. [[
vfm_module(name) has vfm_module(ops, count), # "$1" [0] ]] .. "\r\n" .. [[
vfm_each(op, vfm_module(ops), <|my_line(vfm_op(doc)) vfm_if(vfm_op(is_view), view, op)
vfm_each(param, vfm_op(params), <|vfm_case(vfm_param(type), int, I, bool, B, other)|>, +)
|>)vfm_with(first, vfm_get(vfm_module(ops), 1), <|vfm_c_string(vfm_first(symbols, out))|>)
]])
    folder:succeeds(GENERATE .. "--target list --depfile deps")
    assert.same({
      ["ops.txt"] = [[
ops has 2, # "$1" [0]
peak: The peak. op
other+B
head: <|a|> $1 view
I
"au_peak_out"
]],
    }, folder:files("out"))
    support.contains(folder:read("deps"), "my\\ own/list/macros.m4")
  end)

  it("replace one file of a stock target, and the first folder wins", function()
    folder:write("my own/c/NAME_kernels.h.m4", "first")
    folder:write("later/c/NAME_kernels.h.m4", "second")
    folder:succeeds(GENERATE .. "-T later && viewfold generate ops.lua -o stock")
    local expected = folder:files("stock")
    expected["ops_kernels.h"] = "first\n"
    assert.same(expected, folder:files("out"))
  end)

  it("are not shadowed by files in the working folder", function()
    folder:write("library.m4", "m4_m4exit(1)")
    folder:write("c/table.m4", "m4_m4exit(1)")
    folder:succeeds("viewfold generate ops.lua -o out")
  end)

  it("have their mistakes named, and then nothing is written", function()
    for template, fragment in pairs({
      ["\nvfm_module(nmae)"] = "NAME.txt.m4:2: there is no field nmae here",
      ["vfm_modul(name)"] = "NAME.txt.m4: the macro vfm_modul is not defined",
      ["m4_divert(-1)"] = "the output stops early",
      ["<|open"] = "end of file in string",
      ["vfm_fail(<|no, never|>)"] = "NAME.txt.m4:1: no, never",
      ["vfm_c_string(vfm_markdown(x))"] = "a template nests its escapes",
      ["m4_define(<|deep|>, <|m4_len(deep)|>)deep"] = "recursion limit",
    }) do
      folder:write("my own/list/NAME.txt.m4", template)
      folder:fails(1, fragment, GENERATE .. "--target c,list")
      assert.is_nil(folder:attribute("out", "mode"))
    end
  end)

  it("blame the one that leaves a diversion open, and keep one that was closed", function()
    folder:write("my own/list/NAME.a.m4", "m4_divert(1)late m4_divert(0)early")
    folder:write("my own/list/NAME.b.m4", "plain")
    folder:succeeds(GENERATE .. "--target list")
    assert.same({ ["ops.a"] = "earlylate\n", ["ops.b"] = "plain\n" }, folder:files("out"))
    folder:write("my own/list/NAME.a.m4", "m4_divert(1)")
    folder:fails(1, "NAME.a.m4: the output stops early", GENERATE .. "--target list")
  end)

  it("must exist, and not write one file twice", function()
    folder:fails(1, "the template folder my own does not exist", GENERATE)
    folder:write("my own/twin/NAME.h.m4", "")
    folder:fails(1, 'there is no target "doc"; did you mean "docs"?', GENERATE .. "--target doc")
    folder:fails(1, "the targets c and twin both write ops.h", GENERATE .. "--target c,twin")
  end)

  it("are all in the manual, as far as the model's fields go", function()
    folder:succeeds('cp "$SOURCE/docs/building.md" .')
    local page = folder:read("building.md")
    local model = folder:succeeds('viewfold describe --json "$SOURCE"/gen/ops/*.lua')
    for field in model:gmatch('\n *"([%w_]+)":') do
      assert(page:find("`" .. field .. "`", 1, true), field .. " is not in docs/building.md")
    end
  end)
end)

describe("the stock targets", function()
  local folder = support.scratch(before_each, after_each)

  it("write stubs that are Python, whatever the ops and their parameters are called", function()
    folder:write(
      "ops.lua",
      [[
      module { prefix = "au" }
      op "str" {
        doc = 'Ends in \\ and """',
        params = { "float lambda = inf", 'str axis = "inf"', "tensor other" },
        returns = { "from", "to" },
        dim_offset = 2, dtypes = { "float32" }, kernel = "tensor",
      }
      op "pass" { doc = "Has no stub.", dtypes = { "float32" } }
    ]]
    )
    folder:succeeds("viewfold generate ops.lua -o . --target pyi")
    local stub = folder:read("ops_numpy.pyi")
    support.contains(stub, 'lambda_: float = ..., /, axis: _builtins.str = "inf", dim: ')
    support.contains(stub, "keepdims: bool = False, *, other: _npt.ArrayLike, out: ")
    support.contains(stub, "-> _builtins.tuple[_t.Any, _t.Any]:")
    support.contains(stub, '"""Ends in \\\\ and \\"\\"\\""""')
    assert.is_nil(stub:find("def pass"))
  end)

  it("compile for every type of parameter, optional or not, and for no op at all", function()
    folder:write("none.lua", support.MODULE)
    folder:write("ops.lua", support.MODULE .. [[
      local defaults = { int = "-9223372036854775808", float = "-inf", bool = "true", str = "''",
        scalar = "nan", dtype = "int8", dim = "-1", ["int[]"] = "{}", ["dim[]"] = "(0, -1)" }
      for kind, default in pairs(defaults) do
        local params = { kind .. " a", kind .. "? b", kind .. " c = " .. default }
        local name = kind:gsub("%[%]", "s")
        view("v_" .. name) { doc = "d", params = params, list = #name == 3 }
        params[3] = kind .. "? c = " .. default
        for _, kernel in ipairs { "lane", "tensor" } do
          op(kernel .. "." .. name) { doc = "d", params = params, kernel = kernel,
            dtypes = { "bool", "float16" }, returns = { "one", "uint8 two" } }
        end
      end]])
    for _, name in ipairs({ "ops", "none" }) do
      folder:succeeds((([[
        viewfold generate @.lua -o . --target c,tests,docs &&
        cc -pedantic $CMOCKA_CFLAGS -fsyntax-only @.c @_test.c &&
        cxx -fsyntax-only -x c++ @_kernels.h
      ]]):gsub("@", name)))
    end
  end)

  it("show brackets and the field axes", function()
    local files = '"$SOURCE"/tests/axes/shaped.lua "$SOURCE"/tests/axes/ops.lua'
    folder:succeeds("viewfold generate " .. files .. " -o . --target docs,pyi")
    local page = folder:read("shaped.md")
    support.contains(page, "product(self[m, k], other[k, c]) -> result[m, c]")
    support.contains(page, "| `other` | `tensor` | required | Has the axes `[k, c]`. |")
    support.contains(page, "One axis, where each tensor has the entry in its brackets.")
    support.contains(page, "- The axis `o` has the length \\#t - width + 1.")
    support.contains(folder:read("shaped.pyi"), "offset: _t.TensorLike, dim: _t.Axis = -1,")
    local model = folder:succeeds("viewfold describe --json " .. files)
    support.contains(model, '"brackets":"[(g, c)]"')
    support.contains(model, '"length":"#i - 1"')
    local skeletons = folder:succeeds("viewfold scaffold " .. files .. " 2>&1")
    assert.equal("There is no kernel to write: a formula needs none.\n", skeletons)
  end)

  it("document an op's parameters and rules", function()
    folder:write("ops.lua", support.MODULE .. [[
      op "top" { doc = "The *top*.", params = { { "int k = 1", min = 1, max = "size" } },
        single_dim = true, reduce = false, length = "k", dtypes = { "int8", "float32" } }]])
    folder:succeeds("viewfold generate ops.lua -o . --target docs")
    assert.equal(
      [[
## `top`

The \*top\*.

```text
top(self, dim=None, k=1) -> result
```

```c
vf_status au_top(vf_tensor **result, const vf_tensor *self, vf_axis dim, int64_t k);
vf_status au_top_out(vf_tensor *result, const vf_tensor *self, vf_axis dim, int64_t k);
```

| parameter | type | default | notes |
|---|---|---|---|
| `dim` | `dim?` | None | One axis. None flattens the tensor. |
| `k` | `int` | 1 | At least 1. At most the size of the axis. |

- Kernels: int8, float32.
- The result's length along the axis is k.
]],
      folder:read("ops.md"):match("## .*")
    )
  end)
end)
