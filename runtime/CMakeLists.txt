# The prebuilt half of the runtime. Generated programs link it, and nothing of the compiler.
# Position-independent, so that a flow can be embedded in a shared library.
hf_optimize(-O2 -DNDEBUG -fPIC -fno-semantic-interposition)
add_compile_options($<$<CONFIG:Debug>:-fPIC>)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS hf/*.cpp)
add_library(hf_runtime STATIC ${sources})
target_include_directories(hf_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)

# Each of these is linked only if it is called, or is slow to compile and runs once.
set_source_files_properties(hf/values/text_case.cpp hf/program/command_line.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(hf/program/command_line.cpp PROPERTIES COMPILE_OPTIONS -Os)

# A program links libhf_runtime.a, zlib and nothing else. So every other library is either all
# headers, or copied into the archive.
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(hf_runtime PUBLIC Threads::Threads PRIVATE ZLIB::ZLIB)
foreach(header asio/io_context.hpp CLI/App.hpp fast_float/fast_float.h unicase.h xxhash.h)
  string(MAKE_C_IDENTIFIER "HF_FOLDER_OF_${header}" folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(hf_runtime SYSTEM PRIVATE ${${folder}})
endforeach()
# Our copies get namespaces of their own, since a program may use other versions of the same headers.
target_compile_definitions(hf_runtime PRIVATE asio=hf_asio CLI=hf_cli11 fast_float=hf_fast_float)
hf_copy_of_library(hf_unistring unistring u8_tolower u8_toupper uc_is_general_category_withtable
                   uc_is_property_alphabetic uc_is_property_lowercase uc_is_property_uppercase)
target_sources(hf_runtime PRIVATE ${hf_unistring})

add_subdirectory(cluster)
add_subdirectory(loadable)
include(Extras.cmake)
