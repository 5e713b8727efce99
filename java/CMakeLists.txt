# Not --release, which JDK 8 lacks. The tests on JDK 8 show that nothing newer is used.
set(javac ${HOTSEAM_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -source 8 -target 8 -encoding UTF-8 -g -Xlint:all,-options
  $<$<BOOL:${HOTSEAM_WERROR}>:-Werror>)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_custom_command(OUTPUT span_helper_class.cpp
  COMMAND ${CMAKE_COMMAND} -E make_directory helper
  COMMAND ${javac} -d helper ${here}/helper/HotseamSpans.java
  COMMAND ${CMAKE_COMMAND} -DCLASS=helper/java/lang/HotseamSpans.class -DOUTPUT=span_helper_class.cpp -P ${here}/embed.cmake
  DEPENDS helper/HotseamSpans.java embed.cmake VERBATIM COMMAND_EXPAND_LISTS)
hotseam_library(java_helper SOURCES ${CMAKE_CURRENT_BINARY_DIR}/span_helper_class.cpp)
if(HOTSEAM_AGENT_ONLY OR HOTSEAM_SANITIZE)
  return()
endif()

file(GLOB api_sources CONFIGURE_DEPENDS hotseam/api/*.java)
file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS hotseam/jfr/*.java hotseam/jmh/*.java jmh/alias/*.java)
# Debian 12 has no JMH, so the plug-in is compiled against declarations of what it uses. They stay out of the jar, and a
# test runs it with the real one.
file(GLOB_RECURSE jmh_declarations CONFIGURE_DEPENDS jmh/declarations/*.java)
set(descriptor "")
if(EXISTS ${HOTSEAM_JDK}/lib/modules)
  set(descriptor
    COMMAND ${HOTSEAM_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 --release 9 -d module ${here}/module/module-info.java ${api_sources}
    COMMAND ${HOTSEAM_JDK}/bin/jar -J-XX:TieredStopAtLevel=1 --update --file ${PROJECT_BINARY_DIR}/lib/hotseam.jar
            --release 9 -C module module-info.class)
endif()
set(lib ${PROJECT_BINARY_DIR}/lib)
set(jar ${HOTSEAM_JDK}/bin/jar -J-XX:TieredStopAtLevel=1)
configure_file(pom.xml.in ${lib}/hotseam.pom)
add_custom_command(OUTPUT ${lib}/hotseam.jar ${lib}/hotseam-sources.jar ${lib}/hotseam-javadoc.jar
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes javadoc
  COMMAND ${CMAKE_COMMAND} -E make_directory classes/META-INF/maven/hotseam/hotseam
  COMMAND ${CMAKE_COMMAND} -E copy ${lib}/hotseam.pom classes/META-INF/maven/hotseam/hotseam/pom.xml
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${here}/jmh/services classes/META-INF/services
  COMMAND ${javac} -d classes ${api_sources} ${tool_sources} ${jmh_declarations}
  COMMAND ${CMAKE_COMMAND} -E rm -r classes/org
  COMMAND ${jar} cf ${lib}/hotseam.jar -C classes .
  ${descriptor}
  COMMAND ${jar} cf ${lib}/hotseam-sources.jar -C ${here} hotseam
  COMMAND ${HOTSEAM_JDK}/bin/javadoc -J-XX:TieredStopAtLevel=1 -quiet -notimestamp -noindex -encoding UTF-8 -d javadoc ${api_sources}
  COMMAND ${jar} cf ${lib}/hotseam-javadoc.jar -C javadoc .
  DEPENDS ${api_sources} ${tool_sources} ${jmh_declarations} module/module-info.java ${lib}/hotseam.pom VERBATIM COMMAND_EXPAND_LISTS)
add_custom_target(hotseam_jars ALL DEPENDS ${lib}/hotseam.jar)
install(FILES ${lib}/hotseam.jar ${lib}/hotseam-sources.jar ${lib}/hotseam-javadoc.jar ${lib}/hotseam.pom DESTINATION lib)
