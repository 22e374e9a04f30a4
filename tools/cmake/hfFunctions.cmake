# What a project gets from find_package(hf), FetchContent or add_subdirectory, beside the targets
# hf::hfc and hf::runtime.

# Makes `output` from the .hf file, again whenever hfc or any file that it uses has changed.
function(_hf_emit output file)
  cmake_path(GET output PARENT_PATH folder)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND hf::hfc emit "${file}" -o "${output}" --depfile "${output}.d" ${ARGN}
    DEPENDS "${file}" hf::hfc
    DEPFILE "${output}.d"
    COMMENT "Compiling ${file}"
    VERBATIM)
endfunction()

# hf_add_executable(NAME FILE.hf [SOURCE...]): a stand-alone program. The sources define its extern
# functions.
function(hf_add_executable name file)
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  cmake_path(GET file PARENT_PATH source_folder)
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${name}.hf.dir/${name}.cpp")
  _hf_emit("${generated}" "${file}")
  add_executable(${name} "${generated}" ${ARGN})
  target_include_directories(${name} PRIVATE "${source_folder}")
  target_link_libraries(${name} PRIVATE hf::runtime)
endfunction()

# hf_add_library(NAME FILE.hf [CLASS CLASS_NAME]): what links NAME can #include "NAME.h".
function(hf_add_library name file)
  cmake_parse_arguments(PARSE_ARGV 2 given "" CLASS "")
  if(given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hf_add_library: unexpected arguments: ${given_UNPARSED_ARGUMENTS}")
  endif()
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  cmake_path(GET file PARENT_PATH source_folder)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.hf.dir")
  set(options --library)
  if(given_CLASS)
    list(APPEND options --class ${given_CLASS})
  endif()
  _hf_emit("${folder}/${name}.h" "${file}" ${options})
  add_custom_target(${name}_header DEPENDS "${folder}/${name}.h")
  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_header)
  target_include_directories(${name} INTERFACE "${folder}" "${source_folder}")
  target_link_libraries(${name} INTERFACE hf::runtime)
endfunction()
