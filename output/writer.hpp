// What each format's writer gets.
#pragma once

#include <functional>
#include <string_view>

#include "analysis/deopt/analysis.hpp"
#include "options/formats.hpp"
#include "output/source/source_finder.hpp"
#include "output/words/overview.hpp"

namespace hotseam::output {

// False if it could not take the text.
using TextSink = std::function<bool(std::string_view)>;

struct Request {
  const Profile& profile;
  const ViewOptions& options;
  source::SourceFinder* sources = nullptr;  // null if no source text is wanted
  std::string host;                         // where the JVM ran, if that is known
};

// Each gives the sink the contents of a file, whole or in pieces. False once the sink has refused one.
#define HOTSEAM_DECLARE_WRITER(id, ...) bool write_##id(const Request& request, const TextSink& sink);
HOTSEAM_WRITTEN_FORMATS(HOTSEAM_DECLARE_WRITER)

// The start of a writer that shows one event.
struct ShownEvent {
  ShownEvent(const Request& request, Format format);

  View view;
  Selection selection;
  deopt::Analysis deopts;
  Overview overview;
};

// Nobody reads more, and a browser could not hold a million.
constexpr size_t kMostVirtualThreads = 1000;

}  // namespace hotseam::output
