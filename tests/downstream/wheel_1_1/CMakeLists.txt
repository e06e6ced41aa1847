cmake_minimum_required(VERSION 3.20)
project(old_ops LANGUAGES C)

find_package(viewfold REQUIRED)
viewfold_add_module(old_ops SHARED DESCRIPTIONS old_ops.lua SOURCES kernels.c)

# The library needs no search path for the runtime: importing viewfold has loaded that already.
install(TARGETS old_ops LIBRARY DESTINATION old_ops)

add_custom_target(stubs ALL VERBATIM COMMAND "${VIEWFOLD_EXECUTABLE}" generate
  "${PROJECT_SOURCE_DIR}/old_ops.lua" --target pyi -o "${PROJECT_BINARY_DIR}")
install(FILES "${PROJECT_BINARY_DIR}/old_ops.pyi" DESTINATION old_ops RENAME __init__.pyi)
install(FILES "${PROJECT_BINARY_DIR}/old_ops_numpy.pyi" DESTINATION old_ops RENAME numpy.pyi)
install(FILES "${PROJECT_BINARY_DIR}/old_ops_torch.pyi" DESTINATION old_ops RENAME torch.pyi)

if(NOT SKBUILD)
  enable_testing()
  add_executable(test_old_ops test.c)
  target_link_libraries(test_old_ops PRIVATE old_ops)
  add_test(NAME old_ops COMMAND test_old_ops)
endif()
