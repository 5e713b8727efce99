hotseam_sources(sources)
hotseam_units(recording SOURCES ${sources} ../faults/watched_heap.cpp
  USES hotseam_recording Threads::Threads)
