#!/bin/sh
# Plain kernels with each compiler and for each platform whose tools are here, and what they cost.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"
skip_without nm size
PATH=${top_builddir:?}/bin:$PATH
here=$top_srcdir/tests/plain
strict='-Wall -Wextra -Wpedantic -Wshadow -Wvla -Werror'

has() { command -v "$1" >/dev/null; }

# builds COMPILER FLAG...: it must print nothing, not even a note.
builds() {
  echo "$*"
  # shellcheck disable=SC2086 # The flags are meant to be split.
  "$@" $strict -I. "$here/layers.c" nn.c -o layers.exe -lm >printed 2>&1 || true
  if [ ! -f layers.exe ] || [ -s printed ]; then fail "$(cat printed)"; fi
}

# runs [EMULATOR...]
runs() {
  "$@" ./layers.exe >printed 2>&1 || true
  grep -q '^all is right' printed || fail "$(cat printed)"
  rm layers.exe
}

succeeds viewfold generate "$here/layers.lua" --name nn --target plain -o .
head -n 1 nn.c | grep -q "viewfold $(viewfold --version | awk '{ print $NF }') from layers.lua" ||
  fail "the first line does not say what made it"

sed -n '/ int softmax_loops/,/^}/p' nn.c | grep -q 'weight = vf_get_vec(result' ||
  fail "softmax computes each exp twice"

builds cc -std=c99 -O2 -fstack-usage && runs
cat ./*nn.su | awk -F '\t' '$2 >= 8192 || $3 == "dynamic" { print; bad = 1 } END { exit bad }' ||
  fail "a frame is too large"
builds cc -O0 && runs
if has c++; then builds c++ -x c++ -std=c++11 -O1 -march=native && runs; fi
if has tcc; then builds tcc && runs; fi
if has musl-gcc; then builds musl-gcc -std=c99 -O1 -march=native -static && runs; fi
if has x86_64-w64-mingw32-gcc; then builds x86_64-w64-mingw32-gcc -std=c99 -O1 && rm layers.exe; fi
if has aarch64-linux-gnu-gcc && has qemu-aarch64; then
  builds aarch64-linux-gnu-gcc -O2 -static && runs qemu-aarch64
fi
if has clang; then
  builds clang -std=c99 -O1 && runs
  echo 'int main(void) { return 0; }' >empty.c
  if clang -fsanitize=address empty.c -o empty 2>/dev/null; then
    builds clang -O0 -fsanitize=address,undefined -fno-sanitize-recover=all && runs
  fi
  if has node && clang --target=wasm32-wasi empty.c -o empty 2>/dev/null; then
    builds clang --target=wasm32-wasi -std=c99 -O1 -msimd128 && runs run_wasi
  fi
fi

for compiler in gcc clang; do
  for flag in -ffast-math -ffinite-math-only -funsafe-math-optimizations; do
    ! has $compiler || ! $compiler -O2 $flag -fsyntax-only nn.c 2>/dev/null ||
      fail "$compiler takes $flag"
  done
done

cat >one.lua <<'END'
module { prefix = "nn" }
op "rms_norm" {
  doc = "Scales a lane to a root mean square of 1, and then by weight.",
  params = { "tensor weight", "float eps = 1e-6" },
  reduce = false,
  dtypes = { "float32" },
  formula = "self * rsqrt(mean(self^2) + eps) * weight",
}
END
succeeds viewfold generate one.lua --target plain -o .
grep -qF 'int nn_rms_norm(float *result, const float *self, const float *weight, double eps, int64_t n);' \
  one.h || fail "the signature is not the manual's"
succeeds cc -O2 -c one.c
lines=$(cat one.h one.c | wc -l)
bytes=$(size -A one.o | awk '/^\.text/ { total += $2 } END { print total }')
echo "one rms_norm takes $lines lines and $bytes bytes"
if [ "$lines" -gt 500 ] || [ "$bytes" -gt 8000 ]; then fail "that is too much"; fi
nm one.o >symbols
! grep -E ' [A-TV-Z] ' symbols | grep -v ' nn_' || fail "a symbol lacks the prefix"
! grep -E ' U (vf_|.*alloc$|free$|fe[a-z]*except|__atomic)' symbols || fail "it needs those"
! size -A one.o | grep -E '^\.t?(data|bss) +[1-9]' || fail "it has state"
