# What resumes the checkpoints of release 83a3462; see README.md. Few ever need it, so the target hfc
# does not wait for it.
if(NOT PROJECT_IS_TOP_LEVEL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/libexec/built>")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/hf/format1")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/frozen/stdlib" "${PROJECT_BINARY_DIR}/share/hf/format1/stdlib" SYMBOLIC)
add_subdirectory(reader)

# It runs for a moment, once for each old state.
hf_optimize(-O0 -UNDEBUG)
find_package(fmt REQUIRED)
find_package(LLVM REQUIRED CONFIG)
add_subdirectory(frozen/grammar)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS frozen/*.cpp)
add_library(hfc_frozen STATIC ${sources})
target_include_directories(hfc_frozen PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(hfc_frozen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(hfc_frozen PRIVATE frozen_grammar fmt::fmt LLVMSupport)
set_target_properties(hfc_frozen PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

file(GLOB sources CONFIGURE_DEPENDS converter/*.cpp)
add_executable(hfc-format1 ${sources})
target_link_libraries(hfc-format1 PRIVATE hfc_frozen hfc_passes hfc_planner hfc_interp hf_format1)
add_dependencies(hfc-format1 hfc)
# For libhf_cluster.so.
set_target_properties(hfc-format1 PROPERTIES INSTALL_RPATH "$ORIGIN/../../lib" BUILD_WITH_INSTALL_RPATH ON)

# In a build tree, a script stands in its place and builds it first.
set(script "exec '${CMAKE_CURRENT_SOURCE_DIR}/build-and-run' '${CMAKE_COMMAND}' '${CMAKE_BINARY_DIR}'")
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/libexec/hf/hfc-format1"
     CONTENT "#!/bin/sh\n${script} '${PROJECT_BINARY_DIR}' \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
