hotseam_units(faults SOURCES allocations_test.cpp watched_heap.cpp ${PROJECT_SOURCE_DIR}/agent/run/entry.cpp
  USES hotseam_agent ${CMAKE_DL_LIBS})
target_link_options(faults_units PRIVATE LINKER:-z,now,--wrap=mmap)
find_file(HOTSEAM_FAULTS_LIBJVM libjvm.so PATHS ${HOTSEAM_JDK}/lib/server ${HOTSEAM_JDK}/jre/lib/amd64/server
  NO_DEFAULT_PATH REQUIRED)
target_compile_definitions(faults_units PRIVATE HOTSEAM_LIBJVM="${HOTSEAM_FAULTS_LIBJVM}")
