#include "cli/convert/sources.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/file.hpp"
#include "base/text.hpp"
#include "log/log.hpp"
#include "output/render.hpp"
#include "output/source/jdk_sources.hpp"
#include "output/source/source_finder.hpp"

namespace hotseam::cli {
namespace {

using output::source::SourceFinder;

// The JDK that this `java` belongs to. Empty if it is outside any JDK, as a wrapper script is.
std::string home_of_launcher(std::string java) {
  const char* search_path = std::getenv("PATH");
  for (const std::string_view folder : split(search_path != nullptr ? search_path : "", ':')) {
    const std::string path = std::string(folder) + "/" + java;
    if (java.find('/') == std::string::npos && access(path.c_str(), X_OK) == 0) java = path;
  }
  const std::string home = folder_of(folder_of(through_links(java)));
  return output::source::jdk_version(home).empty() ? "" : home;
}

Status check_places(const std::vector<std::string>& places, std::string_view java_home) {
  const Result<SourceFinder> finder = SourceFinder::open(places, java_home);
  return finder ? kOk : Status(finder.error());
}

// The JDK at the recorded path may have been updated since, or be another machine's.
Status check_jdk_version(const recording::RunInfo& run) {
  const std::string& home = run.java_home;
  const std::string& jvm = run.jvm;
  const std::string version = output::source::jdk_version(home);
  if (home.empty() || jvm.empty() || version.empty() || output::source::is_of_version(jvm, version)) return kOk;
  return Error{"the JDK in " + quote(home) + " is " + printable(version) + ", but the recording is of " + quote(jvm) +
               "; in place of 'jdk', give --source the path of that version's src.zip"};
}

}  // namespace

Result<SourceFinder> open_sources(const recording::RunInfo& run, const std::vector<std::string>& places) {
  if (std::find(places.begin(), places.end(), kJdkPlace) != places.end()) {
    if (const Status same = check_jdk_version(run); !same) return same.error();
  }
  return SourceFinder::open(places, run.java_home);
}

Status check_sources(const Options& options, const std::string& java) {
  std::vector<std::string> places = options.view.sources;
  if (places.empty()) return kOk;
  const std::string home = java.empty() ? "" : home_of_launcher(java);
  if (home.empty()) std::erase(places, kJdkPlace);
  return check_places(places, home);
}

Status check_sources(const ViewOptions& view, Format format, const recording::RunInfo& run) {
  if (format != Format::html || std::getenv("HOTSEAM_FROM_AGENT") != nullptr) return kOk;
  const Result<SourceFinder> finder = open_sources(run, view.sources);
  return finder ? kOk : Status(finder.error());
}

bool render_with_sources(const Profile& profile, const ViewOptions& view, Format format, const output::TextSink& sink) {
  if (!view.sources.empty() && format != Format::html)
    log::note("only an HTML page holds source text, so --source has no effect");
  if (view.sources.empty() || format != Format::html) return output::render({profile, view}, format, sink);
  const RunInfo& run = profile.run;
  Result<SourceFinder> finder = open_sources(run, view.sources);
  if (!finder) {
    std::vector<std::string> usable;
    for (const std::string& place : view.sources) {
      usable.push_back(place);
      if (const Result<SourceFinder> tried = open_sources(run, usable); !tried) {
        log::warning("the page lacks some source text: " + tried.error().message);
        usable.pop_back();
      }
    }
    if (!usable.empty()) finder = open_sources(run, usable);
  }
  if (!finder) return output::render({profile, view}, format, sink);
  const bool is_written = output::render({profile, view, &*finder}, format, sink);
  for (const std::string& caveat : finder->caveats()) log::note(caveat);
  return is_written;
}

}  // namespace hotseam::cli
