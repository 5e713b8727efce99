# The agent and the command line find each other as ../bin and ../lib, so neither goes into a multiarch folder.
install(TARGETS hotseam RUNTIME DESTINATION bin)
install(TARGETS hotseam_library LIBRARY DESTINATION lib COMPONENT agent)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/hotseam)
# The manual links to the pages that stand beside the tests and the benchmarks.
install(DIRECTORY docs DESTINATION share/doc/hotseam)
file(GLOB linked_pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} CONTRIBUTING.md bench/*.md jtreg/*.md recording/*.md tests/*.md)
foreach(page IN LISTS linked_pages)
  get_filename_component(folder ${page} DIRECTORY)
  install(FILES ${page} DESTINATION share/doc/hotseam/${folder})
endforeach()

# The notices of the code that docs/third-party.md lists, where the system has them.
foreach(package libstdc++6 libiberty-dev libcli11-dev nlohmann-json3-dev libprotozero-dev libfmt-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/hotseam/third-party RENAME ${package}.txt OPTIONAL)
endforeach()

set(manuals ${PROJECT_BINARY_DIR}/manuals)
add_custom_command(OUTPUT ${manuals}/hotseam.1 ${manuals}/hotseam
  COMMAND ${CMAKE_COMMAND} -E make_directory ${manuals}
  COMMAND hotseam manual man > ${manuals}/hotseam.1
  COMMAND hotseam manual bash > ${manuals}/hotseam
  DEPENDS hotseam COMMENT "Writing the man page and the completion")
add_custom_target(manuals_of_hotseam ALL DEPENDS ${manuals}/hotseam.1 ${manuals}/hotseam)
install(FILES ${manuals}/hotseam.1 DESTINATION share/man/man1)
install(FILES ${manuals}/hotseam DESTINATION share/bash-completion/completions)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME hotseam-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Profiler for HotSpot, across Java and native code")
set(CPACK_PACKAGE_CONTACT "The hotseam project")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/strip_debug.cmake)
set(CPACK_HOTSEAM_STRIP ${CMAKE_STRIP})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded at run time, so dpkg-shlibdeps misses them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libzip${HOTSEAM_LIBZIP_ABI}, libcapstone${HOTSEAM_CAPSTONE_ABI}, libcurl${HOTSEAM_LIBCURL_ABI}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openjdk-17-dbg)
include(CPack)
