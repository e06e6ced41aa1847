#!/bin/sh
# Each public header compiles alone, and twice over, as C11 and as C++17.
# Those in detail/ are parts of these, and most make sense only inside them.
# VF_ISA_BODY is for each_isa.h.
set -eu

# shellcheck disable=SC2086 # A compiler may come with flags.
compiles() {
  printf '#define VF_ISA_BODY <stddef.h>\n#include <viewfold/%s>\n' "$1" "$1" | {
    cat
    echo 'int main(void) { return 0; }'
  } | $2 -x "$3" -std="$4" -fsyntax-only -Wall -Wextra -Wpedantic -Werror \
    -I"${top_srcdir:?}/src/include" -I"$top_srcdir/generated" -
}

status=0
for path in ${PUBLIC_HEADERS:?}; do
  header=${path##*/}
  echo "$header"
  compiles "$header" "${CC:?}" c c11 || status=1
  compiles "$header" "${CXX:?}" c++ c++17 || status=1
done
exit $status
