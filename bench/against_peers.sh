#!/bin/sh
# The benchmarks that need PyTorch, NumPy and Bottleneck. It runs in the build folder.
# PEERS is a Python that has them; by default, python3.
set -eu

source=$(dirname "$0")
python=${PEERS:-python3}

if ! "$python" -c 'import torch, numpy, bottleneck' 2>/dev/null; then
  bench/calls
  printf '\n%s\n' "$python lacks PyTorch, NumPy or Bottleneck. Name one that has them: make bench PEERS=..."
  exit
fi

torch=$("$python" -c 'import torch; print(torch.__path__[0])')
prefix=$("$python" -c 'import sys; print(sys.prefix)') # where conda keeps libtorch
# shellcheck disable=SC2086 # CXX may hold flags
${CXX:?} -std=c++20 -O2 -DWITH_TORCH "$source/calls.cc" -o bench/calls_with_torch \
  -I"$source/../src/include" -I"$source/../generated" \
  -isystem "$torch/include" -isystem "$prefix/include" \
  -L.libs -L"$torch/lib" -Wl,--allow-shlib-undefined \
  -Wl,-rpath,"$PWD/.libs" -Wl,-rpath,"$prefix/lib" -Wl,-rpath,"$torch/lib" \
  -lviewfold -ltorch_cpu -lc10
bench/calls_with_torch

export PYTHONPATH=python PYTHONDONTWRITEBYTECODE=1
"$python" "$source/small_calls.py"
"$python" "$source/corners.py"
"$python" "$source/peers.py" --chart bench/speed.svg
"$python" "$source/peers.py" --keep-freed
"$python" "$source/peers.py" --threads 2

for module in formulas axes; do
  bin/viewfold generate "$source/$module.lua" -o bench
  # shellcheck disable=SC2086 # CC may hold flags
  ${CC:?} -O2 -shared -fPIC "bench/$module.c" -o "bench/$module.so" \
    -I"$source/../src/include" -I"$source/../generated" -L.libs -lviewfold -lm
done
"$python" "$source/growth.py" bench/axes.so
formulas() { "$python" "$source/formulas.py" bench/formulas.so "$@"; }
formulas
formulas --keep-freed
formulas --threads 2
formulas --gradients

if grep -qs avx512f /proc/cpuinfo; then
  (
    export VIEWFOLD_ISA=avx2 ATEN_CPU_CAPABILITY=avx2 ONEDNN_MAX_CPU_ISA=AVX2
    "$python" "$source/peers.py"
    formulas
  )
fi

VIEWFOLD=bin/viewfold "$source/generator.sh" "$torch/../torchgen/packaged/ATen/native/native_functions.yaml"
