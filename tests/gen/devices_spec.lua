local support = require("support")

local OP = support.MODULE
  .. 'pointwise "twice" { doc = "Twice.", dtypes = { "float32" }, header = "ops/twice.h" }\n'
local HEADER = [[
#include <math.h>
/* "??/" \ m4_dnl <| */
VF_INLINE vf_vec VF_FN(twice)(vf_vec x, vf_context c) { return x + x; }
]]

describe("the text for devices", function()
  local folder = support.scratch(before_each, after_each)

  local function generate(flags)
    folder:write("audio.lua", OP)
    folder:succeeds("viewfold generate audio.lua -o out --depfile out/d " .. (flags or ""))
    return folder:read("out/audio.c")
  end

  it("has a header that is beside the description or in a folder of -I", function()
    folder:succeeds("mkdir -p include/ops")
    folder:write("include/ops/twice.h", HEADER)
    support.lacks(generate(), "device_code")
    local found = generate("-I include")
    support.contains(found, "return x + x;")
    support.lacks(found, '"#include')
    support.contains(folder:read("out/d"), "include/ops/twice.h")
    folder:succeeds("cc -Iinclude -Iout -fsyntax-only out/audio.c && mv include/ops .")
    assert.equal(found, generate())
  end)

  it("does not depend on how the header was saved", function()
    folder:succeeds("mkdir ops")
    folder:write("ops/twice.h", HEADER)
    local clean = generate()
    folder:write("ops/twice.h", "\239\187\191" .. HEADER:gsub("\n$", ""):gsub("\n", "\r\n"))
    assert.equal(clean, generate())
  end)

  it("ends even if a header includes itself", function()
    folder:succeeds("mkdir ops")
    folder:write("ops/twice.h", '#include "twice.h"\n#include "twice.h"\n' .. HEADER)
    support.contains(generate(), "twice.h is not part of the text for devices")
  end)
end)
