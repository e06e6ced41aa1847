#!/bin/sh
export CMAKE_GENERATOR='Ninja' build_tool=ninja
# shellcheck source=tests/downstream/cmake.sh
. "${top_srcdir:?}/tests/downstream/cmake.sh"
