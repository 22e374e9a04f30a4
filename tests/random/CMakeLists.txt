file(GLOB sources CONFIGURE_DEPENDS generator/*.cpp)
add_library(hf_generator STATIC ${sources})
target_link_libraries(hf_generator PUBLIC hfc_interp)

# Clang is the quicker of the two at -O0, and building the programs is most of the cost.
find_program(HF_RANDOM_CXX NAMES clang++ ${CMAKE_CXX_COMPILER})
set(flags -O0)
if(HF_RANDOM_CXX MATCHES "clang")
  string(APPEND flags " -ferror-limit=0")
endif()

# The programs are loaded into this one, and find the whole runtime there.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(random_programs ${sources})
set_target_properties(random_programs PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(random_programs PRIVATE HF_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                   HF_RANDOM_CXX="${HF_RANDOM_CXX} ${flags}")
target_link_libraries(random_programs PRIVATE -Wl,--whole-archive hf_runtime -Wl,--no-whole-archive
                      hf_cluster_protocol hf_generator hfc_sema hfc_parts hfc_codegen hfc_plan_interp
                      ${CMAKE_DL_LIBS})

add_test(NAME random COMMAND random_programs --count 7)
add_test(NAME random_plans COMMAND random_programs --count 30 --seed 100 --scripts 1 --cxx none)
add_test(NAME random_naive COMMAND random_programs --count 3 --seed 50 --naive --real-sizes)
add_test(NAME random_for_ranks COMMAND random_programs --profile rules --count 6 --seed 90 --for-ranks)
add_test(NAME random_parts COMMAND random_programs --count 3 --seed 60 --scripts 1 --parts)
add_test(NAME random_uncoordinated
         COMMAND random_programs --count 2 --seed 70 --scripts 1 --parts --uncoordinated)
