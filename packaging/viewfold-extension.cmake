# viewfold_add_extension(<name> DESCRIPTIONS <file>... [SOURCES <file>...] [TEMPLATES <folder>...])
#
# As viewfold_add_module, for the Python package <name>, which then needs no viewfold where it runs.
# It links the module with the runtime into one extension. It installs that as <name>/_viewfold,
# with the Python code that goes with it, and the stubs of <name>.numpy and <name>.torch.
macro(viewfold_add_extension name)
  viewfold_add_module(${name} MODULE ${ARGN})
  _viewfold_add_extension(${name} ${ARGN})
endmacro()

function(_viewfold_add_extension name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STANDALONE;PLAIN" "" "DESCRIPTIONS;SOURCES;TEMPLATES")
  get_target_property(package viewfold::viewfold VIEWFOLD_PYTHON_PACKAGE)
  if(arg_STANDALONE OR arg_PLAIN)
    message(FATAL_ERROR "An extension has the runtime, so it cannot be STANDALONE or PLAIN.")
  elseif(NOT EXISTS "${package}/_bundle/libruntime.a")
    message(FATAL_ERROR "viewfold_add_extension needs a viewfold that has its Python package.")
  endif()

  _viewfold_link_runtime(${name} "${package}/_bundle")
  _viewfold_install_stubs(${name} "${arg_DESCRIPTIONS}" "${arg_TEMPLATES}")
  file(GLOB code "${package}/_bundle/*.py" "${package}/_torch_*.py")
  install(TARGETS ${name} LIBRARY DESTINATION ${name}/_viewfold)
  install(FILES ${code} "${package}/_functions.py" "${package}/_native.pyi" "${package}/_types.pyi"
    DESTINATION ${name}/_viewfold)
endfunction()

function(_viewfold_link_runtime name bundle)
  get_target_property(headers viewfold::viewfold INTERFACE_INCLUDE_DIRECTORIES)
  get_target_property(needs viewfold::viewfold VIEWFOLD_RUNTIME_NEEDS)
  target_include_directories(${name} PRIVATE "${headers}")

  # The stock ops come first, so that the linker takes only those that the module refers to. The
  # runtime has stand-ins for the others.
  set_target_properties(${name} PROPERTIES
    LINK_LIBRARIES "${bundle}/libstock.a;${bundle}/libruntime.a;${needs}"
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${name}_extension"
    PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so)

  # All is hidden but Python's entry point and the module's table, so runtimes of several releases
  # can be in one process.
  set(exports "${CMAKE_CURRENT_BINARY_DIR}/${name}_extension/exports.map")
  file(CONFIGURE OUTPUT "${exports}"
    CONTENT "{ global: PyInit__native; *_${name}_module; local: *; };\n")
  target_link_options(${name} PRIVATE
    "LINKER:--undefined=PyInit__native,-Bsymbolic" "-Wl,--version-script=${exports}")
endfunction()

function(_viewfold_install_stubs name descriptions templates)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}_extension")
  list(TRANSFORM templates PREPEND "--templates=")
  add_custom_target(${name}_stubs ALL VERBATIM
    COMMAND "${VIEWFOLD_EXECUTABLE}" generate --name ${name} --target pyi -o "${folder}"
      ${templates} ${descriptions}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  foreach(dialect numpy torch)
    install(CODE "
      file(READ [[${folder}/${name}_${dialect}.pyi]] stub)
      string(REPLACE [[from viewfold import]] [[from ._viewfold import]] stub \"\${stub}\")
      file(WRITE [[${folder}/${dialect}.pyi]] \"\${stub}\")")
    install(FILES "${folder}/${dialect}.pyi" DESTINATION ${name})
  endforeach()
endfunction()
