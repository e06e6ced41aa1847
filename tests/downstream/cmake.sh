# shellcheck shell=sh
# What the tests of CMake's generators share.
# shellcheck source=tests/downstream/project.sh
. "${top_srcdir:?}/tests/downstream/project.sh"
skip_without cmake "${build_tool:?}"

configure() { cmake -B build -DCMAKE_BUILD_TYPE=None; }
build() { cmake --build build -j4; }
run_tests() { ctest --test-dir build --no-tests=error --output-on-failure; }

build_file=CMakeLists.txt
add_second_module() {
  cat >>CMakeLists.txt <<'END'
find_package(viewfold 0.1 REQUIRED)
viewfold_add_module(more STATIC DESCRIPTIONS prefix.lua views.lua TEMPLATES own SOURCES more_views.c)
add_executable(both both.c)
target_link_libraries(both audio_ops more)
END
}

install_into 'moved prefix=1'
check_project cmake 'my projects/job=linux/audio'

# A project that has enabled only C++.
mkdir "$work/cxx" && cd "$work/cxx" || exit
cp "$OLDPWD/prefix.lua" "$OLDPWD/views.lua" "$OLDPWD/more_views.c" .
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(cxx LANGUAGES CXX)
find_package(viewfold REQUIRED)
viewfold_add_module(more DESCRIPTIONS prefix.lua views.lua SOURCES more_views.c)
add_executable(main main.cpp)
target_link_libraries(main more)
END
printf '#include "more.h"\nint main() { return more_more_module.op_count != 1; }\n' >main.cpp
succeeds configure
succeeds build
succeeds build/main
