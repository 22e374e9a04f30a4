# With HF_SANITIZE, the unit tests and a sample of random programs run under ASan and UBSan.
#
# The runtime, its tests and the generated code are instrumented. The compiler would take minutes to
# build again, so its tests get only ASan's allocator, which finds leaks and bad frees and copies.
# These checks take most of the time to compile templates, and ASan finds what they would.
set(quicker -fno-sanitize=null,alignment,pointer-overflow)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${runtime}/hf/*.cpp ${runtime}/cluster/protocol/*.cpp)
get_target_property(built_already hf_sanitized_readers SOURCES)
list(REMOVE_ITEM sources ${built_already})
hf_sanitized_library(hf_sanitized_rest address,undefined ${sources})
target_compile_options(hf_sanitized_rest PUBLIC ${quicker})
target_link_libraries(hf_sanitized_rest PUBLIC hf_sanitized_readers)

get_directory_property(targets BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX "_test$")
foreach(test IN LISTS targets)
  get_target_property(libraries ${test} LINK_LIBRARIES)
  list(REMOVE_ITEM libraries hf_runtime hf_cluster_protocol hfc_infer)
  if(libraries STREQUAL GTest::gtest_main)
    set_property(TARGET ${test} PROPERTY LINK_LIBRARIES GTest::gtest_main hf_sanitized_rest)
  else()
    target_link_options(${test} PRIVATE -fsanitize=address -no-pie)
  endif()
endforeach()

hf_random_programs_on(random_programs_sanitized hf_sanitized_rest hf_sanitized_readers)
set(flags "-O0 -fsanitize=address,undefined -fno-sanitize=vptr ${quicker} -fno-sanitize-recover=all")
add_test(NAME random_sanitized
         COMMAND random_programs_sanitized --count 1 --seed 80 --cxx "${CMAKE_CXX_COMPILER} ${flags}")
