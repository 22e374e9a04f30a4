find_package(GTest REQUIRED)
hf_optimize(-O0 -UNDEBUG)

# hf_unit_test(FOLDER LIBRARY...): the test program FOLDER_test, from every source in the folder.
function(hf_unit_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_include_directories(${folder}_test PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${folder}_test PRIVATE HF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${folder}_test PRIVATE GTest::gtest_main ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_test)
endfunction()

hf_unit_test(values hf_runtime)
hf_unit_test(analytics hf_runtime)
hf_unit_test(state hf_runtime)
hf_unit_test(io hf_runtime hfc_infer)
hf_unit_test(sema hfc_sema hfc_passes)
hf_unit_test(passes hfc_sema hfc_passes)
hf_unit_test(ir hfc_sema hfc_passes hfc_planner)
hf_unit_test(plan hfc_sema hfc_passes hfc_planner hfc_codegen)
hf_unit_test(interp hfc_sema hf_generator)
hf_unit_test(cluster hf_cluster_protocol)
add_subdirectory(random)
hf_unit_test(verdicts hfc_sema hfc_passes hfc_simulate hf_generator)
add_subdirectory(fuzz)
add_subdirectory(bench)

# hf_random_programs_on(NAME RUNTIME...): the same objects, with another runtime for the programs to
# find. Those need the compiler that it was built with, since a sanitizer's library belongs to one.
function(hf_random_programs_on name)
  add_executable(${name} $<TARGET_OBJECTS:random_programs>)
  set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON LINKER_LANGUAGE CXX UNITY_BUILD OFF)
  get_target_property(libraries random_programs LINK_LIBRARIES)
  list(FILTER libraries INCLUDE REGEX "^hfc_|^hf_generator$")
  target_link_libraries(${name} PRIVATE -Wl,--whole-archive ${ARGN} -Wl,--no-whole-archive ${libraries} ${CMAKE_DL_LIBS})
endfunction()

# Under ThreadSanitizer. Only e2e/test_threads.py builds these, in `tools/test --slow`.
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${runtime}/hf/*.cpp ${runtime}/cluster/protocol/*.cpp)
hf_sanitized_library(hf_thread_sanitized thread ${sources})
target_compile_options(hf_thread_sanitized PRIVATE -w)  # Asio has fences, of which g++ warns.
hf_random_programs_on(random_programs_thread_sanitized hf_thread_sanitized)
set_target_properties(hf_thread_sanitized random_programs_thread_sanitized PROPERTIES EXCLUDE_FROM_ALL ON)

option(HF_SANITIZE "Run the unit tests and some random programs under ASan and UBSan" OFF)
if(HF_SANITIZE)
  include(sanitizers.cmake)
endif()
