# viewfold_add_module(<name> [STATIC | SHARED | MODULE | OBJECT] [STANDALONE | PLAIN]
#                     DESCRIPTIONS <file>... [SOURCES <file>...] [TEMPLATES <folder>...])
#
# Adds the library <name>, made of SOURCES and the wrappers that DESCRIPTIONS generate. Whatever
# links it can include "<name>.h". A fold's header is looked for in the current source folder.
# STANDALONE and PLAIN choose those targets, whose modules link libm in place of viewfold.
macro(viewfold_add_module)
  # A project with only C++ would skip the C sources in silence. A function cannot enable a language.
  if(NOT CMAKE_C_COMPILER_LOADED)
    enable_language(C)
  endif()
  _viewfold_add_module(${ARGV})
endmacro()

function(_viewfold_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STANDALONE;PLAIN" "" "DESCRIPTIONS;SOURCES;TEMPLATES")
  set(type "${arg_UNPARSED_ARGUMENTS}")
  if(NOT type MATCHES "^(STATIC|SHARED|MODULE|OBJECT)?$" OR NOT arg_DESCRIPTIONS
      OR (arg_STANDALONE AND arg_PLAIN))
    message(FATAL_ERROR "usage: viewfold_add_module(<name> [STATIC | SHARED | MODULE | OBJECT] "
      "[STANDALONE | PLAIN] DESCRIPTIONS <file>... [SOURCES <file>...] [TEMPLATES <folder>...])")
  elseif(NOT VIEWFOLD_EXECUTABLE)
    message(FATAL_ERROR "The command viewfold was not found: set VIEWFOLD_EXECUTABLE.")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}_generated")
  set(stem "${folder}/${name}")
  set(generate "${VIEWFOLD_EXECUTABLE}" generate --name "${name}" -o "${folder}")
  set(outputs "${stem}.c" "${stem}.h" "${stem}_kernels.h")
  set(runtime viewfold::viewfold)
  if(arg_STANDALONE)
    list(APPEND generate --target standalone)
    set(runtime m)
  elseif(arg_PLAIN)
    list(APPEND generate --target plain)
    list(REMOVE_ITEM outputs "${stem}_kernels.h")
    set(runtime m)
  endif()
  set(descriptions "")
  foreach(description IN LISTS arg_DESCRIPTIONS)
    cmake_path(ABSOLUTE_PATH description NORMALIZE)
    list(APPEND descriptions "${description}")
  endforeach()
  foreach(templates IN LISTS arg_TEMPLATES)
    cmake_path(ABSOLUTE_PATH templates NORMALIZE)
    list(APPEND generate -T "${templates}")
  endforeach()

  # An output that did not change keeps its date, so the stamp stands for the run. The depfile lists
  # the templates, their folders and the files of the generator.
  add_custom_command(
    OUTPUT "${stem}.stamp"
    BYPRODUCTS ${outputs}
    COMMAND ${generate} ${descriptions} --stamp "${stem}.stamp" --depfile "${stem}.d"
    DEPENDS ${descriptions}
    DEPFILE "${stem}.d"
    COMMENT "Generating the viewfold module ${name}"
    VERBATIM)

  # Only Ninja notices by itself that a byproduct is gone.
  set(recover "")
  if(NOT CMAKE_GENERATOR MATCHES "Ninja")
    list(JOIN outputs ";&&;test;-f;" each_output)
    set(recover COMMAND test -f ${each_output} || ${generate} ${descriptions})
  endif()

  # One target owns the command, or a parallel make would run it for each that needs it.
  add_custom_target(${name}_generate ${recover} DEPENDS "${stem}.stamp" VERBATIM)

  add_library(${name} ${type} "${stem}.c" ${arg_SOURCES})
  add_dependencies(${name} ${name}_generate)
  target_compile_features(${name} PRIVATE c_std_11)
  target_include_directories(${name}
    PUBLIC "$<BUILD_INTERFACE:${folder}>"
    PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  if(arg_STANDALONE OR arg_PLAIN)
    # Its header includes the adapter, if it has one.
    target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
  endif()
  target_link_libraries(${name} PUBLIC ${runtime})
endfunction()
