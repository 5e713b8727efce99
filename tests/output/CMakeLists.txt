hotseam_units(output SOURCES output_test.cpp USES hotseam_output)
