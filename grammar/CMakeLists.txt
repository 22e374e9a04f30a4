include(${PROJECT_SOURCE_DIR}/tools/cmake/Grammar.cmake)
hf_add_grammar(hfc_grammar Hf)
add_subdirectory(souffle)
