hotseam_units(hotspot SOURCES fake_jvm.cpp walker_test.cpp USES hotseam_hotspot)
