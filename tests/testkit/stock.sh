#!/bin/sh
# Every stock op keeps every law, and none is skipped for want of arguments.
set -eu

for description in "${top_srcdir:?}"/gen/ops/*.lua; do
  output=$("${top_builddir:?}/tests/testkit/$(basename "$description" .lua)_test" 2>&1) || failed=yes
  case $output in *SKIPPED*) failed=yes ;; esac
  printf '%s\n' "$output"
done
[ -z "${failed-}" ]
