#!/bin/sh
# Runs the OpenCL example, and with it the conformance suite, on a real device.
set -eu

POCL_CACHE_DIR=$(mktemp -d)
trap 'rm -rf "$POCL_CACHE_DIR"' EXIT
# An OpenCL driver keeps its compiler's memory until the process ends.
ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0
export POCL_CACHE_DIR ASAN_OPTIONS

"${top_builddir:?}/examples/opencl/opencl" >"$POCL_CACHE_DIR/output"
diff - "$POCL_CACHE_DIR/output" <<'END'
float32[2, 3]
[[1.0, 0.0, 3.0],
 [4.0, 0.0, 6.0]]
float32[2]
[ 4.0, 10.0]
opencl conforms
END
