hotseam_units(recording SOURCES damage_test.cpp lock_free_test.cpp recording_test.cpp ../faults/watched_heap.cpp
  USES hotseam_recording Threads::Threads)
