# Another project that uses hf; test_install.py builds a copy of it.
cmake_minimum_required(VERSION 3.22)
project(user CXX)

if(HF_URL)
  include(FetchContent)
  FetchContent_Declare(hf GIT_REPOSITORY ${HF_URL} GIT_TAG ${HF_TAG})
  FetchContent_MakeAvailable(hf)
else()
  find_package(hf 0.1 REQUIRED)
endif()

hf_add_executable(scaler scaler.hf scale.cpp)

hf_add_library(scaler_flow scaler.hf CLASS Scaler)
hf_add_library(ledger ledger.hf)
add_executable(embedder embedder.cpp scale.cpp second_user.cpp)
target_link_libraries(embedder PRIVATE scaler_flow ledger)
target_compile_options(embedder PRIVATE -Wall -Wextra -Werror)
