# hf_loadable(NAME LIBRARY): libhf_NAME.so, which a program loads when it first needs that library.
function(hf_loadable name library)
  find_library(HF_LIBRARY_${library} ${library} REQUIRED)
  add_library(hf_${name} MODULE ${name}.cpp)
  target_include_directories(hf_${name} PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
  target_link_libraries(hf_${name} PRIVATE ${HF_LIBRARY_${library}})
  set_target_properties(hf_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")
  add_dependencies(hf_runtime hf_${name})
endfunction()

hf_loadable(patterns re2)
hf_loadable(zones cctz)
