if(HOTSEAM_AGENT_ONLY)
  set(sources code_codec.cpp degradation.cpp format.cpp run_info.cpp writer.cpp writer_code.cpp writer_series.cpp)
else()
  hotseam_sources(sources)
endif()
hotseam_library(recording SOURCES ${sources} USES hotseam_options)
# Only merging and narrowing use fmt, and the agent links neither.
target_compile_definitions(hotseam_recording PRIVATE FMT_HEADER_ONLY)
