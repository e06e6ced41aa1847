#!/bin/sh
# The lazy example takes the host's training steps, and downloads nothing but each one's loss.
set -eu

output=$("${top_builddir:?}/examples/backend/lazy/train")
test "$output" = 'losses on host: 1.928 1.762 1.668
losses on lazy: 1.928 1.762 1.668
12 bytes were downloaded
vf_backend_sync: lazy: an earlier call of embed had a position outside its axis'
