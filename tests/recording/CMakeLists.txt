hotseam_units(recording SOURCES recording_test.cpp USES hotseam_recording Threads::Threads)
