hotseam_units(hotspot SOURCES class_view_test.cpp continuation_test.cpp failed_reads_test.cpp fake_jvm.cpp
  values_test.cpp walker_test.cpp USES hotseam_hotspot)
