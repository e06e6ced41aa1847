local json = require("dkjson")
local support = require("support")

describe("the command", function()
  local folder = support.scratch(before_each, after_each)
  local GENERATE = "viewfold generate ops.lua -o out"
  local EDITED = support.SMALL:gsub("float32", "float64")

  before_each(function()
    folder:write("ops.lua", support.SMALL)
  end)

  it("ends with 2 for bad usage", function()
    for arguments, fragment in pairs({
      [""] = "a command is required",
      ["genrate"] = "Did you mean 'generate'?",
      ["generate ops.lua"] = "missing option '-o'",
      ["check"] = "missing argument",
      ["check ops.lua --fast"] = "unknown option '--fast'",
    }) do
      support.contains(folder:fails(2, fragment, "viewfold " .. arguments), "Usage: viewfold")
    end
  end)

  it("has help and a version", function()
    support.contains(folder:succeeds("viewfold generate --help"), "--depfile")
    assert.matches("^viewfold %d+%.%d+%.%d+\n$", (folder:succeeds("viewfold --version")))
  end)

  it("explains an op's axes, kept values, scratch and loops", function()
    folder:write("more.lua", [==[op "share" { doc = ".", dtypes = { "float32" }, reduce = false,
      formula = "odds = exp(self)  total = sum(odds)  result = odds / total" }]==])
    local text = folder:succeeds("viewfold explain ops.lua more.lua share"):gsub(" +", " ")
    for _, line in ipairs({
      " odds lane, index\n total lane\n",
      " odds from pass 1 to the last loop in buffer 1\n",
      " 1 buffer of n numbers for each lane",
      " reads self\n keeps odds\n folds total\n once for each lane\n carries total\n",
    }) do
      support.contains(text, line)
    end
    folder:fails(1, 'no op "shar"; did you mean "share"?', "viewfold explain ops.lua more.lua shar")
    folder:fails(1, "has no generated loops", "viewfold explain ops.lua peak")
    folder:fails(2, "Usage: viewfold explain", "viewfold explain ops.lua")
  end)

  it("checks in silence, and writes nothing", function()
    assert.same({ "ops.lua\n", "" }, { folder:succeeds("viewfold check ops.lua && ls") })
    folder:fails(1, ".: error: cannot read it: Is a directory", "viewfold check .")
  end)

  it("makes one module of several files, named by the first or by --name", function()
    folder:write("more.lua", 'view "head" { doc = "The head." }')
    local listed = folder:succeeds("viewfold generate ops.lua more.lua -o a/b/ && LC_ALL=C ls a/b")
    assert.equal("ops.c\nops.h\nops_kernels.h\n", listed)
    assert.matches("au_peak%(.*au_head%(", folder:read("a/b/ops.h"))
    folder:succeeds(GENERATE .. " --name 'my é-ops' && cc -fsyntax-only 'out/my é-ops.c'")
    folder:fails(1, '"a/b" cannot name a header', GENERATE .. " --name a/b")
    folder:fails(1, "would hide <math.h>", GENERATE .. " --name math")
  end)

  it("writes C that refuses another engine", function()
    folder:write(
      "other.c",
      "#include <viewfold/engine.h>\n#undef VF_ENGINE_VERSION\n"
        .. '#define VF_ENGINE_VERSION 0\n#include "out/ops.c"'
    )
    folder:fails(1, "generated for another release", GENERATE .. " && cc -fsyntax-only other.c")
  end)

  it("replaces only the files that change, and always touches the stamp", function()
    folder:succeeds(GENERATE .. " --stamp stamp && ln out/ops.c reader")
    local before = folder:read("reader")
    for _, name in ipairs({ "out/ops.c", "out/ops.h", "stamp" }) do
      folder:backdate(name)
    end
    folder:write("ops.lua", EDITED)
    folder:succeeds(GENERATE .. " --stamp stamp")
    assert.is_true(folder:is_backdated("out/ops.h"))
    assert.is_false(folder:is_backdated("out/ops.c"))
    assert.is_false(folder:is_backdated("stamp"))
    assert.equal(before, folder:read("reader"))
  end)

  it("finds stale and missing output with --check, and leaves it so", function()
    folder:succeeds(GENERATE .. " && " .. GENERATE .. " --check && rm out/ops.h")
    folder:write("ops.lua", EDITED)
    local before = folder:files("out")
    local errors = folder:fails(1, "out/ops.c: error: it is out of date", GENERATE .. " --check")
    support.contains(errors, "out/ops.h: error: it is missing")
    assert.same(before, folder:files("out"))
  end)

  it("writes a depfile that make reads, whatever the paths hold", function()
    local name = "my $ops #1.lua"
    folder:write(name, "")
    folder:write("Makefile", "stamp:\n\t@echo stale\ninclude deps\n")
    folder:succeeds(GENERATE .. " --stamp stamp --depfile deps " .. support.quote(name))
    support.contains(folder:read("deps"), "templates/c/NAME.c.m4")
    support.contains(folder:read("deps"), "templates/library.m4")
    local make = "MAKEFLAGS= ${MAKE:-make} -s --no-print-directory"
    assert.equal("", (folder:succeeds(make)))
    assert.equal("stale\n", (folder:succeeds("rm " .. support.quote(name) .. " && " .. make)))
  end)

  it("writes a depfile for make alone, where a path may hold an equals sign", function()
    folder:write("a=b/more.lua", "")
    folder:write("Makefile", "c$(strip =)d:\n\t@echo stale\ninclude deps\n")
    folder:succeeds(GENERATE .. " a=b/more.lua --stamp c=d --make-depfile deps")
    local make = "MAKEFLAGS= ${MAKE:-make} -s --no-print-directory"
    assert.equal("", (folder:succeeds(make)))
    assert.equal("stale\n", (folder:succeeds("rm a=b/more.lua && " .. make)))
  end)

  it("does not watch a template folder that it writes to", function()
    folder:succeeds("mkdir own && viewfold generate ops.lua -o . -T . -T own --depfile deps")
    support.contains(folder:read("deps"), "\nown/.:\n")
    support.lacks(folder:read("deps"), "\n./.:\n")
  end)

  it("hides no header of the system with a module of its name", function()
    for name, use in pairs({ time = "time(0)", signal = "SIGINT", errno = "errno" }) do
      local source = "#include <%s.h>\nlong f(void) { return (long)%s + au_%s_module.op_count; }\n"
      folder:write("use.c", source:format(name, use, name))
      folder:succeeds(GENERATE .. " --name " .. name)
      folder:succeeds(("cc -pedantic -Iout -fsyntax-only use.c out/%s.c"):format(name))
      folder:succeeds("cxx -Iout -fsyntax-only -include thread -x c++ use.c && rm -r out")
    end
  end)

  it("includes a header whose path has the name of a macro", function()
    local op = 'pointwise "same" { doc = "d", dtypes = { "int32" }, header = "linux/NULL.h" }'
    folder:write("ops.lua", support.MODULE .. op)
    folder:write(
      "linux/NULL.h",
      "VF_INLINE vf_vec VF_FN(same)(vf_vec x, vf_context c) { return x; }"
    )
    folder:succeeds(GENERATE .. " && cc -std=gnu11 -DVF_BASELINE_ONLY -I. -fsyntax-only out/ops.c")
  end)

  it("refuses a Lua that it was not written for", function()
    local command = [["$LUA" -e '_VERSION = "Lua 5.5"' "$SOURCE/gen/main.lua" --version]]
    folder:fails(1, "needs Lua 5.3 or 5.4, but this is Lua 5.5", command)
  end)

  describe("when it cannot finish", function()
    local before

    before_each(function()
      folder:succeeds(GENERATE)
      before = folder:files("out")
      folder:write("ops.lua", EDITED)
      -- With the stock templates, the model's temporary file would pass a size limit first.
      folder:write("own/c/NAME_kernels.h.m4", ("x\n"):rep(100000))
    end)

    it("leaves every old file, and no new one, on a full disk", function()
      local limited = "trap '' XFSZ; ulimit -f 100; " .. GENERATE .. " -T own --stamp out/stamp"
      folder:fails(1, "cannot write out/ops_kernels.h: File too large", limited)
      assert.same(before, folder:files("out"))
    end)

    it("leaves every old file if it is killed while it writes", function()
      assert.is_true(
        folder:run("ulimit -c 0; ulimit -f 100; " .. GENERATE .. " -T own").status > 128
      )
      for name, content in pairs(before) do
        assert.equal(content, folder:read("out/" .. name))
      end
    end)

    it("replaces nothing but files", function()
      folder:fails(
        1,
        "cannot write pipe: it is a named pipe",
        "mkfifo pipe && " .. GENERATE .. " --stamp pipe"
      )
      folder:fails(1, "cannot make the folder ops.lua: ", "viewfold generate ops.lua -o ops.lua/x")
      assert.same(before, folder:files("out"))
    end)

    it("names a missing m4", function()
      folder:fails(1, "cannot find ./no-m4", "export VIEWFOLD_M4=./no-m4; " .. GENERATE)
    end)
  end)

  describe("describe", function()
    before_each(function()
      folder:write("ops.lua", support.MODULE .. [[
        op "trim" { doc = "d", params = { "float cut = 0.1" }, single_dim = true,
          keepdim_offset = 2, dtypes = { "float32" }, returns = { "low", "int64 at" } }
        view "nth" { doc = "d", params = { "dim dim", "int n = 2" } }]])
    end)

    it("shows the signatures", function()
      assert.equal(
        [[
C function  kernel  signature
au_trim     lane    trim(self, dim=None, cut=0.1, keepdim=False) -> low, int64 at
au_nth      view    nth(self, dim, n=2) -> result
]],
        (folder:succeeds("viewfold describe ops.lua"))
      )
    end)

    it("gives the model as JSON with a format version, the same each time", function()
      local text = folder:succeeds("viewfold describe ops.lua --json")
      assert.equal(text, (folder:succeeds("viewfold describe ops.lua --json")))
      local document = json.decode(text)
      assert.equal(1, document.format)
      local op = document.module.ops[1]
      assert.same({ "au_trim_out", 0, 2 }, { op.symbols.out, op.dim_offset, op.keepdim_offset })
      assert.same({ kind = "float", literal = "0.1" }, op.params[2].default)
      assert.same({}, document.module.ops[2].kernels)
    end)

    it("fails if its output is lost", function()
      local limited = "trap '' XFSZ; ulimit -f 1; viewfold describe ops.lua --json >model.json"
      folder:fails(1, "cannot write the output: File too large", limited)
    end)
  end)
end)
