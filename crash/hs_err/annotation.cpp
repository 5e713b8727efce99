#include "crash/hs_err/annotation.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "crash/hs_err/placement.hpp"
#include "crash/hs_err/verify.hpp"
#include "symbols/symbolizer.hpp"

namespace hotseam::hs_err {
namespace {

// The addresses to look up in one file, and what came of it.
struct Batch {
  std::string build_id;
  std::vector<uint64_t> addresses;
  std::vector<Location*> locations;
  bool has_lines = false;
  std::vector<std::string> problems;
};
using Batches = std::map<std::string, Batch>;

bool is_supported(const Crash& crash) {
  return crash.platform.empty() || crash.platform.starts_with("linux-amd64") ||
         crash.platform.starts_with("linux-aarch64");
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : std::string(separator)) + part;
  return text;
}

void pass_through(const Crash& crash, Annotation& annotation) {
  for (const NativeFrame& frame : crash.frames) {
    annotation.frames.push_back(
        {frame.library, frame.offset, frame.pc_kind == PcKind::exact, {}, std::string(kOtherPlatform)});
  }
  annotation.notes.push_back(
      {"this log is from " + printable(crash.platform) +
           ", and only those from linux-amd64 and linux-aarch64 are annotated; it is passed through unchanged",
       true});
}

void request(const Placement& placement, Location& location, Batches& batches) {
  const Library* library = placement.library_of(location);
  const std::optional<uint64_t> address = placement.file_address(location);
  if (library == nullptr) {
    location.unresolved = location.offset ? "the log does not name the library" : "the address is in no known library";
  } else if (!address) {
    location.unresolved =
        library->state == Library::State::refused ? "the file does not match the log" : "the file was not found";
  } else if (!library->binary->is_code(*address)) {
    location.unresolved = "the address is outside the file's code";
  } else {
    Batch& batch = batches[library->binary->file().path()];
    batch.build_id = library->binary->file().build_id();
    batch.addresses.push_back(*address);
    batch.locations.push_back(&location);
  }
}

void look_up(const std::string& path, Batch& batch, const symbols::Settings& settings) {
  symbols::Symbolized found = symbols::Symbolizer({path, batch.build_id}, settings).look_up(batch.addresses);
  batch.has_lines = found.has_dwarf;
  batch.problems = std::move(found.problems);
  for (size_t i = 0; i < batch.locations.size(); ++i) {
    Location& location = *batch.locations[i];
    location.functions = std::move(found.frames[i]);
    const auto has_line = [](const symbols::Frame& frame) { return frame.line != 0 && !frame.file.empty(); };
    if (std::any_of(location.functions.begin(), location.functions.end(), has_line)) {
      batch.has_lines = true;
      continue;
    }
    location.unresolved = found.has_dwarf ? "the debug information has no line for it" : "no debug information";
  }
}

void describe(const Library& library, const Batches& batches, Annotation& annotation) {
  const auto note = [&](const std::string& text, bool is_warning) {
    annotation.notes.push_back({printable(library.name) + ": " + text, is_warning});
  };
  LibraryReport& report = annotation.libraries.emplace_back(LibraryReport{library.name, library.state});
  if (library.binary == nullptr) {
    return note(joined(library.rejections, "; ") + "; name the JDK that crashed with --jdk, or a folder that holds " +
                    "the library with --debug-dir",
                true);
  }
  report.path = library.binary->file().path();
  report.build_id = hex_of_bytes(library.binary->file().build_id());
  report.agrees_in = library.agrees_in;
  for (const std::string& rejection : library.rejections) note(rejection, false);
  if (library.agrees_in.empty()) {
    note(quote(report.path) + " could not be verified: the log has nothing to compare it with, so its names and " +
             "lines are right only if it is the file that ran",
         true);
  } else if (library.agrees_in.size() == 1 && library.agrees_in[0] == kMappingSizes) {
    note(quote(report.path) + " agrees with the log in mapping sizes only, as a similar build would too", false);
  } else {
    note(quote(report.path) + " agrees with the log in " + joined(library.agrees_in, ", "), false);
  }
  const auto batch = batches.find(report.path);
  if (batch == batches.end()) return;
  for (const std::string& problem : batch->second.problems) note(printable(problem), true);
  if (batch->second.has_lines) return;
  note("no debug information" + (report.build_id.empty() ? "" : " for build-id " + report.build_id) +
           "; install its debug package, or name a folder that holds its debug file with --debug-dir",
       false);
}

void add_notes(const Crash& crash, const Placement& placement, const Batches& batches, Annotation& annotation) {
  std::map<std::string, const Library*> used;
  for (const Location& location : annotation.frames) used[location.library] = placement.library_of(location);
  for (const Guess& guess : annotation.guesses) used[guess.location.library] = placement.library_of(guess.location);
  for (const auto& [name, library] : used) {
    if (library != nullptr) describe(*library, batches, annotation);
  }
  if (crash.frames.empty()) annotation.notes.push_back({"the log has no native frames to annotate"});
  if (annotation.guesses.empty()) return;
  annotation.notes.push_back({std::string(kGuessMark) +
                              " marks a return address from the log's stack slots or link register: " +
                              "a frame that HotSpot dropped, or one left over from an earlier call"});
}

}  // namespace

std::vector<Annotation> annotate(const Log& log, const SearchPaths& paths) {
  FileStore store(paths);
  std::vector<Annotation> annotations(log.crashes.size());
  std::map<size_t, Placement> placements;
  Batches batches;
  for (size_t i = 0; i < log.crashes.size(); ++i) {
    Annotation& annotation = annotations[i];
    if (!is_supported(log.crashes[i])) {
      pass_through(log.crashes[i], annotation);
      continue;
    }
    const Placement& placement = placements.try_emplace(i, log.crashes[i], store, annotation).first->second;
    for (Location& location : annotation.frames) request(placement, location, batches);
    for (Guess& guess : annotation.guesses) request(placement, guess.location, batches);
  }
  for (auto& [path, batch] : batches) look_up(path, batch, store.settings());
  for (const auto& [i, placement] : placements) add_notes(log.crashes[i], placement, batches, annotations[i]);
  for (const std::string& problem : store.settings().store->problems()) {
    annotations.back().notes.push_back({printable(problem), true});
  }
  return annotations;
}

}  // namespace hotseam::hs_err
