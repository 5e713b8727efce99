#pragma once

#include <functional>
#include <string_view>

#include "options/options.hpp"
#include "recording/recording.hpp"

namespace hotseam::output {

// False if it could not take the text.
using TextSink = std::function<bool(std::string_view)>;

// "root;caller;leaf COUNT", a line for each stack, sorted frame by frame. It comes in pieces, since a million samples
// give a gigabyte. False once the sink has refused one.
bool write_collapsed(const recording::Recording& recording, const ViewOptions& view, const TextSink& sink);

}  // namespace hotseam::output
