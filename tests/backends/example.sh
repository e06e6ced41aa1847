#!/bin/sh
# Runs the example of a back end without strides, and with it the conformance suite.
set -eu

output=$("${top_builddir:?}/examples/backend/backend")
test "$output" = 'float32[2, 3]
[[1.0, 0.0, 3.0],
 [4.0, 0.0, 6.0]]
float32[3]
[5.0, 0.0, 9.0]
dense conforms'
