#!/bin/sh
# The header of DLPack 1.0 and 1.1 has the versioned struct but no typedef for it, and later ones
# have both. A machine has only one release, so these stand in for the others.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/dlpack"

for declaration in \
  'struct DLManagedTensorVersioned { int flags; };' \
  'typedef struct DLManagedTensorVersioned { int flags; } DLManagedTensorVersioned;'; do
  printf '#define DLPACK_MAJOR_VERSION 1\n%s\n' "$declaration" >"$folder/dlpack/dlpack.h"
  # shellcheck disable=SC2086 # A compiler may come with flags.
  printf '#include "io/dlpack_abi.h"\nDLManagedTensorVersioned managed = {.flags = 1};\n' |
    ${CC:?} -x c -std=c11 -fsyntax-only -Wpedantic -Werror -I"$folder" -I"${top_srcdir:?}/src" -
done
