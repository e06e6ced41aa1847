#!/bin/sh
# Runs the programs in $ISA_TESTS again under each instruction set below the machine's best.
set -eu

case $(uname -m) in
  x86_64 | amd64) ;;
  *) exit 77 ;;
esac

isas='baseline avx2'
[ ! -r /proc/cpuinfo ] || grep -q avx512f /proc/cpuinfo || isas=baseline

for isa in $isas; do
  for program in ${ISA_TESTS:?}; do
    echo "VIEWFOLD_ISA=$isa $program"
    VIEWFOLD_ISA=$isa "${top_builddir:?}/$program"
  done
done
