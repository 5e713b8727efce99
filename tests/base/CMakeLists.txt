hotseam_require(reference_zlib zlib.h z zlib1g-dev)
hotseam_units(base
  SOURCES bytes_test.cpp file_test.cpp options_test.cpp text_test.cpp xlog_test.cpp
  USES hotseam_base dep::reference_zlib)
