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
viewfold: stock views: 0; ops with a stock op's rules: 0; unconfirmed ops, which refuse calls: 9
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

describe("viewfold import of a stock op's namesake", function()
  local folder = support.scratch(before_each, after_each)
  local IMPORT = 'viewfold import "$SOURCE/tests/gen/stock_schemas.yaml" -o ops.lua'
  local RUN = [[
    viewfold generate ops.lua -o . && viewfold scaffold ops.lua >kernels.c &&
    cc -pedantic -I. -c ops.c kernels.c "$SOURCE/tests/gen/imported_calls.c" &&
    "$top_builddir/libtool" --silent --tag=CC --mode=link ${CC:-cc} $CFLAGS $LDFLAGS -no-install \
      ops.o kernels.o imported_calls.o "$top_builddir/libviewfold.la" -o main &&
    ./main]]

  local function imported()
    local ops, text = {}, folder:succeeds(IMPORT .. " && viewfold describe ops.lua --json")
    for _, op in ipairs(json.decode(text).module.ops) do
      ops[op.name] = op
    end
    return ops
  end

  it("uses a stock view whose arguments agree, and leaves a stub for any other", function()
    local ops, stubs = imported(), folder:succeeds("viewfold scaffold ops.lua")
    for name, stock in pairs({
      ["swapaxes"] = "transpose",
      ["expand"] = "expand",
      ["reshape"] = "reshape",
      ["squeeze.dim"] = "squeeze.dim",
      ["split.sizes"] = "split_with_sizes",
      ["squeeze.dims"] = false,
      ["view.dtype"] = false,
      ["narrow.swapped"] = false,
      ["values"] = false,
    }) do
      assert.equal(stock, ops[name].stock, name)
      local stub = stubs:find("aten_" .. ops[name].id .. "_geometry", 1, true)
      assert.equal(not stock, stub ~= nil, name)
    end
  end)

  it("marks an op as unconfirmed unless the stock rules are certain", function()
    local ops, asked = imported(), "each result's shape and dtype"
    for name, unconfirmed in pairs({
      ["argmax"] = false,
      ["count_nonzero"] = false,
      ["gather"] = false,
      ["linalg_vecdot"] = false,
      ["sum.dim_IntList"] = false,
      ["topk"] = false,
      ["cross"] = asked .. " (the stock cross differs in dim)",
      ["quantile"] = asked .. " (the stock quantile differs in q)",
      ["sort.alone"] = asked .. " (the stock sort differs in the results)",
      ["topk.renamed"] = asked .. " (the stock topk differs in k)",
      ["flip"] = asked,
      ["halve"] = asked,
    }) do
      assert.equal(unconfirmed, ops[name].unconfirmed, name)
    end
  end)

  it("gives the stock shapes and dtypes, and refuses a guess until it is confirmed", function()
    folder:succeeds(IMPORT)
    local before = assert(folder:read("ops.lua"):match('^(.*)op "halve"'))
    local refusal = "halve: confirm each result's shape and dtype, then delete the field "
      .. 'unconfirmed of "halve" at ops.lua:%d and generate again\n'
    local certain = [[
int32 3 2
swapaxes: axis1 is 2, but must be in [-2, 1] for a tensor of rank 2
int32 4 2 3
int32 6
int32 2 2
int32 2 1
int64 2
int64 2
int64 3
int64 2
int64 2 2
int32 1 2
gather: index has 1 axes, but must have as many as self, 2
]]
    refusal = refusal:format(select(2, before:gsub("\n", "")) + 1)
    assert.equal(certain .. refusal:rep(4), (folder:succeeds(RUN)))

    folder:write("ops.lua", (folder:read("ops.lua"):gsub("\n  unconfirmed = [^\n]*", "")))
    local stub = "halve: aten_halve_float32 is not written yet\n"
    assert.equal(certain .. stub:rep(3) .. "float32 2 3\n", (folder:succeeds(RUN)))
  end)

  it("checks the fields stock and unconfirmed", function()
    local GATHER = 'op "g" { doc = "G.", dtypes = { "float32" }, stock = "gather", '
      .. 'kernel = "tensor", single_dim = true, reduce = false, '
      .. 'params = { { "tensor index", dtype = "int64" } }, %s }'
    local VIEW = 'view "v" { doc = "V.", %s }'
    assert.equal("", folder:mistakes(support.MODULE .. GATHER:format("")))
    for source, message in pairs({
      [VIEW:format('stock = "alais"')] = 'no stock op or view "alais"; did you mean "alias"?',
      [VIEW:format('stock = "values"')] = 'the stock "values" has no geometry or shape function',
      [VIEW:format('stock = "sum_backward"')] = "has no geometry or shape function",
      [VIEW:format('stock = "gather"')] = 'kernel is "tensor" there, but "view" here',
      [VIEW:format('stock = "unbind"')] = "list is true there, but false here",
      [VIEW:format('stock = "permute"')] = 'its parameter "dims" is missing',
      [VIEW:format('stock = "view", params = { "int n" }')] = 'type is "int[]" there',
      [VIEW:format('stock = "alias", params = { "int n" }')] = '"n" is one more than it has',
      [VIEW:format('unconfirmed = "it"')] = 'unknown field "unconfirmed"',
      [GATHER:format("shape = true")] = "stock needs the stock shape function",
      [GATHER:format('returns = { "a", "b" }')] = 'differs from the stock "gather": returns is',
      [GATHER:format("unconfirmed = true")] = "unconfirmed must be some UTF-8 text",
    }) do
      support.contains(folder:mistakes(support.MODULE .. source), message)
    end
  end)

  it("refuses calls of an unconfirmed op and its gradient where they stand alone", function()
    folder:write("ops.lua", support.MODULE .. [[
      pointwise "twice" {
        doc = "Twice.", dtypes = { "float32" }, formula = "2 * self", backward = true,
        unconfirmed = 'the "2" of 100%',
      }]])
    folder:write(
      "main.c",
      [[
      #include <stdio.h>
      #include "ops.h"
      int main(void) {
        float items[2] = {0};
        au_tensor x = au_row_major(items, AU_FLOAT32, AU_INTS(2));
        au_context context = {0};
        if (au_twice(&context, &x, &x) == AU_ERR_UNSUPPORTED) puts(context.message);
        if (au_twice_backward(&context, &x, &x, &x) == AU_ERR_UNSUPPORTED) puts(context.message);
      }]]
    )
    local refusal = ': confirm the "2" of 100%, then delete the field unconfirmed of "twice" at '
      .. "ops.lua:2 and generate again\n"
    local output = folder:succeeds(
      "viewfold generate ops.lua --target standalone -o . && cc main.c ops.c -lm -o main && ./main"
    )
    assert.equal("twice" .. refusal .. "twice_backward" .. refusal, output)
  end)

  it("says how a module that stands alone gets a stock view", function()
    folder:succeeds(IMPORT .. " --ops swapaxes")
    local command = "viewfold generate ops.lua --target standalone -o ."
    folder:fails(1, 'list "transpose" in the module\'s stock instead', command)
  end)
end)
