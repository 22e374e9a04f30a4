# Lexers and parsers, which ANTLR generates.
find_program(ANTLR4_EXECUTABLE antlr4 REQUIRED)
find_path(ANTLR4_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR4_LIBRARY NAMES libantlr4-runtime.a antlr4-runtime-static antlr4-runtime REQUIRED)

# hf_add_grammar(NAME STEM): the library and namespace NAME, from STEMLexer.g4 and STEMParser.g4.
function(hf_add_grammar name stem)
  set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
  add_custom_command(
    OUTPUT ${out}/${stem}Lexer.cpp ${out}/${stem}Lexer.h ${out}/${stem}Parser.cpp ${out}/${stem}Parser.h
    COMMAND ${ANTLR4_EXECUTABLE} -Dlanguage=Cpp -no-listener -no-visitor -Werror -encoding UTF-8
            -package ${name} -o ${out} ${stem}Lexer.g4 ${stem}Parser.g4
    DEPENDS ${stem}Lexer.g4 ${stem}Parser.g4
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Generating ${name}"
    VERBATIM)

  # One header of ANTLR 4.9, which we have no use for, does not compile with clang and libstdc++ 12.
  file(READ ${ANTLR4_INCLUDE_DIR}/antlr4-runtime.h umbrella)
  string(REPLACE "#include \"misc/InterpreterDataReader.h\"" "" umbrella "${umbrella}")
  file(CONFIGURE OUTPUT ${out}/antlr4-runtime.h CONTENT "${umbrella}" @ONLY)

  add_library(${name} STATIC ${out}/${stem}Lexer.cpp ${out}/${stem}Parser.cpp)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${name} SYSTEM PUBLIC ${out} ${ANTLR4_INCLUDE_DIR})
  target_compile_definitions(${name} PUBLIC ANTLR4CPP_STATIC)
  # Older ANTLRs write u8"" literals that they take for plain strings.
  target_compile_options(${name} PRIVATE -fno-char8_t -w)
  target_link_libraries(${name} PUBLIC ${ANTLR4_LIBRARY})
endfunction()
