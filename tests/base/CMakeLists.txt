hotseam_require(reference_zlib zlib.h z zlib1g-dev)
hotseam_sources(sources)
hotseam_units(base SOURCES ${sources} ../mock_file_server.cpp
  USES hotseam_options dep::reference_zlib)
