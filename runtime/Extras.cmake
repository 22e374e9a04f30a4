# What programs load only when an option asks for it. None is built with hfc alone, and each is left
# out if its library is missing. `tools/install NAME` gets the library and builds hf_NAME.

# hf_extra(NAME FOLDER LIBRARY...): libhf_NAME.so. It holds its own copy of the runtime, and exports
# only its entry points.
function(hf_extra name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(hf_${name} MODULE ${sources})
  target_link_libraries(hf_${name} PRIVATE hf_runtime ${ARGN})
  target_compile_options(hf_${name} PRIVATE -O1)
  target_link_options(hf_${name} PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/runtime/extras.map -Wl,-z,defs)
  set_target_properties(hf_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>"
                                              UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

find_package(OpenSSL 3 QUIET)
if(OpenSSL_FOUND)
  hf_extra(tls tls OpenSSL::SSL)
endif()

find_package(PostgreSQL QUIET)
if(PostgreSQL_FOUND)
  hf_extra(postgres postgres PostgreSQL::PostgreSQL)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  hf_extra(mpi mpi MPI::MPI_CXX)
endif()

find_library(HF_HTTPLIB_LIBRARY cpp-httplib)
if(HF_HTTPLIB_LIBRARY AND OpenSSL_FOUND)
  hf_extra(web web ${HF_HTTPLIB_LIBRARY} OpenSSL::SSL)
  # The layout of its classes depends on what it was built with.
  target_compile_definitions(hf_web PRIVATE CPPHTTPLIB_OPENSSL_SUPPORT CPPHTTPLIB_ZLIB_SUPPORT CPPHTTPLIB_BROTLI_SUPPORT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/page.html web/page.js)
  file(READ web/page.js PAGE_SCRIPT)
  file(READ web/page.html PAGE)
  string(REPLACE "@PAGE_SCRIPT@" "${PAGE_SCRIPT}" PAGE "${PAGE}")
  configure_file(web/page.cpp.in page.cpp @ONLY)
  target_sources(hf_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
endif()

# Arrow's C interface, which needs no library.
file(GLOB sources CONFIGURE_DEPENDS arrow_data/*.cpp)
add_library(hf_arrow_data STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(hf_arrow_data PUBLIC hf_runtime)

find_path(HF_ARROW_PREFIX include/parquet/arrow/reader.h PATHS "${PROJECT_BINARY_DIR}/arrow" /usr/local /usr NO_DEFAULT_PATH)
if(HF_ARROW_PREFIX)
  add_executable(hf_arrow arrow/main.cpp arrow/files.cpp)
  set_source_files_properties(arrow/files.cpp PROPERTIES COMPILE_OPTIONS -O0)
  target_include_directories(hf_arrow SYSTEM PRIVATE "${HF_ARROW_PREFIX}/include")
  # That folder may also have the newer C++ library that Arrow needs.
  target_link_options(hf_arrow PRIVATE "-L${HF_ARROW_PREFIX}/lib" "-Wl,-rpath,${HF_ARROW_PREFIX}/lib")
  target_link_libraries(hf_arrow PRIVATE hf_arrow_data parquet arrow)
  set_target_properties(hf_arrow PROPERTIES OUTPUT_NAME hf-arrow UNITY_BUILD OFF
                                            RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")
endif()
