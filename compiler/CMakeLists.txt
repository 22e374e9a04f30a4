find_package(fmt REQUIRED)
find_package(LLVM REQUIRED CONFIG)

# hfc_component(FOLDER DEPENDENCY...): the library hfc_FOLDER, from every source in the folder.
function(hfc_component folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_library(hfc_${folder} STATIC ${sources})
    target_link_libraries(hfc_${folder} PUBLIC ${ARGN})
  else()
    add_library(hfc_${folder} INTERFACE)
    target_link_libraries(hfc_${folder} INTERFACE ${ARGN})
  endif()
endfunction()

hfc_component(support fmt::fmt LLVMSupport)
target_include_directories(hfc_support PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(hfc_support SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})

hfc_component(syntax hfc_support)

hfc_component(ir hfc_support)
hfc_component(sema hfc_syntax hfc_ir)
hfc_component(analysis hfc_ir)
hfc_component(passes hfc_analysis)
hfc_component(codegen hfc_analysis)
hfc_component(interp hfc_analysis hf_runtime)
