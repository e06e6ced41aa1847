# shellcheck shell=sh
# What the tests of CMake's generators share.
# shellcheck source=tests/downstream/project.sh
. "${top_srcdir:?}/tests/downstream/project.sh"
skip_without cmake "${build_tool:?}"

configure() { cmake -B build -DCMAKE_BUILD_TYPE=None; }
build() { cmake --build build -j4; }
run_tests() { ctest --test-dir build --no-tests=error --output-on-failure; }

add_second_module() {
  cat >>CMakeLists.txt <<'END'
find_package(viewfold 0.1 REQUIRED)
viewfold_add_module(more STATIC DESCRIPTIONS prefix.lua views.lua TEMPLATES own SOURCES more_views.c)
add_executable(both both.c)
target_link_libraries(both audio_ops more)
END
}

install_into 'moved prefix'
check_project cmake 'my projects/audio'
