cmake_minimum_required(VERSION 3.22)
project(hf VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
endif()
include(tools/cmake/Build.cmake)

# The build tree is laid out like an installed one, so hfc finds its files in one way.
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include" "${PROJECT_BINARY_DIR}/share/hf")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/hf" "${PROJECT_BINARY_DIR}/include/hf" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/stdlib" "${PROJECT_BINARY_DIR}/share/hf/stdlib" SYMBOLIC)

# Generated code relies on these: floats round as written, and an endless loop is not undefined.
set(HF_PROGRAM_FLAGS "-ffp-contract=off -fno-finite-loops -fno-math-errno")
# What a program must link besides libhf_runtime.a.
set(HF_RUNTIME_LINK_FLAGS "-lz")

set(folders runtime compiler format1 python)
if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  list(APPEND folders tests)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
  if(HF_UNITY)
    hf_unify("${PROJECT_SOURCE_DIR}/${folder}")
  endif()
endforeach()

# For other projects: hf::hfc, hf::runtime, hf_add_executable and hf_add_library.
add_library(hf_program INTERFACE)
separate_arguments(flags UNIX_COMMAND "${HF_PROGRAM_FLAGS}")
target_compile_options(hf_program INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>"
                       $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fbracket-depth=4096>)
target_compile_features(hf_program INTERFACE cxx_std_20)
target_include_directories(hf_program INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(hf_program INTERFACE hf_runtime)
set_target_properties(hf_program PROPERTIES EXPORT_NAME runtime)
add_library(hf::runtime ALIAS hf_program)
add_executable(hf::hfc ALIAS hfc)
include(tools/cmake/hfFunctions.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/Install.cmake)
endif()
