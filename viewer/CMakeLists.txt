file(GLOB_RECURSE viewer_files CONFIGURE_DEPENDS *.js *.css *.html)

# Adds a source file that defines hotseam::output::${name}BeforeData and ${name}AfterData from a page.
macro(embed_page name page)
  add_custom_command(OUTPUT embedded_${name}.cpp
    COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/${page} -DNAME=${name}
            -DOUTPUT=embedded_${name}.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${viewer_files}
    VERBATIM)
  list(APPEND pages ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
endmacro()

embed_page(kPage page.html)
embed_page(kDiffPage diff/page.html)
hotseam_library(viewer SOURCES ${pages})
