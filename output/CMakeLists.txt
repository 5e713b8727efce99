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

set(sources
  call_tree.cpp caveats.cpp collapsed.cpp crash_report.cpp crash_stack.cpp events.cpp figures.cpp measure.cpp names.cpp
  overview.cpp profile.cpp render.cpp selection.cpp stack_tree.cpp summary.cpp)

# The page
list(APPEND sources page.cpp page/deopts.cpp page/folding.cpp page/frames.cpp page/json.cpp page/source_table.cpp
  page/stacks.cpp)
embed_page(kPage page.html)

# Deoptimizations
list(APPEND sources deopt/analysis.cpp deopt/cost.cpp deopt/culprits.cpp deopt/glossary.cpp deopt/incidents.cpp
  deopt/storms.cpp deopt/wording.cpp)

# hotseam report
list(APPEND sources report/json.cpp report/report.cpp report/text.cpp)

# Where the CPU went
list(APPEND sources activity/attribution.cpp activity/rule_index.cpp activity/rules.cpp activity/split.cpp)

# Other tools' formats
list(APPEND sources formats/flame_svg.cpp formats/gzip_writer.cpp formats/jfr.cpp formats/jfr_chunk.cpp
  formats/jfr_constants.cpp formats/jfr_types.cpp formats/label_forms.cpp formats/physical_stack.cpp formats/pprof.cpp
  formats/speedscope.cpp formats/svg.cpp)

# Importing, merging and narrowing
list(APPEND sources input/encode.cpp input/frames.cpp input/gzip.cpp input/import.cpp input/lines.cpp input/merge.cpp
  input/merge_heading.cpp input/merge_plan.cpp input/narrow.cpp input/properties.cpp input/sniff.cpp)

# Comparing
list(APPEND sources diff/columns.cpp diff/comparison.cpp diff/graph.cpp diff/json.cpp diff/judge.cpp diff/matching.cpp diff/noise.cpp
  diff/page.cpp diff/side.cpp diff/svg.cpp diff/tables.cpp diff/tallies.cpp diff/text.cpp diff/wording.cpp)
embed_page(kDiffPage diff/page.html)

# Source text
list(APPEND sources source/catalog.cpp source/jdk_sources.cpp source/source_finder.cpp source/source_text.cpp
  source/zip.cpp)

hotseam_library(output SOURCES ${sources} USES hotseam_base hotseam_recording hotseam_symbols dep::fmt)
target_link_libraries(hotseam_output PRIVATE dep::json dep::isal dep::protozero)
# The JSON library's templates take far longer to optimize than a report takes to write.
set_source_files_properties(report/json.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g1")

add_subdirectory(hs_err)
