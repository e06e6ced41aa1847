#!/bin/sh
# Prints the symbols that a shared library exports, less the linker's and the sanitizers' own.
set -eu
${NM:?} -D --defined-only "$1" | awk '$3 !~ /^_/ { print $3 }' | LC_ALL=C sort
