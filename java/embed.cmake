# cmake -DCLASS=file.class -DOUTPUT=file.cpp -P embed.cmake
cmake_minimum_required(VERSION 3.20)

file(READ ${CLASS} digits HEX)
file(SIZE ${CLASS} size)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${digits})
file(WRITE ${OUTPUT} "#include <string_view>
namespace hotseam::agent {
extern const std::string_view kSpanHelperClassFile{\"${bytes}\", ${size}};
}
")
