hotseam_units(input SOURCES input_test.cpp USES hotseam_output dep::isal)
