hotseam_sources(sources)
hotseam_library(crash SOURCES ${sources} USES hotseam_output)
# The JSON library's templates take far longer to optimize than a log takes to write.
set_source_files_properties(hs_err/render_json.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g1")
