local support = require("support")

describe("the target standalone", function()
  local folder = support.scratch(before_each, after_each)
  local GENERATE = "viewfold generate ops.lua -o out --target standalone"

  local function formula(name, more)
    local fields = 'doc = "Twice.", dtypes = { "float32" }, formula = "2 * self"'
    return ('pointwise "%s" { %s, %s }\n'):format(name, fields, more or "")
  end

  local function refused(source, message)
    folder:write("ops.lua", source)
    folder:fails(1, message, GENERATE)
    assert.is_nil(folder:attribute("out", "mode"))
  end

  it("refuses what needs the library", function()
    refused(
      support.MODULE .. 'op "peak" { doc = "P.", dtypes = { "float32" }, kernel = "tensor" }',
      'ops.lua:2: error: op "peak" has a tensor kernel, which needs the library'
    )
    refused(
      '\nmodule { prefix = "au", stock = { "gather" } }',
      'ops.lua:2: error: op "gather" has a tensor'
    )
    refused('module { prefix = "au", stock = { "values" } }', 'view "values" has no geometry')
    refused('module { prefix = "vf" }', "needs a prefix of its own")
  end)

  it("refuses names that collide", function()
    refused(support.MODULE .. formula("tensor"), "au_tensor, which collides with the module's own")
    refused(
      support.MODULE .. formula("twice") .. formula("twice_shape"),
      '"twice_shape" has the C name au_twice_shape, which collides with pointwise "twice"'
    )
    refused(
      'module { prefix = "au", stock = { "exp" } }\n' .. formula("exp"),
      "the name exp collides"
    )
  end)

  it("checks the module's fields", function()
    for source, message in pairs({
      ['stock = { "sofmax" }'] = 'there is no stock op or view "sofmax"; did you mean "softmax"?',
      ['tensor = "struct t"'] = "tensor and adapter need each other",
      ['tensor = "t; int", adapter = "a.h"'] = "tensor must be the name of a C type",
      ['tensor = "t", adapter = "a\\".h"'] = "adapter must be a file name",
    }) do
      refused('module { prefix = "au", ' .. source .. " }", message)
    end
  end)

  it("compiles to only what the module uses", function()
    folder:write("ops.lua", 'module { prefix = "au", stock = { "transpose" } }')
    folder:succeeds(GENERATE .. " && cc -O1 -fno-inline -c out/ops.c && nm ops.o >symbols")
    local code = folder:read("symbols")
    support.contains(code, "vf_transpose_geometry")
    support.lacks(code, "vf_permute_geometry")
    support.lacks(code, "vf_execute")
  end)

  it("leaves stock ops out of the other targets", function()
    folder:write("ops.lua", 'module { prefix = "au", stock = { "sum" } }\n' .. formula("twice"))
    folder:succeeds("viewfold generate ops.lua -o out")
    support.lacks(folder:read("out/ops.h"), "au_sum")
  end)

  it("leaves the user's names and text alone", function()
    folder:write(
      "ops.lua",
      'module { prefix = "au", tensor = "job", adapter = "own.h" }\n'
        .. formula("run", 'params = { "float tile", "int[] copy" }')
        .. formula("begin")
        .. [[op "peak" { doc = "It's \"*/\n#include <viewfold/vector.h>\n#pragma viewfold join ops",
               dtypes = { "float32" }, kernel = "fold", header = "peak.h" }]]
    )
    folder:write(
      "out/own.h",
      [[typedef au_tensor job;
        enum { TO, run_tile };
        #define TILE_BYTES 1
        static inline bool au_tensor_from_own(au_tensor *to, const job *from) {
          return *to = *from, true;
        }
        static inline bool au_tensor_to_own(job *to, const au_tensor *from) {
          return *to = *from, true;
        }]]
    )
    folder:succeeds("viewfold scaffold ops.lua -o out && " .. GENERATE)
    folder:succeeds("${CC:-cc} -Wall -Wextra -Werror -DVF_BASELINE_ONLY -fsyntax-only out/ops.c")
  end)

  it("guards a committed copy with --check, and lists the sources in a depfile", function()
    folder:write("ops.lua", support.MODULE .. formula("twice"))
    folder:succeeds(GENERATE .. " --depfile ops.d && " .. GENERATE .. " --check")
    support.contains(folder:read("ops.d"), "/src/engine/plan.c")
    support.lacks(folder:read("out/ops.c"), support.SOURCE)
    folder:write("ops.lua", support.MODULE .. formula("double_it"))
    folder:fails(1, "out/ops.c: error: it is out of date", GENERATE .. " --check")
  end)
end)
