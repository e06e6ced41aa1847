local json = require("dkjson")
local support = require("support")

local PIECES = {
  "*/",
  "/*",
  "//",
  "\\",
  '"',
  "'",
  "`",
  "```",
  "<|",
  "|>",
  "|",
  "[",
  "]",
  "(",
  ")",
  ",",
  ", ",
  "$1",
  "$@",
  "$#",
  "#",
  "%s",
  "%",
  "??/",
  "??",
  "?",
  "m4_dnl",
  "m4_define",
  "dnl",
  "vfm_op",
  "vfm",
  "m4",
  "_",
  "*",
  "/",
  "__unix__",
  "__gnu__",
  "\1",
  "\0012c",
  "\2",
  "\3",
  "\4",
  "\127",
  "é",
  "雪",
  "\u{202e}",
  " ",
  " ",
  "<b>",
  "&amp;",
  "-",
  "1.",
  "x",
  "0",
  "word",
  "~",
  "=",
  "!",
  "{",
  "}",
}

local function awkward_strings(count)
  local random, strings = support.random(2), { "*\u{202e}/", "ends in \\", "??/", "- item" }
  while #strings < count do
    local pieces = {}
    for index = 1, random(8) == 1 and 90 or random(8) do
      pieces[index] = PIECES[random(#PIECES)]
    end
    local text = table.concat(pieces):gsub(" +", " "):match("^ ?(.-) ?$")
    strings[#strings + 1] = text ~= "" and text or nil
  end
  return strings
end

local function hex(text)
  return (text:gsub(".", function(c)
    return ("%02x"):format(c:byte())
  end))
end

-- Prints the texts of the generated table in hexadecimal.
local PRINTER = [[
#include <stdio.h>
#include "ops.c"
static void print(const char *text) {
  while (*text) printf("%02x", (unsigned char)*text++);
  putchar('\n');
}
int main(void) {
  for (int i = 0; i < au_ops_module.op_count; i++) {
    const vf_op *op = au_ops_module.ops[i];
    print(op->info.doc);
    print(op->params[0].info.default_value.text);
    print(op->params[0].info.choices[0]);
  }
}
]]

describe("a description's text", function()
  local folder = support.scratch(before_each, after_each)
  local strings = awkward_strings(150)

  before_each(function()
    local lines = { support.MODULE }
    for index, text in ipairs(strings) do
      local line =
        'view "v%d" { doc = %q, geometry = false, params = { { %q, choices = { %q } } } }'
      lines[#lines + 1] = line:format(index, text, 'str s = "' .. text .. '"', text)
    end
    folder:write("ops.lua", table.concat(lines, "\n"))
  end)

  it("reaches a compiled program byte for byte, and ends no comment", function()
    folder:write("main.c", PRINTER)
    local output = folder:succeeds([[
      viewfold generate ops.lua -o . && cc -pedantic -c main.c &&
      "$top_builddir/libtool" --silent --tag=CC --mode=link ${CC:-cc} $CFLAGS $LDFLAGS -no-install \
        main.o "$top_builddir/libviewfold.la" -o main &&
      ./main]])
    local expected = {}
    for index, text in ipairs(strings) do
      expected[index] = (hex(text) .. "\n"):rep(3)
    end
    assert.equal(table.concat(expected), output)
  end)

  it("is only text in Markdown", function()
    folder:succeeds("viewfold generate ops.lua -o . --target docs")
    local page = folder:read("ops.md")
    for index, text in ipairs(strings) do
      local line, row = page:match("\n## `v" .. index .. "`\n\n(.-)```text.-\n(| `s`[^\n]*)")
      local shown = text:gsub("[%c ]+", " "):match("^ ?(.-) ?$")
      assert.equal(shown, (line:gsub("\n", ""):gsub("\\(%p)", "%1")))
      local bare = line:gsub("\\%p", "e")
      assert(not bare:find("[][\\`*_<>|#~&$]"), line)
      assert(not bare:find("^[-+=]") and not bare:find("^%d+[.)]"), line)
      assert.equal(5, select(2, row:gsub("\\%p", ""):gsub("|", "")))
    end
  end)

  it("is the same in the JSON", function()
    local module = json.decode((folder:succeeds("viewfold describe ops.lua --json"))).module
    for index, text in ipairs(strings) do
      assert.equal(text, module.ops[index].doc)
    end
  end)

  it("forms no macro with the template's text after it", function()
    local views = 'view "m4" { doc = "d", params = { "int dnl" } } view "vfm" { doc = "d" }'
    folder:write("m4.lua", support.MODULE .. views)
    folder:succeeds("viewfold generate m4.lua -o . && cc -fsyntax-only m4.c")
  end)
end)

describe("a description that is saved or run another way", function()
  local folder = support.scratch(before_each, after_each)
  local CLEAN = support.MODULE
    .. [==[
-- Größe
for name, text in pairs { b = "Été.", a = "Ünï.", C = "I." } do
  op(name) {
    doc = text .. [[ One
      paragraph.

      Another.]],
    params = { "float cut = 0.25", "int[] taps = {1, 2}" },
    dtypes = { "float32" },
  }
end
]==]
  local function output_of(source, path, environment)
    folder:write(path .. "/ops.lua", source)
    local quoted = support.quote("./" .. path)
    local command = "%s viewfold generate %s/ops.lua -o %s/out --target c,docs,tests"
    folder:succeeds(command:format(environment or "", quoted, quoted))
    return folder:files(path .. "/out")
  end

  it("gives the same output", function()
    local clean = output_of(CLEAN, "clean")
    support.contains(clean["ops.md"], "Été. One paragraph.\n\nAnother.")
    assert.same(clean, output_of("\239\187\191" .. CLEAN:gsub("\n", "\r\n"), "windows"))
    assert.same(clean, output_of(CLEAN:gsub("\n", "\r"), "-mac"))
    local spaced = CLEAN:gsub("  ", "\t"):gsub("cut = ", "  cut="):gsub("%[%] ", " [ ]  ")
    assert.same(clean, output_of(spaced, "it's a $path; with `é` and ?"))
    local environment = "export LC_ALL=tr_TR.UTF-8 LANG=de_DE POSIXLY_CORRECT=1 M4PATH=.;"
    assert.same(clean, output_of(CLEAN, "abroad", environment))
  end)

  it("is refused by name if it is not UTF-8", function()
    assert.equal(
      "ops.lua:2: error: this line is not UTF-8: save the file as UTF-8",
      folder:mistakes(support.MODULE .. "-- Gr\246\223e")
    )
    support.contains(folder:mistakes("\255\254m\0o\0"), "the file is UTF-16")
  end)

  it("is told of a no-break space or a curly quote", function()
    local stray = "ops.lua:1: error: unexpected symbol near a character outside ASCII"
    support.contains(folder:mistakes('module {\u{a0}prefix = "au" }'), stray)
    support.contains(folder:mistakes("module { prefix = “au” }"), stray)
    local source = support.MODULE .. 'view "v" { doc = "d", params = { "int\u{a0}k" } }'
    support.contains(folder:mistakes(source), '"int\\u{a0}k"')
  end)

  it("has its mistakes on the same lines", function()
    assert.matches("^ops.lua:3: ", folder:mistakes('module { prefix = "au" }\r\n\r\nview "v" {}'))
  end)
end)
