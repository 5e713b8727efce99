set(jdk ${HOTSEAM_JDK})
if(CMAKE_CROSSCOMPILING)
  file(GLOB jdk ${CMAKE_SYSROOT}/usr/lib/jvm/java-17-*)
endif()
find_file(HOTSEAM_UNWIND_LIBJVM libjvm.so PATHS ${jdk}/lib/server ${jdk}/jre/lib/amd64/server ${jdk}/jre/lib/aarch64/server
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
hotseam_sources(sources)
hotseam_keep_own_processor(sources)
hotseam_units(unwind SOURCES ${sources} ${CMAKE_SYSTEM_PROCESSOR}/expression_frame.S
  USES hotseam_copied_stack Threads::Threads)
target_compile_definitions(unwind_units PRIVATE HOTSEAM_LIBJVM="${HOTSEAM_UNWIND_LIBJVM}" HOTSEAM_OBJDUMP="${CMAKE_OBJDUMP}"
  HOTSEAM_SYSROOT="${CMAKE_SYSROOT}")
