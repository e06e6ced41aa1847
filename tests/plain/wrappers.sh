#!/bin/sh
# Plain wrappers and views with each compiler that is here, their size, and the generator's messages.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"
PATH=${top_builddir:?}/bin:$PATH
here=$top_srcdir/tests/plain

plain() { viewfold generate "$@" --target plain -o .; }

# compiles FILE COMPILER FLAG...: it must print nothing.
compiles() {
  file=$1
  shift
  command -v "$1" >/dev/null || return 0
  succeeds "$@" -Wall -Wextra -pedantic -Wshadow -Wvla -I. -I"$here" -c "$file" -o compiled.o
  test ! -s "$work/output" || fail "$(cat "$work/output")"
}

compiles_everywhere() {
  compiles "$1" gcc -std=c99 "$2"
  compiles "$1" clang -std=c99
  compiles "$1" tcc
  compiles "$1" g++ -x c++ -std=c++11
  compiles "$1" clang++ -x c++ -std=c++11
  compiles "$1" x86_64-w64-mingw32-gcc -std=c99
}

# module NAME FIELDS: starts NAME.lua, with the rest from the standard input.
module() {
  echo "module { prefix = \"own\", $2 }" >"$1.lua"
  cat >>"$1.lua"
}
own='tensor = "own_geometry", adapter = "bare_adapter.h"'

succeeds plain "$here/wrapped.lua" "$here/view_formulas.lua"
compiles_everywhere wrapped.c -O0
succeeds plain "$here/by_hand.lua"
compiles_everywhere by_hand.c -O2

# Views need no tensor, and a stock formula is then a kernel on pointers.
module bare 'stock = { "softmax", "alias" }' </dev/null
succeeds plain bare.lua "$here/view_formulas.lua"
compiles_everywhere bare.c -O2
succeeds cat bare.h
said 'int own_softmax(float *result, const float *self, int64_t n);'
said 'int own_patches_view(own_geometry *result, const own_geometry *self, int64_t width);'

# No closure here has arguments, and the user's own formula stays a kernel on pointers.
module mixed "$own, stock = { \"t\" }" <<'END'
pointwise "twice" { doc = "Doubles.", dtypes = { "float32" }, formula = "2 * self" }
END
succeeds plain mixed.lua
compiles_everywhere mixed.c -O0
succeeds cat mixed.h
said 'int own_twice(float *result, const float *self, int64_t n);'

for view in transpose slice reshape flatten chunk; do
  module small "$own, stock = { \"$view\" }" <<'END'
op "peak" {
  doc = "A reduction.",
  kernel = "tensor",
  dtypes = { "float32" },
  params = { "float p" },
  single_dim = true,
  dim_offset = 1,
}
END
  succeeds plain small.lua
  lines=$(cat small.h small.c | wc -l)
  echo "one reduction and $view take $lines lines"
  [ "$lines" -le 500 ] || fail "that is too much"
  compiles small.c gcc -std=c99 -O2
done
succeeds cat small.c
said 'single_dim = true, dim_offset = 1'
said 'reduce = true, keepdim_offset = 2'

# mistake FIELDS DESCRIPTION MESSAGE
mistake() {
  echo "$2" | module wrong "$1"
  refuses plain wrong.lua
  said "$3"
}
mistake '' 'op "f" { doc = "F.", kernel = "tensor", dtypes = { "float32" } }' \
  'wrong.lua:2: error: op "f": it has no formula, so the target plain wraps a kernel on your own'
mistake 'stock = { "sort" }' '' 'wrong.lua:1: error: op "sort": it has no formula'
mistake "$own" 'op "f" { doc = "F.", dtypes = { "float32" } }' \
  'wrong.lua:2: error: op "f": the target plain needs a formula, or kernel = "tensor"'
mistake 'stock = { "values" }' '' 'wrong.lua:1: error: view "values": the target plain needs a view'
mistake '' 'view "extent" { doc = "E." }' "its C name own_extent is also one of the target plain's"
mistake 'stock = { "flip" }' 'view "flip_closure" { doc = "F." }' \
  'wrong.lua:2: error: view "flip_closure": its C name own_flip_closure is also one of "flip"'
