# How our own targets are compiled. A first use of tools/hfc waits for all of it, so it is tuned for
# the time that it takes.

# In these configurations nothing is optimised, and each file is compiled on its own.
set(HF_PLAIN_CONFIGS Debug Dev)
if(CMAKE_BUILD_TYPE IN_LIST HF_PLAIN_CONFIGS)
  option(HF_UNITY "Compile each folder as one translation unit" OFF)
else()
  option(HF_UNITY "Compile each folder as one translation unit" ON)
endif()
option(HF_WERROR "Treat warnings as errors" OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${HF_WERROR}>:-Werror>)
if(HF_UNITY)
  # g++ takes a source that is included for a header.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()

# hf_optimize(FLAG...): for the targets that follow in this directory, whatever the build type of a
# project that includes us.
function(hf_optimize)
  string(JOIN "," plain ${HF_PLAIN_CONFIGS})
  foreach(flag IN LISTS ARGN)
    add_compile_options("$<$<NOT:$<CONFIG:${plain}>>:${flag}>")
  endforeach()
endfunction()

# hf_copy_of_library(VARIABLE LIBRARY SYMBOL...): sets the variable to an object file with as much of
# a static C library as those functions need. They are hidden and all else is local, so that it can go
# into a shared library, and they are weak, so that a program may link the library too.
function(hf_copy_of_library variable library)
  find_library(HF_STATIC_${library} lib${library}.a REQUIRED)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${library}.o")
  list(TRANSFORM ARGN PREPEND --require-defined= OUTPUT_VARIABLE needed)
  list(TRANSFORM ARGN PREPEND --keep-global-symbol= OUTPUT_VARIABLE kept)
  list(TRANSFORM ARGN PREPEND --weaken-symbol= OUTPUT_VARIABLE weak)
  list(JOIN ARGN ", " names)
  file(CONFIGURE OUTPUT "${object}.s" CONTENT ".hidden ${names}\n")
  find_program(HF_GNU_LINKER NAMES ld.bfd ld REQUIRED)
  add_custom_command(
    OUTPUT "${object}"
    COMMAND "${CMAKE_C_COMPILER}" -c "${object}.s" -o "${object}.hidden"
    COMMAND "${HF_GNU_LINKER}" -r --gc-sections -z noexecstack ${needed} "${object}.hidden"
            "${HF_STATIC_${library}}" -o "${object}"
    COMMAND "${CMAKE_OBJCOPY}" ${kept} "${object}"
    COMMAND "${CMAKE_OBJCOPY}" ${weak} "${object}"
    DEPENDS "${HF_STATIC_${library}}" "${object}.s"
    VERBATIM)
  set(${variable} "${object}" PARENT_SCOPE)
endfunction()

# hf_unify(DIRECTORY): for the targets there and below, makes one translation unit of each folder of
# sources. A target opts out by setting UNITY_BUILD.
function(hf_unify directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_property(decided TARGET ${target} PROPERTY UNITY_BUILD SET)
    if(decided OR NOT type MATCHES "EXECUTABLE|STATIC_LIBRARY|OBJECT_LIBRARY")
      continue()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${directory}")
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    hf_unify("${child}")
  endforeach()
endfunction()
