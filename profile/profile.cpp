#include "profile/profile.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/class_names.hpp"
#include "base/file.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "recording/finish.hpp"
#include "symbols/common/function_name.hpp"

namespace hotseam {
namespace {

using recording::Recording;
using recording::Site;
using Chain = std::vector<recording::SourceFrame>;

FrameKind java_kind(Tier tier) {
  if (tier == Tier::interpreted) return FrameKind::interpreted;
  if (tier == Tier::native_method) return FrameKind::native_method;
  return tier == Tier::c2 ? FrameKind::c2 : FrameKind::c1;
}

FrameKind native_kind(std::string_view library, bool inlined) {
  if (library == kKernelModule) return FrameKind::kernel;
  if (library == "libjvm.so") return inlined ? FrameKind::inlined_jvm : FrameKind::jvm;
  return inlined ? FrameKind::inlined_native : FrameKind::native;
}

// Gives each site the location with the same number.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(Recording& recording) : recording_(recording) { files_.intern(""); }

  Profile build() && {
    add_methods();
    for (const recording::Module& module : recording_.modules) libraries_.push_back(printable(base_name(module.path)));
    profile_.locations.reserve(recording_.sites.size() + profile_.markers.size() + recording_.labels.set_count());
    const auto chains = recording::symbols_by_site(recording_.sites, recording_.symbols);
    for (Site& site : recording_.sites) {
      Location& location = profile_.locations.emplace_back(location_of(site, chains[profile_.locations.size()]));
      location.address = site.address;
      location.code = site.code;
      location.notes = std::move(site.notes);
    }
    for (size_t end = 0; end < profile_.markers.size(); ++end) {
      const std::string_view name = end == 0 ? "[no frames]" : root_marker(static_cast<WalkEnd>(end));
      profile_.markers[end] = add_location(plain_location(std::string(name), FrameKind::marker));
    }
    add_compile_tasks();
    static_cast<recording::RunData&>(profile_) = std::move(static_cast<recording::RunData&>(recording_));
    profile_.functions = std::move(functions_).values();
    profile_.files = std::move(files_).values();
    profile_.frames = std::move(frames_).values();
    return std::move(profile_);
  }

 private:
  struct JavaMethod {
    uint32_t first_alike;  // the agent may define a method twice
    uint32_t function;
    uint32_t file;
  };

  void add_methods() {
    Interner<std::array<std::string_view, 3>> names;
    for (const recording::Method& method : recording_.methods) {
      const auto [number, is_new] = names.add({method.class_name, method.name, method.signature});
      if (is_new) first_with_names_.push_back(methods_.size());
      methods_.push_back(
          {first_with_names_[number], functions_.intern(java_function(method)), file_id(method.source_file)});
    }
  }

  // A task's site may be a frame of some stack too, so it gets a location of its own.
  void add_compile_tasks() {
    recording_.labels.renumber(recording::Labels::kCompiling, [&](uint64_t number) {
      const Site& site = recording_.sites[number];
      const uint32_t method = site.frames.back().method;
      Function function = functions_[methods_[method].function];
      function.language = Function::Language::compile_task;
      const uint32_t frame = frames_.intern({functions_.intern(function), FrameKind::label, site.tier, site.osr});
      return add_location({.lines = {{frame, methods_[method].first_alike}}});
    });
  }

  uint32_t add_location(Location location) {
    profile_.locations.push_back(std::move(location));
    return profile_.locations.size() - 1;
  }

  Location plain_location(std::string name, FrameKind kind) {
    return {.lines = {{frames_.intern({.function = functions_.intern({.name = std::move(name)}), .kind = kind})}}};
  }

  Location location_of(const Site& site, const Chain* chain) {
    if (site.kind == Site::Kind::stub) return plain_location(printable(site.name), FrameKind::stub);
    if (site.kind == Site::Kind::native)
      return {Location::Kind::native, site.module, site.address, native_lines(site, chain)};
    Location location{Location::Kind::java};
    const FrameKind holder = recording_.run.has_tiers ? java_kind(site.tier) : FrameKind::java;
    location.lines.reserve(site.frames.size());
    for (const recording::JavaFrame& frame : site.frames) {
      const JavaMethod& method = methods_[frame.method];
      const FrameKind kind = &frame == &site.frames.back() ? holder : FrameKind::inlined_java;
      location.lines.push_back({frames_.intern({method.function, kind, site.tier, site.osr, method.file, frame.line}),
                                method.first_alike, frame.bci});
    }
    return location;
  }

  std::vector<Line> native_lines(const Site& site, const Chain* chain) {
    const std::string& library = libraries_[site.module];
    const auto unnamed = [&](uint64_t address) {
      // An address in the kernel tells an attacker where it lies in memory.
      const std::string name = library == kKernelModule ? "[unknown]" : library + "+0x" + hex(address);
      return functions_.intern({.name = name, .library = library});
    };
    if (chain == nullptr || chain->empty()) {
      return {{frames_.intern({.function = unnamed(site.address), .kind = native_kind(library, false)})}};
    }
    std::vector<Line> lines;
    lines.reserve(chain->size());
    for (const recording::SourceFrame& frame : *chain) {
      lines.push_back({frames_.intern({
          .function = frame.function.empty() ? unnamed(frame.start != 0 ? frame.start : site.address)
                                             : native_function(frame, library),
          .kind = native_kind(library, &frame != &chain->back()),
          .file = file_id(frame.file),
          .line = frame.line,
      })});
    }
    return lines;
  }

  uint32_t native_function(const recording::SourceFrame& frame, const std::string& library) {
    const auto [number, is_new] = native_names_.add({frame.function, library});
    if (is_new) {
      const bool shortens = recording_.run.has_demangled_names;
      native_functions_.push_back(functions_.intern(
          {.language = Function::Language::native,
           .name = printable(shortens ? symbols::short_function_name(frame.function, frame.file) : frame.function),
           .signature = printable(frame.function),
           .library = library}));
    }
    return native_functions_[number];
  }

  // `path` lies in the recording.
  uint32_t file_id(std::string_view path) {
    const auto [entry, added] = file_ids_.try_emplace(path);
    if (added) entry->second = files_.intern(printable(path));
    return entry->second;
  }

  Recording& recording_;
  Profile profile_;
  Interner<Function> functions_;
  Interner<std::string> files_;
  Interner<Frame> frames_;
  std::vector<std::string> libraries_;  // by module
  std::vector<JavaMethod> methods_;
  std::vector<uint32_t> first_with_names_;
  std::unordered_map<std::string_view, uint32_t> file_ids_;
  Interner<std::array<std::string_view, 2>> native_names_;
  std::vector<uint32_t> native_functions_;  // by those
};

}  // namespace

Function java_function(const recording::Method& method) {
  return {Function::Language::java, printable(stable_class_name(method.class_name)), printable(method.name),
          printable(method.signature)};
}

Profile build_profile(Recording recording) {
  return ProfileBuilder(recording).build();
}

int fitness_for_compile_task(const Frame& frame, const Function& function) {
  if (frame.kind != FrameKind::jvm && frame.kind != FrameKind::inlined_jvm) return 0;
  if (function.name.starts_with("CompileBroker::invoke_compiler_on_method")) return 3;
  return function.name.starts_with("CompileBroker::compiler_thread_loop") ? 2 : 1;
}

std::vector<uint32_t> Profile::locations_of(const Sample& sample) const {
  std::vector<uint32_t> path;
  for (uint32_t node = sample.stack; node != StackTree::kRoot; node = stacks.parent(node))
    path.push_back(stacks.key(node));
  if (has_marker(sample)) path.push_back(marker_of(sample));
  const uint32_t task = compile_task_of(sample);
  if (task == recording::kNoSite) return path;
  const auto fitness = [&](uint32_t location) {
    int best = 0;
    for (const Line& line : locations[location].lines)
      best = std::max(best, fitness_for_compile_task(frame_of(line), function_of(line)));
    return best;
  };
  const auto caller = std::ranges::max_element(path.rbegin(), path.rend(), {}, fitness);
  path.insert(caller.base() - 1, task);
  return path;
}

}  // namespace hotseam
