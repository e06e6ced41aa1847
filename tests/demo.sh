#!/bin/sh
# The demo's figures on its own data, worked out separately, and its answer to a bad file.
set -eu
demo=${top_builddir:?}/examples/demo/demo

output=$("$demo")
printf '%s\n' "$output"
for expected in 'x has mean 44.325 ' 'standard deviation 0.999997' '-0.9129' '19.25' \
  'every_nth(dim=-1, n=3).transpose(dim0=0, dim1=-1)'; do
  printf '%s\n' "$output" | grep -qF -e "$expected" || { echo "missing: $expected"; exit 1; }
done

if complaint=$("$demo" "$0" 2>&1); then
  echo 'a shell script passed for a .npy file'
  exit 1
fi
printf '%s\n' "$complaint" | grep 'not a .npy file'
