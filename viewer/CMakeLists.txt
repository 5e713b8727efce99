find_program(HOTSEAM_ESBUILD esbuild)
if(NOT HOTSEAM_ESBUILD)
  message(FATAL_ERROR "esbuild is missing: install it, or run scripts/build, which does")
endif()
file(GLOB_RECURSE viewer_files CONFIGURE_DEPENDS *.js *.css *.html)

# Adds a source file that defines hotseam::output::${name}BeforeData and ${name}AfterData from a page.
macro(embed_page name page)
  add_custom_command(OUTPUT embedded_${name}.cpp
    COMMAND ${CMAKE_COMMAND} -DESBUILD=${HOTSEAM_ESBUILD} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/${page} -DNAME=${name}
            -DOUTPUT=embedded_${name}.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${viewer_files}
    VERBATIM)
  list(APPEND pages ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
endmacro()

embed_page(kPage page.html)
embed_page(kDiffPage diff/page.html)
hotseam_library(viewer SOURCES ${pages})
