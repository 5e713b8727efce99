#include "output/render.hpp"

namespace hotseam::output {

bool render(const Request& request, Format format, const TextSink& sink) {
#define HOTSEAM_WRITER(id, ...) write_##id,
  constexpr std::array kWriters{HOTSEAM_WRITTEN_FORMATS(HOTSEAM_WRITER)};
  return kWriters.at(static_cast<size_t>(format))(request, sink);
}

std::string render(const Request& request, Format format) {
  std::string contents;
  render(request, format, [&](std::string_view piece) {
    contents += piece;
    return true;
  });
  return contents;
}

}  // namespace hotseam::output
