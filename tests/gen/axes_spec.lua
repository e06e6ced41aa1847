-- The mistakes of ops and views with named axes, subscripts and recurrences.

local support = require("support")

describe("a mistake with named axes", function()
  local folder = support.scratch(before_each, after_each)

  local LINE = 'self = "tensor self[i]", returns = { "result[i]" }'
  local GRID = 'self = "tensor self[i, j]", returns = { "result[i, j]" }'

  --- A module whose declaration is on line 2, and whose formula starts on line 4.
  local function module_of(fields, formula, word)
    local dtypes = word == "view" and "" or 'dtypes = { "float32" },'
    local text = '%s "f" { doc = "d", %s %s,\n  formula = [==[\n%s]==] }\n'
    return support.MODULE .. text:format(word or "op", dtypes, fields, formula)
  end

  local function refuses(source, line, fragment)
    local text = folder:mistakes(source)
    assert.matches("^ops%.lua:" .. line .. ": error: [^\n]*$", text, nil, nil, source)
    support.contains(text, fragment)
  end

  --- Each case is a formula, a part of its only message, and that message's line in the formula if
  --- it is not the first.
  local function refuses_formulas(fields, cases, word)
    for _, case in ipairs(cases) do
      refuses(module_of(fields, case[1], word), 3 + (case[3] or 1), case[2])
    end
  end

  --- Each case is the fields of a declaration, and a part of their only message.
  local function refuses_fields(cases, word)
    for _, case in ipairs(cases) do
      refuses(module_of(case[1], "self", word), 2, case[2])
    end
  end

  it("names brackets that are not closed, and a field that they replace", function()
    refuses_fields({
      { 'self = "tensor self[i", returns = { "result[i]" }', 'of "tensor self[i" lack their ]' },
      { 'params = { "tensor w[i" }, ' .. LINE, 'the brackets of "tensor w[i" lack their ]' },
      { "reduce = false, " .. LINE, "leave out reduce = false" },
    })
  end)

  it("says where a length can come from", function()
    local optional = 'params = { { "tensor? w[j]", absent = 1 } }, '
    refuses_fields({
      { 'self = "tensor self[i]", returns = { "result[o]" }', "as in axes = { o = 4 }" },
      { 'self = "tensor self[(a, b)]", returns = { "result[a]" }', "the axis b has no length" },
      { optional .. LINE, "the axis j has no length. One comes from a tensor that must be given" },
      { 'axes = { a = "#b", b = "#a" }, ' .. LINE, "the axis b has no length" },
      { "axes = { k = -1 }, " .. LINE, "axes must give k an integer from 0, or arithmetic" },
      { 'axes = { k = "i" }, ' .. LINE, 'the length of k cannot use "i"' },
    })
  end)

  it("says what brackets hold, and who needs them", function()
    local function of_self(brackets)
      return ('self = "tensor self%s", returns = { "result[]" }'):format(brackets)
    end
    refuses_fields({
      { of_self("[i, i]"), "has the axis i twice: use two names, and a subscript" },
      { of_self("[i, 3]"), "A length goes in the field axes" },
      { of_self("[((i, j), k)]"), "hold only names of axes and splits" },
      { of_self("[a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q]"), "17 named axes, but the limit is 16" },
      { "single_dim = true, " .. of_self("[i, j]"), "with single_dim there is one, at dim" },
      { "dim_offset = 0, " .. LINE, "with brackets, dim_offset needs single_dim = true" },
      { 'params = { "tensor w" }, ' .. LINE, '"w" needs brackets, since self has them. Write []' },
      { 'params = { "tensor w[i]" }', '"w" has brackets, but self has none' },
    })
  end)

  it("is not made by spaces or by the ends of lines", function()
    local function generated(name, fields, formula)
      folder:write("ops.lua", module_of("axes = { k = 2 }, " .. fields, formula))
      folder:succeeds("viewfold generate ops.lua -o " .. name)
      return folder:read(name .. "/ops.h")
    end
    assert.equal(
      generated(
        "plain",
        'self = "tensor self[i, (j, k)]", returns = { "result[j]" }',
        "sum(self[k = 1, else 0], i)"
      ),
      generated(
        "odd",
        [[self = "tensor self [ i ,\r\n ( j\t,k ) , ] ", returns = { " result [ j ] " }]],
        "sum ( self [\r\n k\t=\t1 ,\r\n else\r\n 0 ] , i )\r\n"
      )
    )
    refuses_formulas(LINE, { { "a = 1\r\n\r\nresult = self[q = 0]\r\n", '"q" is no axis', 3 } })
  end)

  it("names what an axis clashes with", function()
    refuses_fields({
      { 'params = { "int i" }, ' .. LINE, "the axis i has the name of a parameter or a result" },
      { "axes = { pi = 3 }, " .. LINE, "pi has the name of a value that every formula has" },
      { "axes = { n = 3 }", "the axis n has the name of a value" },
    })
    refuses_formulas(LINE, {
      { "i = 2\nresult = self", '"i" is an axis, so a value needs another name' },
    })
  end)

  it("says which sum is missing, and how one is written", function()
    refuses_formulas('self = "tensor self[i, j]", returns = { "result[i]" }', {
      { "a = 2\nresult = a * self", "No sum is implicit: write sum(..., j), or add to its", 2 },
      { "sum(self)", "write sum(x, AXIS), with some of i, j" },
      { "sum(self, j, j)", "sum lists the axis j twice" },
      { "sum(self, 1)", "sum takes a value, the names of axes, and last where = condition" },
      { "sum(self, where = j > 1, j)", "and last where = condition" },
      { "sum(exp(self, where = j > 1), j)", "exp takes no where: only a reduction does" },
      { "result[i] = sum(self, j)", "assign to a bare name" },
    })
  end)

  it("says what a position must be", function()
    refuses_formulas(LINE, {
      { "self[i / 2]", 'a position must be an exact integer: divide with "//"' },
      { "self[self]", "give the tensor an integer dtype, or write int(...)" },
      { "self[int(self)]", "so it needs an else: write self[..., else VALUE]" },
      { "a = argmax(self, i)\nresult = self[a]", "depends on floats or on a recurrence", 2 },
      { "self[]", "the subscript of self has no position" },
      { "self[i, else 0, else 1]", "else comes last in a subscript" },
      { "self[i, i]", "self has only the axis i, so it takes one position" },
      { "self[i = 0, i = 1]", "the subscript gives the axis i twice" },
      { "self[i else 0]", "it follows a comma in a subscript" },
      { "self[1:3]", "there are no slices" },
      { "(self + 1)[0]", "only a name takes a subscript" },
    })
    refuses_formulas(GRID, { { "self[i - 1, else 0]", "which is meant: write self[i = ...]" } })
    refuses_formulas("reduce = false", { { "self[0]", "needs single_dim = true, or brackets" } })
    refuses_formulas("params = {}", {
      { "self[0]", "a subscript needs an op, and not a pointwise" },
    }, "pointwise")
  end)

  it("says why a cycle is no recurrence", function()
    local STEP = "needs a constant step and a start: write result[i = i - 1, else START]"
    local function second(text)
      return "past = 1\nresult = self + " .. text
    end
    refuses_formulas('params = { "int k" }, backward = true, ' .. GRID, {
      { second("result"), "a recurrence must take a step, as in result[AXIS = AXIS - 1", 2 },
      { second("result[i = i, else 0]"), STEP, 2 },
      { second("result[i = i - 1]"), STEP, 2 },
      { second("result[i = i - k, else 0]"), STEP, 2 },
      { second("result[i = i - 9223372036854775807 - 1, else 0]"), STEP, 2 },
      {
        second("result[i = i - 1, else 0] * result[i = i + 1, else 0]"),
        "the recurrence of result steps both ways along i: make it two, one after the other",
        2,
      },
      {
        second("result[i = i - 1, else 0] * result[j = j - 1, else 0]"),
        "steps along i and along another axis, but may go only along one",
        2,
      },
      { second("sum(result[i = i - 1, else 0], i)"), "and so may not reduce that axis", 2 },
    })
  end)

  it("says that bits are those of integers", function()
    refuses_formulas(LINE, {
      { "self & 1", 'the bit operator "&" takes exact integers, and not floats: write int(x)' },
      { "self * (i << 0.5)", 'the bit operator "<<" takes exact integers' },
      { "self * ~(i < 2)", '"~" flips every bit of an integer: write "not"' },
    })
  end)

  it("says when a subscript has ended Lua's string", function()
    for _, formula in ipairs({ "self[ids[i]] + 1", "result = self[i]" }) do
      local source = ('op "f" { doc = "d", %s,\n  formula = [[%s]] }'):format(LINE, formula)
      refuses(support.MODULE .. source, 3, 'write "] ]", or put the formula between [=[ and ]=]')
    end
  end)

  it("says why a formula is no view", function()
    refuses_formulas('self = "tensor self[i]", axes = { k = 3 }, returns = { "result[k]" }', {
      { "self[k * k]", 'must be linear in the axes, as o * hop + k is, but this has "*"' },
      { "self[k // 2]", "make it an op, which copies" },
      { "self[k + 0.5]", 'a view\'s position cannot use "0.5"' },
      { "self[k, else 0]", "a view has no else" },
      { "self[k] + 1", "a view is self, or one subscript of it" },
      { "self[k = 0]", "a position must name one of the axes of self, which are i" },
      { "self", "the result lacks i: add that to its brackets, or give it a position" },
    }, "view")
    refuses_fields({
      {
        'self = "tensor self[i]", returns = { "int8 result[i]" }',
        "a view has the dtype of its base: leave it out",
      },
    }, "view")
  end)
end)

describe("the state of a reduction", function()
  local folder = support.scratch(before_each, after_each)

  it("computes its own x ~= x, although a later task stores the same", function()
    folder:write("audio.lua", support.MODULE .. [[
      op "both" { doc = ".", dtypes = { "float32" }, self = "tensor self[k]", axes = { g = 9 },
        returns = { "int64 first[k]", "bool second[k]" },
        formula = "y = self * self + self * 3  first = argmax(y, g)  second = any(y ~= y, g)" }]])
    folder:succeeds("viewfold generate audio.lua -o out")
    local loops = folder:read("out/audio_kernels.h"):match("vf_vec best = .*")
    support.contains(loops:match(".-next_best"), "y != y")
  end)
end)
