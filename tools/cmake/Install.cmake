# The installed tree and the Debian package. hfc looks for its files at fixed places relative to
# itself (compiler/driver/files.cpp), so the folders are not configurable and the tree may be moved.
include(CMakePackageConfigHelpers)

install(TARGETS hfc hf_runtime hf_program EXPORT hf RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
install(TARGETS hf_patterns hf_zones LIBRARY DESTINATION lib)
if(TARGET hf_cluster)
  install(TARGETS hf_cluster LIBRARY DESTINATION lib)
endif()
# hf-arrow would tie a package to the folder that has Arrow.
option(HF_INSTALL_ARROW "Install hf-arrow too" OFF)
foreach(extra mpi tls postgres web python arrow)
  if(TARGET hf_${extra} AND (HF_INSTALL_ARROW OR NOT extra STREQUAL arrow))
    install(TARGETS hf_${extra} OPTIONAL LIBRARY DESTINATION lib RUNTIME DESTINATION lib)
  endif()
endforeach()
# If only hfc has been built, this builds the rest.
install(CODE "execute_process(COMMAND \"${PROJECT_BINARY_DIR}/libexec/hf/hfc-format1\" ERROR_QUIET)")
install(TARGETS hfc-format1 hf_format1 RUNTIME DESTINATION libexec/hf ARCHIVE DESTINATION lib)
install(DIRECTORY format1/frozen/stdlib DESTINATION share/hf/format1)
install(DIRECTORY runtime/hf DESTINATION include FILES_MATCHING PATTERN *.h)
install(DIRECTORY stdlib editors DESTINATION share/hf)
install(DIRECTORY docs examples DESTINATION share/doc/hf)
install(FILES README.md DESTINATION share/doc/hf)

# The build tree is a package too.
set(package "${PROJECT_BINARY_DIR}/lib/cmake/hf")
write_basic_package_version_file("${package}/hfConfigVersion.cmake" COMPATIBILITY SameMinorVersion)
configure_file(tools/cmake/hfConfig.cmake "${package}" COPYONLY)
configure_file(tools/cmake/hfFunctions.cmake "${package}" COPYONLY)
export(EXPORT hf NAMESPACE hf:: FILE "${package}/hfTargets.cmake")
install(EXPORT hf NAMESPACE hf:: FILE hfTargets.cmake DESTINATION lib/cmake/hf)
install(FILES "${package}/hfConfig.cmake" "${package}/hfConfigVersion.cmake"
              "${package}/hfFunctions.cmake" DESTINATION lib/cmake/hf)

# hf_install_manual(FORMAT FOLDER NAME): hfc writes it at install time.
function(hf_install_manual format folder name)
  set(file "${PROJECT_BINARY_DIR}/manual.${format}")
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:hfc>\" manual ${format}
                                OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES "${file}" DESTINATION ${folder} RENAME ${name})
endfunction()
hf_install_manual(man share/man/man1 hfc.1)
hf_install_manual(bash share/bash-completion/completions hfc)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hf developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler from .hf dataflow programs to C++")
set(CPACK_PACKAGE_DESCRIPTION "Makes incremental native programs from descriptions of whole results.")
set(CPACK_STRIP_FILES bin/hfc libexec/hf/hfc-format1)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Those that building a program needs; dpkg-shlibdeps adds hfc's own.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ (>= 4:12) | clang (>= 1:14), zlib1g-dev, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, graphviz, etcd-server, nats-server, openmpi-bin")
include(CPack)
