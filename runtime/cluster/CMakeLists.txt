# libhf_cluster.so, which programs load for --cluster, --nodes and nats://. It holds its own copy
# of the runtime, and exports only its entry points.
file(GLOB sources CONFIGURE_DEPENDS protocol/*.cpp)
add_library(hf_cluster_protocol STATIC ${sources})
target_link_libraries(hf_cluster_protocol PUBLIC hf_runtime)
set_target_properties(hf_cluster_protocol PROPERTIES UNITY_BUILD ON)

find_package(CURL)
find_package(nlohmann_json REQUIRED)
find_library(HF_NATS_LIBRARY nats)
if(NOT CURL_FOUND OR NOT HF_NATS_LIBRARY)
  message(WARNING "libcurl or libnats is missing, so clusters and nats:// will not work")
  return()
endif()

# What is left mostly waits for servers, and its JSON is slow to optimise.
file(GLOB sources CONFIGURE_DEPENDS servers/*.cpp subjects/*.cpp node/*.cpp)
add_library(hf_cluster MODULE ${sources})
target_compile_options(hf_cluster PRIVATE -O0)
target_link_libraries(hf_cluster PRIVATE hf_cluster_protocol CURL::libcurl ${HF_NATS_LIBRARY}
                                         nlohmann_json::nlohmann_json)
target_link_options(hf_cluster PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hf_cluster PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>"
                                            UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
