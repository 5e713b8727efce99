file(GLOB_RECURSE viewer_files CONFIGURE_DEPENDS viewer/*)

# Adds a source file that defines hotseam::output::${name}BeforeData and ${name}AfterData from a page in viewer/.
macro(embed_page name page)
  add_custom_command(OUTPUT embedded_${name}.cpp
    COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/viewer/${page} -DNAME=${name}
            -DOUTPUT=embedded_${name}.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_viewer.cmake
    DEPENDS embed_viewer.cmake ${viewer_files}
    VERBATIM)
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
endmacro()

hotseam_sources(sources EXCEPT hs_err/)
embed_page(kPage page.html)
embed_page(kDiffPage diff/page.html)

hotseam_library(output SOURCES ${sources} USES hotseam_base hotseam_recording hotseam_symbols dep::fmt)
target_link_libraries(hotseam_output PRIVATE dep::json dep::isal dep::protozero)
# The JSON library's templates take far longer to optimize than a report takes to write.
set_source_files_properties(report/json.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g1")

add_subdirectory(hs_err)
