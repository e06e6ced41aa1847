#!/bin/sh
# Runs the back end "opencl" on the machine's device, then as if that were a small one, and then
# without any. The program's groups "conformance" and "huge" take minutes, and are left out.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# PoCL would compile each program twice, for few work items and for many.
export POCL_CACHE_DIR="${POCL_CACHE_DIR:-$work/cache}" POCL_WORK_GROUP_SPECIALIZATION=0
# Its optimiser takes three quarters of the time.
[ -n "${VIEWFOLD_THOROUGH-}" ] || export POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
# An OpenCL driver keeps its compiler's memory until the process ends.
export ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0"
program=${top_builddir:?}/tests/backends/test_opencl

"$program" usual # Its status is 77, a skipped test, where there is no device.
"$top_builddir/tests/formulas/test_traps" opencl
POCL_MAX_WORK_GROUP_SIZE=6 VIEWFOLD_OPENCL_FLOAT64=0 "$program" small

mkdir "$work/no-drivers"
OCL_ICD_VENDORS=$work/no-drivers "$program" usual | grep 'there is no OpenCL platform'
VIEWFOLD_OPENCL_DEVICE=99 "$program" usual | grep 'is "99", but must be a number from 0 to'
