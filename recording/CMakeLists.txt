hotseam_library(recording SOURCES finish.cpp format.cpp reader.cpp writer.cpp writer_series.cpp USES hotseam_base)
