# tools/bench builds these itself. This target only shows them to clang-tidy and to editors.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(bench_sources OBJECT EXCLUDE_FROM_ALL ${sources})
set_target_properties(bench_sources PROPERTIES UNITY_BUILD OFF)
target_link_libraries(bench_sources PRIVATE hf_runtime)

# The tests run this one too.
add_executable(tpch_generate tpch/generate.cpp)
target_compile_options(tpch_generate PRIVATE -O1)
