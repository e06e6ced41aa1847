#!/bin/sh
# Random formulas against a plain evaluator. VIEWFOLD_TEST_SEED gives others. By default a few are
# compiled quickly, for one instruction set. VIEWFOLD_FORMULAS=N compiles N of them as a user would,
# and runs them on each instruction set.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if [ -n "${VIEWFOLD_FORMULAS-}" ]; then
  count=$VIEWFOLD_FORMULAS flags=-O2 isas='baseline avx2 avx512'
else
  count=20 flags='-O0 -g0 -DVF_BASELINE_ONLY' isas=baseline
fi

sed "s/^local SEED, COUNT = .*/local SEED, COUNT = ${VIEWFOLD_TEST_SEED:-1}, $count/" \
  "$top_srcdir/tests/formulas/random.lua" >random.lua
"$top_builddir/bin/viewfold" generate random.lua -o . --target c,docs

# shellcheck disable=SC2086 # These variables hold several words.
{
  ${CC:?} ${CFLAGS-} $flags -I"$top_srcdir/src/include" -I"$top_srcdir/generated" -c random.c
  "$top_builddir/libtool" --silent --tag=CC --mode=link $CC ${CFLAGS-} ${LDFLAGS-} -no-install \
    -o compare random.o "$top_builddir/tests/formulas/libcompare.la"
}

for isa in $isas; do
  VIEWFOLD_ISA=$isa ./compare >output 2>&1 || {
    cat output
    sed -n 's/^\[  FAILED  \] \([a-z0-9]*_[0-9]*\)$/\1/p' output | sort -u | while read -r op; do
      echo "$op, on $isa:"
      sed -n "/^## .$op.\$/,/^second =/p" random.md | grep '^[a-z0-9]* = '
    done
    exit 1
  }
  cat output
done
