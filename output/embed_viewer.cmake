# cmake -DVIEWER=folder -DMODULES=a.js,b.js -DOUTPUT=file.cpp -P embed_viewer.cmake
#
# Turns the viewer into the two strings of page.hpp. A page that is one file cannot import, so the modules are joined
# into one, in the order given: top-level names must differ, and imports may not rename.
set(script "")
string(REPLACE "," ";" modules "${MODULES}")
foreach(module IN LISTS modules)
  file(READ ${VIEWER}/${module} source)
  string(REGEX REPLACE "\nimport {[^}]*} from '\\./[a-z_]+\\.js';" "" source "\n${source}")
  string(REPLACE "\nexport " "\n" source "${source}")
  if(source MATCHES "\nimport |</script|<!--")
    message(FATAL_ERROR "${module} cannot be embedded, because of '${CMAKE_MATCH_0}'")
  endif()
  string(APPEND script "${source}")
endforeach()

file(READ ${VIEWER}/viewer.css style)
file(READ ${VIEWER}/page.html page)
string(REPLACE "<link rel=\"stylesheet\" href=\"viewer.css\">" "<style>\n${style}</style>" page "${page}")
string(REPLACE " src=\"main.js\">" ">${script}" page "${page}")
string(REPLACE "@PROFILE@" ")viewer\";\nconst std::string_view kPageAfterData = R\"viewer(" page "${page}")
file(WRITE ${OUTPUT} "#include \"output/page.hpp\"
namespace hotseam::output {
const std::string_view kPageBeforeData = R\"viewer(${page})viewer\";
}
")
