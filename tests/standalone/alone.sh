#!/bin/sh
# What a module that stands alone takes from the program around it, and what it adds.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"
skip_without nm size
PATH=${top_builddir:?}/bin:$PATH
strict='-Wall -Wextra -Wpedantic -Werror'

cat >one.lua <<'END'
module { prefix = "nn" }
op "rms_norm" {
  doc = "Scales each lane to a root mean square of 1, and then by weight.",
  params = { "tensor weight", "float eps = 1e-6" },
  reduce = false,
  dtypes = { "float32" },
  formula = "self * rsqrt(mean(self^2) + eps) * weight",
}
END
succeeds viewfold generate one.lua --target standalone -o .
succeeds cc -O2 -c one.c
bytes=$(size one.o | awk 'NR == 2 { print $4 }')
echo "one rms_norm takes $bytes bytes"
test "$bytes" -lt 100000 || fail "that is too much"

# Every stock op and view that the generator takes, so every file that can be joined. Two that gave
# one name to different things would not compile together. Generating code would take minutes.
for module in "$top_srcdir"/gen/ops/*.lua; do viewfold describe "$module"; done |
  awk 'BEGIN { print "module { prefix = \"all\", stock = {" }
    $1 != "C" && $2 != "tensor" && $3 !~ /^values\(/ { sub(/\(.*/, "", $3); print "\"" $3 "\"," }
    END { print "} }" }' >all.lua
succeeds viewfold generate all.lua --target standalone -o .
# shellcheck disable=SC2086 # The flags are meant to be split.
succeeds cc -std=c11 $strict -Wmissing-prototypes -DVF_BASELINE_ONLY -fsyntax-only all.c
! grep '#include *"all_kernels.h"' all_kernels.h || fail "a file includes itself"

# Without optimisation, nothing that a module mentions is dropped.
succeeds viewfold generate "$top_srcdir/tests/standalone/twin.lua" --target standalone -o .
succeeds cc -DVF_BASELINE_ONLY -c twin.c
for pair in one:nn twin:twin; do
  nm "${pair%:*}.o" >symbols
  ! grep -E ' [A-TV-Z] ' symbols | grep -v " ${pair#*:}_" || fail "a symbol lacks the prefix"
  ! grep -E ' U (vf_|.*alloc$|free$|pthread|GOMP|getenv)' symbols || fail "it needs those"
  ! size -A "${pair%:*}.o" | grep -E '^\.(data|bss|tdata) +[1-9]' || fail "it has state"
  ! size -A "${pair%:*}.o" | grep -E '^\.tbss +[0-9]{2}' || fail "a thread has more than a pointer"
done

# The other files that can be joined, and a handwritten kernel in C++.
echo 'module { prefix = "back", stock = { "sort_backward" } }' >back.lua
succeeds viewfold generate back.lua --target standalone -o .
succeeds cc -DVF_BASELINE_ONLY -c back.c
! nm back.o | grep -E ' [A-TV-Z] | U vf_' | grep -v ' back_' || fail "a symbol lacks the prefix"
printf '%s\n' '#include "twin_kernels.h"' \
  'void *ask(vf_call *call) { return vf_scratch(call, 1); }' >kernel.cc
# shellcheck disable=SC2086
! command -v c++ >/dev/null || succeeds c++ -std=c++17 $strict -c kernel.cc

# WebAssembly has no flag for an overflow, so there every lane takes the widest kernel.
mkdir flagless
printf '%s\n' '#include_next <fenv.h>' '#undef FE_OVERFLOW' '#undef FE_UNDERFLOW' >flagless/fenv.h
echo 'module { prefix = "wide", stock = { "mean" } }' >wide.lua
cat >mean.c <<'END'
#include "wide.h"
int main(void) {
  float items[] = {3e38F, 3e38F}, mean = 0;
  wide_tensor x = wide_row_major(items, WIDE_FLOAT32, WIDE_INTS(2));
  wide_tensor y = {&mean, WIDE_FLOAT32, 0, {0}, {0}};
  return wide_mean(NULL, &y, &x, WIDE_ALL_AXES, false, WIDE_AUTO) || mean != items[0];
}
END
succeeds viewfold generate wide.lua --target standalone -o .
succeeds cc -isystem flagless -DVF_BASELINE_ONLY mean.c wide.c -o mean -lm
succeeds ./mean

# Named axes bring in headers that are read once for each instance.
succeeds viewfold generate "$top_srcdir/tests/standalone/scales.lua" --target standalone -o .
# shellcheck disable=SC2086
succeeds cc $strict -DVF_BASELINE_ONLY -I. "$top_srcdir/tests/standalone/scales_main.c" scales.c -o scales -lm
succeeds ./scales

# Two headers with one prefix, and a third with another.
succeeds viewfold generate "$top_srcdir/tests/standalone/fused.lua" --target standalone -o .
cat >user.c <<'END'
#include "fused.h"
#include "one.h"
#include "twin.h"
int use(nn_tensor *x) { return nn_rms_norm(NULL, x, x, NN_INTS(0, -1), x, 1e-6) + TWIN_NONE.kind; }
END
for compiler in 'gcc -std=c11' 'clang -std=c11' 'g++ -x c++ -std=c++17' 'clang++ -x c++ -std=c++17'; do
  # shellcheck disable=SC2086
  ! command -v "${compiler%% *}" >/dev/null || succeeds $compiler $strict -fsyntax-only user.c
done
# shellcheck disable=SC2086
! command -v clang >/dev/null || succeeds clang -std=c11 $strict -fsyntax-only one.c
! grep -i vf_ one.h || fail "the header has a name of the library's"
