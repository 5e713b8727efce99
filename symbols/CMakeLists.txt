hotseam_sources(sources)
hotseam_library(symbols SOURCES ${sources}
  USES hotseam_log dep::dw dep::iberty dep::lzma ${CMAKE_DL_LIBS} dep::isal dep::zstd Threads::Threads)
