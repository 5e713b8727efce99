# cmake -DPAGE=file.html -DNAME=kPage -DOUTPUT=file.cpp -P viewer/embed.cmake
#
# Turns a page into the two strings NAMEBeforeData and NAMEAfterData, which lie on either side of its @PROFILE@. Its
# style sheets and its module go inside. A page that is one file cannot import, so the module is joined with all that it
# imports: top-level names must differ, and imports may neither rename nor form a cycle.
cmake_minimum_required(VERSION 3.20)

function(append_module path)
  get_property(seen GLOBAL PROPERTY modules)
  if(path IN_LIST seen)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY modules ${path})
  get_filename_component(folder ${path} DIRECTORY)
  file(READ ${path} source)
  string(PREPEND source "\n")
  while(source MATCHES "\nimport {[^}]*} from '([./a-z_]+\\.js)';")
    get_filename_component(imported ${folder}/${CMAKE_MATCH_1} ABSOLUTE)
    string(REPLACE "${CMAKE_MATCH_0}" "" source "${source}")
    append_module(${imported})
  endwhile()
  string(REPLACE "\nexport " "\n" source "${source}")
  if(source MATCHES "\nimport |</script|<!--")
    message(FATAL_ERROR "${path} cannot be embedded, because of '${CMAKE_MATCH_0}'")
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY script "${source}")
endfunction()

get_filename_component(page_folder ${PAGE} DIRECTORY)
file(READ ${PAGE} page)
while(page MATCHES "<link rel=\"stylesheet\" href=\"([^\"]+)\">")
  file(READ ${page_folder}/${CMAKE_MATCH_1} style)
  string(REPLACE "${CMAKE_MATCH_0}" "<style>\n${style}</style>" page "${page}")
endwhile()

string(REGEX MATCH " src=\"([^\"]+\\.js)\">" reference "${page}")
append_module(${page_folder}/${CMAKE_MATCH_1})
get_property(script GLOBAL PROPERTY script)
string(REPLACE "${reference}" ">${script}" page "${page}")

set(declare "extern const std::string_view ${NAME}")
string(REPLACE "@PROFILE@" ")viewer\";\n${declare}AfterData = R\"viewer(" page "${page}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace hotseam::output {
${declare}BeforeData = R\"viewer(${page})viewer\";
}
")
