cmake_minimum_required(VERSION 3.22)
project(hf VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HF_WERROR "Treat warnings as errors" OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${HF_WERROR}>:-Werror>)

add_subdirectory(runtime)
add_subdirectory(compiler)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
