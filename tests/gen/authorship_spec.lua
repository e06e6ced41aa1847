local support = require("support")

describe("generate, beside files of the user's,", function()
  local folder = support.scratch(before_each, after_each)
  local GENERATE = "viewfold generate ops.lua -o ."
  local LIST = GENERATE .. " -T own --target list"
  local RENAMED = support.SMALL:gsub("peak", "crest")
  local MINE = "int handwritten(void);\n"

  before_each(function()
    folder:write("ops.lua", support.SMALL)
    folder:write("own/list/NAME.txt.m4", "vfm_each(op, vfm_module(ops), <|vfm_op(name)\n|>)")
  end)

  local function refuses(fragment, command)
    local before = folder:files(".")
    folder:fails(1, fragment, command)
    assert.same(before, folder:files("."))
  end

  it("replaces none of them, for any target", function()
    local all = LIST .. ",c,docs,tests --stamp stamp --depfile deps"
    for name in ("ops.c ops.h ops.md ops_test.c ops.txt stamp deps"):gmatch("%S+") do
      folder:write(name, MINE)
      refuses(name .. ": error: viewfold did not write it", all)
      folder:succeeds("rm " .. name)
    end
  end)

  it("is not misled by a part of another output", function()
    folder:succeeds(GENERATE .. " --depfile deps && cp ops_kernels.h ops.c")
    refuses("ops.c: error: viewfold did not write it", GENERATE)
    folder:write("Makefile", "all: ops.o\n\n" .. folder:read("deps"))
    refuses("Makefile: error: viewfold did not write it", LIST .. " --depfile Makefile")
  end)

  it("refuses one file for two uses, however it is spelled", function()
    folder:write("empty.lua", "")
    refuses("it is also an input", GENERATE .. " empty.lua --stamp own/../empty.lua")
    refuses("it is also an input", LIST .. " --depfile own/list/NAME.txt.m4")
    refuses("it is also another output", "viewfold generate ops.lua -o a --stamp a/./b/../ops.c")
    folder:write("ops.txt", support.SMALL)
    refuses("it is also an input", "viewfold generate ops.txt -o . -T own --target list")
  end)

  it("replaces its own outputs in silence, also with other line ends", function()
    local all = LIST .. ",c,docs,tests --stamp stamp --depfile deps"
    folder:succeeds(all)
    for name, text in pairs(folder:files(".")) do
      folder:write(name, text ~= "" and "\u{feff}" .. text:gsub("\n", "\r\n") or "")
    end
    local receipt = ".viewfold/ops.txt.digest"
    folder:write(receipt, (folder:read(receipt):gsub("\n", "\r\n")))
    folder:write("more.lua", "")
    folder:write("ops.lua", RENAMED)
    assert.same({ "", "" }, { folder:succeeds(all:gsub("ops.lua", "%0 more.lua")) })
    assert.equal("crest\n", folder:read("ops.txt"))
    support.contains(folder:read("deps"), "more.lua")
  end)

  it("takes an unsigned output for the user's once it is edited, or has no receipt", function()
    folder:succeeds(LIST)
    folder:write("ops.lua", support.SMALL .. 'view "head" { doc = "The head." }')
    folder:write("ops.txt", "peak!\n")
    refuses("ops.txt: error: viewfold did not write it, or it was edited since", LIST)
    folder:write("ops.txt", "peak\n")
    folder:succeeds("rm -r .viewfold")
    refuses("ops.txt: error: viewfold did not write it", LIST)
  end)

  it("adopts a file that is just what it would write", function()
    folder:write("ops.txt", "peak\r\n")
    folder:succeeds(LIST .. " --check && " .. LIST)
    folder:write("ops.lua", RENAMED)
    folder:succeeds(LIST)
    assert.equal("crest\n", folder:read("ops.txt"))
  end)

  it("writes through symbolic links, and judges the file at their end", function()
    folder:succeeds("mkdir kept out && ln -s ../kept/ops.c out/ops.c && ln -s out/ops.c ops.c")
    refuses("it is also another output", GENERATE .. " --stamp kept/ops.c")
    folder:succeeds(GENERATE .. " && test -L ops.c && test -L out/ops.c")
    support.contains(folder:read("kept/ops.c"), "au_peak")
    folder:write("kept/ops.c", MINE)
    refuses("ops.c: error: viewfold did not write it", GENERATE)
    folder:succeeds("rm ops.c && ln -s loop loop")
    refuses("loop leads through more than 40 symbolic links", GENERATE .. " --stamp loop")
  end)

  it("starts no project over a file that it would generate", function()
    folder:write("audio/audio_ops.c", MINE)
    folder:fails(1, "ops.c: error: it exists", "viewfold new audio --build cmake --standalone")
    assert.same({ ["audio_ops.c"] = MINE }, folder:files("audio"))
  end)

  it("has a rule for make that cleans only what it wrote", function()
    local make = 'MAKEFLAGS= ${MAKE:-make} -f "$SOURCE/packaging/viewfold.mk" VIEWFOLD_MODULES=ops'
    folder:succeeds(GENERATE)
    folder:write("ops.c", MINE)
    folder:succeeds(make .. " viewfold-clean")
    assert.same({ ["ops.lua"] = support.SMALL, ["ops.c"] = MINE }, folder:files("."))
  end)

  it("does not let a receipt vouch for what took an output's place", function()
    folder:succeeds(LIST)
    folder:write("ops.txt", MINE)
    refuses("ops.txt: error: viewfold did not write it", LIST)
  end)

  it("refuses a header that an output would hide", function()
    local FOLD = 'op "rms" { doc = "d", kernel = "fold", dtypes = { "float32" }, header = %q }'
    local APART = "viewfold generate ops.lua -o out -T own --target c,list"
    for _, header in ipairs({ "ops.h", "./ops_kernels.h" }) do
      folder:write("ops.lua", support.MODULE .. FOLD:format(header))
      refuses('ops.lua:2: error: op "rms": the output out/ops', APART)
    end
    folder:write("ops.lua", support.MODULE .. FOLD:format("ops.txt"))
    folder:succeeds(APART)
    folder:write("ops.txt", MINE)
    refuses('would hide the header "ops.txt"', APART)
  end)
end)
