hotseam_library(base SOURCES
  checksum.cpp file.cpp int_codec.cpp log.cpp option_table.cpp option_values.cpp options.cpp text.cpp)
