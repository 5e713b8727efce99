hotseam_sources(sources)
hotseam_library(output SOURCES ${sources} USES hotseam_analysis hotseam_viewer dep::json dep::protozero dep::isal dep::zip)
# The JSON library's templates take far longer to optimize than a report takes to write.
set_source_files_properties(text/report_json.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g1")
