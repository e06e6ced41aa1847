local support = require("support")

--- A module of one op, whose formula starts on line 4.
local function module_of(formula, fields, word)
  local text = '%s "f" { doc = "d", %s\n  formula = [==[\n%s]==] }\n'
  fields = fields or ""
  fields = fields:find("dtypes") and fields or 'dtypes = { "float32" }, ' .. fields
  return support.MODULE .. text:format(word or "op", fields, formula)
end

--- Lines in which # stands for the line's number, and @ for the one before.
local function chain(first, step, count, last)
  local lines = { first }
  for number = 1, count do
    lines[#lines + 1] = step:gsub("#", number):gsub("@", number - 1)
  end
  return table.concat(lines, "\n") .. "\n" .. last:gsub("#", count)
end

describe("a mistake in a formula", function()
  local folder = support.scratch(before_each, after_each)

  --- Each case is a formula, a part of the only message that it must give, and that message's line
  --- within the formula if it is not the first.
  local function refuses(cases, fields, word)
    for _, case in ipairs(cases) do
      local text = folder:mistakes(module_of(case[1], fields, word))
      local start = ('^ops%%.lua:%d: error: %%a+ "f": in the formula, '):format(3 + (case[3] or 1))
      assert.matches(start .. "[^\n]*$", text, nil, nil, case[1]:sub(1, 80))
      support.contains(text, case[2])
    end
  end

  it("is reported with all the others, at its line in the file, and nothing is written", function()
    folder:write("ops.lua", support.MODULE .. [==[
op "first" {
  doc = "One.",
  params = { "tensor weight" },
  dtypes = { "float32" },
  backward = true,
  formula = [[
    -- A comment, and an empty line.

    centre = maen(self)
    spread = sum((self - center)^2 *
                 wieght)
    centre = 2 +
    result = sqrt(spread, 2)
  ]],
}
pointwise "second" {
  doc = "Two.",
  formula = "self - mean(self)",
  dtypes = { "flaot32" },
}
]==])
    local errors = folder:fails(1, "", "viewfold generate ops.lua -o out --stamp stamp")
    assert.equal(
      [[
10: unknown function "maen"; did you mean "mean"?
11: unknown name "center"; did you mean "centre"?
12: unknown name "wieght"; did you mean "weight"?
13: expected a value, but the expression ends
13: "centre" is assigned twice
14: sqrt takes 1 argument, but has 2
19: mean is a reduction, which needs an op and not a pointwise
20: unknown dtype "flaot32"; did you mean "float32"?
]],
      (errors:gsub('ops%.lua:(%d+): error: %a+ "%a+": ', "%1: "):gsub("in the formula, ", ""))
    )
    assert.equal("ops.lua\n", (folder:succeeds("ls")))
  end)

  it("is found in a formula that is written elsewhere, or that repeats a line", function()
    local text = folder:mistakes(support.MODULE .. [==[
local shared = [[
  a = 1
  result = sum(slef)]]
op "f" { doc = "d", dtypes = { "float32" }, formula = shared }]==])
    assert.matches('^ops%.lua:4: [^\n]*"slef"[^\n]*$', text)
    refuses({ { "a = 1\nresult = a\na = 1", '"a" is assigned twice', 3 } })
  end)

  it("names what is wrong with a name", function()
    refuses({
      { "sum(slef)", 'unknown name "slef"; did you mean "self"?' },
      { "sum(x)", 'unknown name "x"; expected one of index, n, self' },
      { "unused = slef\nresult = sum(self)", '"slef"' },
      { "a = 1 a = 2 result = a", '"a" is assigned twice' },
      { "result = a\na = 1", '"a" is used before it is assigned' },
      { "result = result", '"result" is used before it is assigned' },
      { "self = 1\nresult = 2", '"self" has a value already' },
      { "result = 2\npi = 3", '"pi" has a value already', 2 },
      { "sum", '"sum" is a function' },
      { "sum(dim)", '"dim" is a parameter, but a formula reads only' },
    })
    for _, type in ipairs({ "int?", "bool?", "scalar", "str", "float[]" }) do
      refuses({ { "k", '"k" is a parameter, but' } }, ('params = { "%s k" },'):format(type))
    end
  end)

  it("names what is wrong with a call", function()
    refuses({
      { "summ(self)", 'unknown function "summ"; did you mean "sum"?' },
      { "max(self)", "amax(x) reduces, and maximum(a, b) compares" },
      { "add(1, 2)", 'unknown function "add"' },
      { "sum()", "sum takes a value as its first argument" },
      { "where(1, 2)", "where takes 3 arguments, but has 2" },
      { "sum(self, dim=1)", "a function takes no keywords" },
    })
  end)

  it("names what is wrong with the syntax, and how another language's is spelled", function()
    refuses({
      { "-- only a comment", "expected a value, but the expression ends" },
      { "a = sum(self\nresult = a", 'expected "," or ")", but the expression ends' },
      { "sum(self))", 'expected an operator, but found ")"' },
      { "sum(self ** 2)", 'a power is "^"' },
      { "any(self && self)", 'write "and"' },
      { "sum(self ? 1 : 2)", "write where(condition, a, b)" },
      { "sum(0 < self < 1)", "comparisons do not chain" },
      { "sum(not self < 1)", "not (" },
      { "sum(2self)", 'expected a number, but found "2self"' },
      { "sum(#self)", '"self" is no axis; expected one of index' },
      { "sum(self\u{a0}+ 1)", 'found "\\u{a0}"' },
      { "a = 1\nsum(a)", "each line is name = expression", 2 },
      { "local a = 1\nresult = a", "must be name = expression" },
    })
    assert.equal("", folder:mistakes(module_of("a = 1; result = sum((self < a) != (self < 0));")))
  end)

  it("names a result that is missing, or is of the wrong kind", function()
    refuses({
      { "a = 1\nreslt = a", '"result" is never assigned; did you mean to assign it, and not', 2 },
      { "a = 1\nresult = self + a", '"result" is per element, but the op reduces', 2 },
    })
    local text = folder:mistakes(module_of("sum(self)", 'returns = { "low", "lows" },'))
    assert.matches('the result "lows" is never assigned$', text)
  end)

  it("says that a pointwise has no lanes", function()
    refuses({
      { "self / sum(self)", "sum is a reduction, which needs an op" },
      { "self / n", '"n" belongs to a lane' },
      { "index", '"index" belongs to a lane' },
    }, nil, "pointwise")
  end)

  it("says what needs floating point in a kernel of integers", function()
    refuses({
      { "sum(exp(self))", "exp needs floating point, but dtypes lists integers" },
      { "mean(self)", "mean needs floating point" },
      { "sum(self) / 2", '"/" needs floating point' },
      { "sum(self) * 0.5", "0.5 needs floating point" },
      { "sum(self) * scale", "the float parameter scale needs floating point" },
    }, 'dtypes = { "int32", "float32" }, params = { "float scale" },')
  end)

  it("names a constant that would wrap, where that gives a wrong answer", function()
    refuses({
      { "self > -1", "the constant -1 does not fit uint32, and would wrap" },
      { "a = -1\nresult = maximum(self, a)", "-1 does not fit uint32", 2 },
      { "self > 2 - 3", "-1 does not fit uint32" },
      { "self ^ -2", "-2 does not fit uint32" },
      { "a = where(self > 0, self, -1)\nresult = a", "-1 does not fit uint32", 2 },
      { "self < where(self > 9, 1, where(self > 5, -3, 2))", "-3 does not fit uint32" },
      { "self < 3000000000", "3000000000 does not fit int32" },
      { "self < 3e9", "3000000000 does not fit int32" },
      { "self < 2^31", "2147483648 does not fit int32" },
    }, 'dtypes = { "int32", "uint32", "float32" },', "pointwise")
    refuses({ { "0xffffffffffffffff", '"0xffffffffffffffff" does not fit int64' } })
  end)

  it("accepts a constant that the arithmetic holds, or that wraps to the right answer", function()
    for formula, fields in pairs({
      ["sum(self * -1 + 5000000000)"] = 'dtypes = { "int32", "uint32" },',
      ["sum(self * where(self > 1, 1, -1))"] = 'dtypes = { "uint64" },',
      ["any(self < 2^31 - 1 and self > -2^31)"] = 'dtypes = { "int32" },',
      ["any(self < 2^63 - 1 and self > -inf)"] = 'dtypes = { "int64", "uint64" },',
      ["any(index > -1)"] = 'dtypes = { "uint32" },',
      ["sum(maximum(self, -1))"] = 'dtypes = { "uint32" }, integers = "widen",',
      ["any(self < 3000000000)"] = 'dtypes = { "int32" }, wide = true,',
      ["where(any(self), argmax(self), -1)"] = 'dtypes = { "uint32" }, returns = { "int64 at" },',
    }) do
      assert.equal("", folder:mistakes(module_of(formula, fields)), formula)
    end
  end)

  it("reports every unknown name, and makes suggestions for the first 20", function()
    local text = folder:mistakes(module_of(chain("a0=1", "a#=b#", 1200, "result=a#")))
    assert.equal(1200, select(2, text:gsub("unknown name", "")))
    assert.equal(20, select(2, text:gsub('unknown name "b%d+"; ', "")))
  end)

  it("names each limit, and accepts what is just within it", function()
    local function nested(depth)
      return ("("):rep(depth - 1) .. "1" .. (")"):rep(depth - 1)
    end
    local function passes(count)
      return chain("a0 = self", "a# = a@ - sum(a@)", count, "result = sum(a#)")
    end
    refuses({
      { "1" .. (" "):rep(16384), "it has 16385 bytes, but the limit is 16384" },
      { nested(101), "nested deeper than the limit of 100" },
      { ("- "):rep(5000) .. "1", "nested deeper than the limit of 100" },
      { ("2^"):rep(5000) .. "1", "nested deeper than the limit of 100" },
      { ("n+"):rep(8000) .. "1", "more than 2000 operations" },
      { passes(129), "keeps 129 values per lane, but the limit is 128" },
    })
    local longest = "sum(" .. ("self+"):rep(1990) .. "1)"
    for _, formula in ipairs({ "1" .. (" "):rep(16383), nested(100), longest, passes(128) }) do
      assert.equal("", folder:mistakes(module_of(formula)))
    end
  end)

  it("names the limits of tensors and of gradients", function()
    local function mistakes(count, fields)
      local params = chain("params = {", '"tensor t#",', count, "},"):gsub("\n", " ")
      return folder:mistakes(module_of("sum(self)", params .. fields))
    end
    assert.equal("", mistakes(7, "") .. mistakes(3, "backward = true,"))
    support.contains(mistakes(8, ""), "there are 9 tensors, but the limit is 8")
    local of_nine_tensors = [[
      module { prefix = "my" }
      op "f" {
        doc = "F.", kernel = "tensor", dtypes = { "float32" },
        params = { "tensor a", "tensor b", "tensor c", "tensor d", "tensor e", "tensor h",
          "tensor k", "tensor m" },
      }
      op "f_backward" { gradient_of = "f", kernel = "tensor" }
    ]]
    support.contains(folder:mistakes(of_nine_tensors), "there are 9 gradients, but the limit is 8")
  end)

  it("is reported for a field that does not go with a formula, or with its gradient", function()
    for fields, message in pairs({
      ["regroups = true,"] = "regroups needs",
      ['header = "f.h",'] = "header needs a handwritten kernel",
      ["reduce = false, scan = true,"] = "scan needs a handwritten kernel",
      ['params = { "tensor? w" },'] = "is an optional tensor, so it needs absent",
      ['dtypes = { "float16" },'] = "a formula's kernel cannot be of float16",
      ['returns = { "int64 count" }, backward = true,'] = "none of its results is of floats",
      ['dtypes = { "int32" }, backward = true,'] = "none of its dtypes is a float",
    }) do
      support.contains(folder:mistakes(module_of("sum(self)", fields)), message)
    end
    local fields = 'params = { "tensor grad" }, backward = true,'
    support.contains(folder:mistakes(module_of("sum(self * grad)", fields)), 'parameter "grad"')
  end)

  it("is reported in the arithmetic of a length or a max", function()
    local OP = 'op "f" { doc = "d", dtypes = { "float32" }, single_dim = true, reduce = false, %s }'
    for fields, message in pairs({
      ['length = "size - windwo"'] = 'length cannot use "windwo"',
      ['length = "size / 2.5"'] = 'length cannot use "2.5"',
      ['length = "size +"'] = "length has a mistake: expected a value",
      ['length = "size' .. (" "):rep(197) .. '"'] = "longer than the limit of 200 characters",
      ['params = { { "int k", max = "#k" } }'] = 'the max of "k" cannot use "#k"',
    }) do
      support.contains(folder:mistakes(support.MODULE .. OP:format(fields)), message)
    end
  end)
end)

describe("a formula", function()
  local folder = support.scratch(before_each, after_each)

  local function generated(source, name)
    folder:write(name .. "/ops.lua", source)
    folder:succeeds(("cd %s && viewfold generate ops.lua -o out --target c,docs"):format(name))
    folder:succeeds(("cd %s && viewfold describe ops.lua --json >out/json"):format(name))
    return folder:files(name .. "/out")
  end

  it("gives code in proportion to its length, however often it repeats a name", function()
    local function growth(word, count, first, step, last)
      local function size(length)
        local source = module_of(chain(first, step, length, last), "backward = true,", word)
        return #generated(source, word .. length)["ops_kernels.h"]
      end
      return size(2 * count) / size(count)
    end
    -- Each pass computes the values before it again, so at worst the growth is quadratic.
    local waiting = "a# = a@ * a@ + a@ / amax(a@)"
    assert.is_true(growth("op", 6, "a0 = self", waiting, "result = sum(a#)") < 4)
    assert.is_true(growth("pointwise", 30, "a0 = self", "a# = a@ * a@ + a@", "result = a#") < 2.1)
    local centred = "a0 = self - mean(self)"
    assert.is_true(growth("op", 30, centred, "a# = a@ * (a@ / 3)", "result = sum(a#)") < 2.1)
  end)

  it("has a gradient with no more passes than itself, if the sums can be rearranged", function()
    local function passes(formula, fields, name)
      folder:write(name .. ".lua", module_of(formula, fields))
      return #folder.check({ folder.path .. "/" .. name .. ".lua" }).ops[2].compiled.schedule.passes
    end
    local softmax = "odds = exp(self - amax(self))\nresult = odds / sum(odds)"
    assert.equal(2, passes(softmax, "backward = true, reduce = false,", "softmax"))
    local kurtosis = "d = self - mean(self)\nresult = mean(d^4) / mean(d^2)^2"
    assert.equal(2, passes(kurtosis, "backward = true,", "kurtosis"))
  end)

  it("gives a kernel of integers no float constant, whose conversion could be undefined", function()
    local files = generated(module_of("sum(self * -3e9)", 'dtypes = { "uint32" },'), "whole")
    support.contains(files["ops_kernels.h"], "vf_vec_of(-3000000000)")
  end)

  it("cannot give an infinity as a float from a kernel of integers", function()
    local fields = 'dtypes = { "int32" }, returns = { "float32 result" },'
    local mistakes = folder:mistakes(module_of("where(self > 0, self, -inf)", fields, "pointwise"))
    support.contains(mistakes, "inf")
    assert.equal("", folder:mistakes(module_of("where(self > 0, self, -9)", fields, "pointwise")))
  end)

  it("may use any name that its loops use", function()
    local FIELDS = 'params = { "float given" }, reduce = false,'
    local plain = generated(module_of("exp(self) / sum(exp(self) * index)", FIELDS), "plain")
    local names, seen = {}, require("viewfold.support.tables").set("given self dim result n index")
    for name in (plain["ops_kernels.h"] .. plain["ops.c"]):gmatch("[%w_)] %*?(%l+)[,;)=[ ]") do
      local is_free = not seen[name] and load("local " .. name)
      names[#names + 1], seen[name] = is_free and name or nil, true
    end
    support.contains(table.concat(names, " "), "grouped")
    for _, start in ipairs({ "given", "self" }) do
      local lines = { "term0 = self" }
      for number, name in ipairs(names) do
        local line = "@ = %s / %d  term%d = term%d * @ + @"
        lines[number + 1] = line:format(start, number + 1, number, number - 1):gsub("@", name)
      end
      lines[#lines + 1] = ("result = term%d / sum(term%d * index)"):format(#names, #names)
      generated(module_of(table.concat(lines, "\n"), FIELDS), start)
      folder:succeeds(("cc -Wshadow -DVF_BASELINE_ONLY -fsyntax-only %s/out/ops.c"):format(start))
    end
  end)

  local CLEAN = [[
    mean = mean(self)  -- Größe
    result = sum((self - mean)^2)
]]

  it("gives the same output with CRLF, a byte-order mark or tabs", function()
    local source = module_of(CLEAN, "backward = true,")
    local clean = generated(source, "clean")
    assert.same(clean, generated("\239\187\191" .. source:gsub("\n", "\r\n"), "windows"))
    assert.same(clean, generated(source:gsub("    ", "\t"):gsub("%)\n", ") \n"), "tabs"))
    local wrong = "\239\187\191" .. module_of("a = 1\n\nresult = b"):gsub("\n", "\r\n")
    assert.matches("^ops%.lua:6: ", folder:mistakes(wrong))
  end)

  it("is shown in the reference, with its backward op", function()
    local page = generated(module_of(CLEAN, "backward = true,"), "page")["ops.md"]
    local block = "\n\n```text\n" .. CLEAN:gsub("    ", "") .. "```\n"
    support.contains(page, "Its formula:" .. block)
    support.contains(page, "- Its backward op is `f_backward`.")
    support.contains(page, "It is derived from the formula of `f`:" .. block)
  end)

  it("keeps its comments as text, and may use names that C or m4 has", function()
    local formula = [[
      -- */ #error closed /* <| |> m4_dnl vfm_op(name) $1 `' ``` ??/
      -- ends in a backslash \
      int = self * c  m4_dnl = int + 1  vfm_op = m4_dnl * int  NAN = vfm_op * m4_dnl
      s = sum(NAN * vfm_op)  lane = s * s  other = amax(NAN - lane)  vf_vec = other * lane
      args = c + 1  __x = NAN * args  t1 = sum(__x * __x)  seen = t1 + vf_vec  _ = seen * self
      result = _ * _ + seen]]
    local fields = 'params = { "float c" }, reduce = false, backward = true,'
    local files = generated(module_of(formula, fields), "text")
    folder:succeeds("cd text/out && cc -DVF_BASELINE_ONLY -fsyntax-only ops.c")
    support.contains(files["ops_kernels.h"], "<| |> m4_dnl vfm_op(name) $1 `' ```")
    support.contains(files["ops.md"], formula:match("%-%-[^\n]*\n"))
  end)
end)
