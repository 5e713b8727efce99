find_file(HOTSEAM_UNWIND_LIBJVM libjvm.so PATHS ${HOTSEAM_JDK}/lib/server ${HOTSEAM_JDK}/jre/lib/amd64/server
  NO_DEFAULT_PATH REQUIRED)
hotseam_units(unwind SOURCES expression_frame.S reference_test.cpp scrubber_test.cpp stepping_test.cpp
  USES hotseam_copied_stack Threads::Threads)
target_compile_definitions(unwind_units PRIVATE HOTSEAM_LIBJVM="${HOTSEAM_UNWIND_LIBJVM}" HOTSEAM_OBJDUMP="${CMAKE_OBJDUMP}")
