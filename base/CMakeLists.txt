hotseam_library(base SOURCES
  checksum.cpp file.cpp int_codec.cpp log.cpp option_events.cpp option_table.cpp option_values.cpp options.cpp text.cpp
  time_of_day.cpp xlog/config.cpp xlog/decorators.cpp xlog/log_file.cpp xlog/output.cpp xlog/xlog.cpp
  USES Threads::Threads)
