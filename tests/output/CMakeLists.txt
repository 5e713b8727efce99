hotseam_units(output SOURCES deopt_test.cpp events_test.cpp output_test.cpp USES hotseam_output)
