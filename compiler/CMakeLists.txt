find_package(fmt REQUIRED)
find_package(LLVM REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)
hf_optimize(-O1 -UNDEBUG)

# hfc_component(FOLDER DEPENDENCY...): the library hfc_FOLDER, from every source in the folder.
function(hfc_component folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(hfc_${folder} STATIC ${sources})
  target_link_libraries(hfc_${folder} PUBLIC ${ARGN})
endfunction()

hfc_component(support fmt::fmt LLVMSupport)
target_include_directories(hfc_support PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(hfc_support SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})

add_subdirectory(${PROJECT_SOURCE_DIR}/grammar grammar)
hfc_component(syntax hfc_support)
target_link_libraries(hfc_syntax PRIVATE hfc_grammar)
hfc_component(souffle hfc_support)
target_link_libraries(hfc_souffle PRIVATE souffle_grammar)

hfc_component(ir hfc_support)
hfc_component(sema hfc_syntax hfc_ir hfc_infer)
hfc_component(analysis hfc_ir)
# Their subfolders are too small to be worth a translation unit each.
set_target_properties(hfc_ir hfc_analysis PROPERTIES UNITY_BUILD ${HF_UNITY} UNITY_BUILD_BATCH_SIZE 0)
# This is the largest, and the most often edited. With four files in a unit, an edit builds in seconds.
set_target_properties(hfc_sema PROPERTIES UNITY_BUILD ${HF_UNITY} UNITY_BUILD_BATCH_SIZE 4)
hfc_component(passes hfc_analysis)
hfc_component(plan hfc_analysis)
hfc_component(planner hfc_plan hfc_passes)
set_target_properties(hfc_planner PROPERTIES UNITY_BUILD ${HF_UNITY} UNITY_BUILD_BATCH_SIZE 0)
hfc_component(parts hfc_passes hfc_planner)
hfc_component(codegen hfc_plan)
hfc_component(interp hfc_analysis hf_runtime)
hfc_component(plan_interp hfc_plan hfc_interp)
hfc_component(report hfc_parts hf_runtime nlohmann_json::nlohmann_json)
hfc_component(simulate hfc_interp hfc_passes nlohmann_json::nlohmann_json)
hfc_component(lsp hfc_sema hfc_passes nlohmann_json::nlohmann_json)
hfc_component(infer hf_runtime)
target_include_directories(hfc_infer PUBLIC ${PROJECT_SOURCE_DIR})

find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_library(HF_EDIT_LIBRARY edit REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_executable(hfc ${sources})
target_link_libraries(hfc PRIVATE hfc_lsp hfc_sema hfc_passes hfc_codegen hfc_plan_interp hfc_report hfc_simulate
                                  hfc_infer hfc_souffle CLI11::CLI11 Threads::Threads ${HF_EDIT_LIBRARY})
target_compile_definitions(hfc PRIVATE HFC_VERSION="${PROJECT_VERSION}"
                                       HFC_PROGRAM_FLAGS="${HF_PROGRAM_FLAGS}"
                                       HFC_RUNTIME_LINK_FLAGS="${HF_RUNTIME_LINK_FLAGS}")
set_target_properties(hfc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(driver/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
if(TARGET hf_cluster)
  target_sources(hf_cluster PRIVATE launcher/local_cluster.cpp)
  # A Dev build makes it only when asked.
  if(NOT CMAKE_BUILD_TYPE STREQUAL Dev)
    add_dependencies(hfc hf_cluster)
  endif()
endif()
