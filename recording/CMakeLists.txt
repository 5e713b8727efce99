hotseam_library(recording SOURCES finish.cpp format.cpp reader.cpp writer.cpp USES hotseam_base)
