# CPack's own stripping would also take the symbols, which name the agent's frames in profiles and crash reports.
file(GLOB_RECURSE binaries ${CPACK_TEMPORARY_DIRECTORY}/*)
list(FILTER binaries INCLUDE REGEX "/(bin/hotseam|lib/libhotseam\\.so)$")
execute_process(COMMAND ${CPACK_HOTSEAM_STRIP} --strip-debug ${binaries} COMMAND_ERROR_IS_FATAL ANY)
