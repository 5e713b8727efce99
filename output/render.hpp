#pragma once

#include "output/writer.hpp"

namespace hotseam::output {

// Runs the format's writer. `format` is any but Format::recording.
bool render(const Request& request, Format format, const TextSink& sink);

std::string render(const Request& request, Format format);

}  // namespace hotseam::output
