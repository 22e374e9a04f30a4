# The prebuilt half of the runtime. Generated programs link it, and nothing of the compiler.
# Position-independent, so that a flow can be embedded in a shared library.
hf_optimize(-O2 -DNDEBUG -fPIC -fno-semantic-interposition)
add_compile_options($<$<CONFIG:Debug>:-fPIC>)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS hf/*.cpp)
add_library(hf_runtime STATIC ${sources})
target_include_directories(hf_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(HF_ASIO_HEADERS asio/io_context.hpp REQUIRED)
target_include_directories(hf_runtime SYSTEM PRIVATE ${HF_ASIO_HEADERS})
target_link_libraries(hf_runtime PUBLIC Threads::Threads PRIVATE ZLIB::ZLIB)

add_subdirectory(cluster)
