# libFuzzer targets; docs/io.md says how to run them. They need clang.
option(HF_FUZZ "Build the fuzz targets, with ASan and UBSan" OFF)
if(NOT HF_FUZZ)
  return()
endif()

set(sanitizers address,undefined)
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
file(GLOB_RECURSE readers CONFIGURE_DEPENDS ${runtime}/hf/io/*.cpp ${runtime}/hf/values/*.cpp)
add_library(hf_fuzzed_readers STATIC ${readers} ${runtime}/hf/host/checkpoints.cpp)
target_include_directories(hf_fuzzed_readers PUBLIC ${runtime} ${PROJECT_SOURCE_DIR})
target_compile_options(hf_fuzzed_readers PUBLIC -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
                       -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)
target_link_options(hf_fuzzed_readers PUBLIC -fsanitize=fuzzer,${sanitizers})
target_link_libraries(hf_fuzzed_readers PUBLIC z)

foreach(format csv json checkpoint)
  add_executable(fuzz_${format} readers.cpp)
  target_compile_definitions(fuzz_${format} PRIVATE HF_FUZZ_CHECK=check_${format})
  target_link_libraries(fuzz_${format} PRIVATE hf_fuzzed_readers)
endforeach()

add_executable(fuzz_wire wire.cpp ${runtime}/cluster/protocol/wire.cpp)
target_link_libraries(fuzz_wire PRIVATE hf_fuzzed_readers)

# The front end; docs/architecture.md says how to run these. ANTLR's code is left uninstrumented.
set(compiler ${PROJECT_SOURCE_DIR}/compiler)
add_library(hf_fuzzed_front_end INTERFACE)
foreach(folder support syntax ir sema)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${compiler}/${folder}/*.cpp)
  add_library(hf_fuzzed_${folder} OBJECT ${sources})
  set_target_properties(hf_fuzzed_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(hf_fuzzed_${folder} PUBLIC -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
                         -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize=vptr
                         -fno-sanitize-recover=all)
  target_link_libraries(hf_fuzzed_${folder} PUBLIC hfc_support hfc_grammar hf_runtime)
  target_link_libraries(hf_fuzzed_front_end INTERFACE hf_fuzzed_${folder}
                        $<TARGET_OBJECTS:hf_fuzzed_${folder}>)
endforeach()
foreach(format source ir)
  add_executable(fuzz_${format} front_end.cpp)
  target_compile_definitions(fuzz_${format} PRIVATE HF_FUZZ_CHECK=check_${format}
                             HF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer,${sanitizers})
  target_link_libraries(fuzz_${format} PRIVATE hf_fuzzed_front_end)
endforeach()
