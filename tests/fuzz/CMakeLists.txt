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
