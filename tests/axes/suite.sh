#!/bin/sh
# The generated suite invents calls for every op and view with named axes, and skips none.
set -eu

output=$("${top_builddir:?}/tests/axes/shaped_test" 2>&1) || failed=yes
case $output in *SKIPPED*) failed=yes ;; esac
printf '%s\n' "$output"
[ -z "${failed-}" ]
