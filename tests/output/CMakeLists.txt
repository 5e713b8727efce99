hotseam_units(output SOURCES activity_test.cpp deopt_test.cpp events_test.cpp output_test.cpp USES hotseam_output)
