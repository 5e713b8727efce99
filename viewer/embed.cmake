# cmake -DESBUILD=program -DPAGE=file.html -DNAME=kPage -DOUTPUT=file.cpp -P embed.cmake
#
# Turns a page into the two strings NAMEBeforeData and NAMEAfterData, which lie on either side of its @PROFILE@. Its
# style sheets and its bundled module go inside.
cmake_minimum_required(VERSION 3.20)

get_filename_component(folder ${PAGE} DIRECTORY)
file(READ ${PAGE} page)
while(page MATCHES "<link rel=\"stylesheet\" href=\"([^\"]+)\">")
  file(READ ${folder}/${CMAKE_MATCH_1} style)
  string(REPLACE "${CMAKE_MATCH_0}" "<style>\n${style}</style>" page "${page}")
endwhile()

execute_process(COMMAND ${ESBUILD} main.js --bundle --format=esm --log-level=warning WORKING_DIRECTORY ${folder}
  OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE " src=\"main.js\">" ">${script}" page "${page}")

set(declare "extern const std::string_view ${NAME}")
string(REPLACE "@PROFILE@" ")viewer\";\n${declare}AfterData = R\"viewer(" page "${page}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace hotseam::output {
${declare}BeforeData = R\"viewer(${page})viewer\";
}
")
