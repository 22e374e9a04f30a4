find_package(GTest REQUIRED)

# hf_unit_test(FOLDER LIBRARY...): the test program FOLDER_test, from every source in the folder.
function(hf_unit_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_test ${sources})
    target_include_directories(${folder}_test PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${folder}_test PRIVATE HF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${folder}_test PRIVATE GTest::gtest_main ${ARGN})
    add_test(NAME ${folder} COMMAND ${folder}_test)
  endif()
endfunction()

hf_unit_test(values hf_runtime)
hf_unit_test(state hf_runtime)
hf_unit_test(io hf_runtime)
hf_unit_test(sema hfc_sema)
hf_unit_test(analysis hfc_sema hfc_analysis)
