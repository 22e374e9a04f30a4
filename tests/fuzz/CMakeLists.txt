# The checks in this folder, under ASan and UBSan. docs/testing.md says how to run them.
set(runtime ${PROJECT_SOURCE_DIR}/runtime)

# hf_sanitized_library(NAME SANITIZERS SOURCE...): a second build of sources that have a target already.
function(hf_sanitized_library name sanitizers)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} PUBLIC ${runtime} ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PUBLIC -D_GLIBCXX_ASSERTIONS -fsanitize=${sanitizers}
                         -fno-sanitize=vptr -fno-sanitize-recover=all)
  # With much address randomisation, older ASans crash at the start of a position-independent program.
  target_link_options(${name} PUBLIC -fsanitize=${sanitizers} -no-pie)
  target_link_libraries(${name} PUBLIC z unistring)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# A short seeded run, with any compiler. That of the front end is in tests/sema.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${runtime}/hf/io/*.cpp ${runtime}/hf/values/*.cpp ${runtime}/hf/threads/*.cpp
     ${runtime}/hf/formats/*.cpp ${PROJECT_SOURCE_DIR}/compiler/infer/*.cpp)
hf_sanitized_library(hf_sanitized_readers address,undefined ${sources}
                     ${runtime}/hf/system/system.cpp ${runtime}/hf/system/fingerprint.cpp
                     ${runtime}/hf/system/library.cpp ${runtime}/hf/zones/zones.cpp
                     ${runtime}/hf/checkpoint/file.cpp ${runtime}/cluster/protocol/wire.cpp)
add_executable(fuzz_test seeded_test.cpp)
target_link_libraries(fuzz_test PRIVATE hf_sanitized_readers GTest::gtest_main)
add_test(NAME fuzz COMMAND fuzz_test)

# stores.hf, with sizes so small that its structures change their ways within a few rows.
# It takes a minute to compile, so the slow tests of e2e/stored_plans build it themselves.
set(HF_FUZZ_HFC hfc CACHE STRING "The compiler that writes the C++ of stores.hf")
add_custom_command(OUTPUT stores_flow.h DEPENDS stores.hf ${HF_FUZZ_HFC} VERBATIM
                   COMMAND ${HF_FUZZ_HFC} emit ${CMAKE_CURRENT_SOURCE_DIR}/stores.hf --library -o stores_flow.h)
add_custom_target(stores_flow ALL DEPENDS stores_flow.h)  # clang-tidy reads it.
set(sources)
foreach(folder analytics exchange host multiway skew state timeline)
  file(GLOB more CONFIGURE_DEPENDS ${runtime}/hf/${folder}/*.cpp)
  list(APPEND sources ${more})
endforeach()
list(APPEND sources ${runtime}/hf/checkpoint/state.cpp)
hf_sanitized_library(hf_sanitized_stores address,undefined ${sources})
set_target_properties(hf_sanitized_stores PROPERTIES EXCLUDE_FROM_ALL ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(hf_sanitized_stores PUBLIC HF_TINY_SIZES)
# These checks are most of the time that it takes to compile, and ASan finds what they would.
target_compile_options(hf_sanitized_stores PUBLIC -fno-sanitize=null,alignment,pointer-overflow)
target_link_libraries(hf_sanitized_stores PUBLIC hf_sanitized_readers)
add_executable(stores_test EXCLUDE_FROM_ALL stores_test.cpp stores_flow.h)
target_include_directories(stores_test SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(stores_test stores_flow)
target_link_libraries(stores_test PRIVATE hf_sanitized_stores GTest::gtest_main)

option(HF_FUZZ "Build the libFuzzer targets, which need clang" OFF)
if(NOT HF_FUZZ)
  return()
endif()
add_compile_options(-O1 -gline-tables-only)

# hf_fuzz_target(NAME SOURCE LIBRARY): fuzz_NAME, which runs check_NAME.
function(hf_fuzz_target name source library)
  add_executable(fuzz_${name} ${source})
  target_compile_definitions(fuzz_${name} PRIVATE HF_FUZZ_CHECK=check_${name}
                             HF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE ${library})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${runtime}/hf/*.cpp ${PROJECT_SOURCE_DIR}/compiler/infer/*.cpp)
hf_sanitized_library(hf_fuzzed_runtime fuzzer-no-link,address,undefined ${sources}
                     ${runtime}/cluster/protocol/wire.cpp)
target_compile_definitions(hf_fuzzed_runtime PUBLIC HF_TINY_SIZES)
foreach(name csv json checkpoint)
  hf_fuzz_target(${name} readers.cpp hf_fuzzed_runtime)
endforeach()
hf_fuzz_target(wire wire.cpp hf_fuzzed_runtime)

hf_fuzz_target(restore "restore.cpp;stores_flow.h" hf_fuzzed_runtime)
target_include_directories(fuzz_restore PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Each component uses those before it. ANTLR's code is left uninstrumented.
set(used hf_fuzzed_runtime hfc_support hfc_grammar)
foreach(folder support syntax ir sema analysis passes)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/compiler/${folder}/*.cpp)
  hf_sanitized_library(hf_fuzzed_${folder} fuzzer-no-link,address,undefined ${sources})
  set_target_properties(hf_fuzzed_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(hf_fuzzed_${folder} PUBLIC ${used})
  set(used hf_fuzzed_${folder})
endforeach()
foreach(name source ir)
  hf_fuzz_target(${name} front_end.cpp ${used})
endforeach()
