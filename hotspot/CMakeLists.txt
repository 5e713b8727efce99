hotseam_library(hotspot SOURCES class_metadata.cpp deopt_layout.cpp heap_layout_reader.cpp remote_jvm.cpp thread_layout_reader.cpp
  java_numbers.cpp rebuilt_frames.cpp started_layout.cpp value_layout.cpp
  vm_flags.cpp vm_layout_reader.cpp vm_structs.cpp
  USES hotseam_unwind dep::jvmti)
