# The prebuilt half of the runtime. Generated programs link it, and nothing of the compiler.
hf_optimize(-O2 -DNDEBUG)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS hf/*.cpp)
add_library(hf_runtime STATIC ${sources})
target_include_directories(hf_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
