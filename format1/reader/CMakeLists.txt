# libhf_format1.a, which a program links only if it is built for state of format 1.
hf_optimize(-O1 -DNDEBUG -fPIC)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hf_format1 STATIC ${sources})
target_include_directories(hf_format1 PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(hf_format1 PUBLIC hf_runtime)
