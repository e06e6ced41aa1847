#!/bin/sh
# Random formulas against a plain evaluator, compiled as a user would. With VIEWFOLD_THOROUGH or
# VIEWFOLD_FORMULAS they have kernels for each instruction set.
# VIEWFOLD_TEST_SEED gives others, and VIEWFOLD_FORMULAS=N gives N of them.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

sed "s/^local SEED, COUNT = .*/local SEED, COUNT = ${VIEWFOLD_TEST_SEED:-1}, ${VIEWFOLD_FORMULAS:-12}/" \
  "$top_srcdir/tests/formulas/random.lua" >random.lua
"$top_builddir/bin/viewfold" generate random.lua -o . --target c,docs

flags=-DVF_BASELINE_ONLY isas=baseline
[ -z "${VIEWFOLD_THOROUGH-}${VIEWFOLD_FORMULAS-}" ] || flags='' isas='baseline avx2 avx512'

# shellcheck disable=SC2086 # These variables hold several words.
{
  ${CC:?} ${CFLAGS-} $flags -O2 -g0 -I"$top_srcdir/src/include" -I"$top_srcdir/generated" -c random.c
  "$top_builddir/libtool" --silent --tag=CC --mode=link $CC ${CFLAGS-} ${LDFLAGS-} -no-install \
    -o compare random.o "$top_builddir/tests/formulas/libcompare.la"
}

for isa in $isas; do
  VIEWFOLD_ISA=$isa ./compare >output 2>&1 || {
    cat output
    sed -n 's/^\[  FAILED  \] \([a-z0-9]*_[0-9]*\)$/\1/p' output | sort -u | while read -r op; do
      echo "$op, on $isa:"
      sed -n "/^## .$op.\$/,/^## /p" random.md | grep '^[a-z0-9]* = '
    done
    exit 1
  }
  cat output
done
