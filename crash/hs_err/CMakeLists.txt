hotseam_library(hs_err
  SOURCES annotation.cpp binary.cpp grammar.cpp libraries.cpp lines.cpp log.cpp placement.cpp render_json.cpp
          render_text.cpp verify.cpp x86_64/code.cpp
  USES hotseam_base hotseam_symbols dep::json)
# The JSON library's templates take far longer to optimize than a log takes to write.
set_source_files_properties(render_json.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g1")
