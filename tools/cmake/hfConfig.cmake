include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(ZLIB)

# The functions remember the policies that they are defined under.
cmake_policy(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/hfTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/hfFunctions.cmake")
