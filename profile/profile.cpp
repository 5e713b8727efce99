#include "profile/profile.hpp"

#include <algorithm>
#include <future>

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
using recording::SourceFrame;
using Chain = std::vector<SourceFrame>;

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

Location::Kind kind_of_location(const Site& site) {
  if (site.kind == Site::Kind::stub) return Location::Kind::other;
  return site.kind == Site::Kind::native ? Location::Kind::native : Location::Kind::java;
}

struct Stretch {
  uint64_t first = 0;
  uint64_t count = 0;

  static constexpr std::tuple kMembers{&Stretch::first, &Stretch::count};
};

// Gives each site the location with the same number.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(Recording& recording) : recording_(recording) { files_.intern(""); }

  Profile build() && {
    add_methods();
    for (const recording::Module& module : recording_.modules) libraries_.push_back(printable(base_name(module.path)));
    add_sites();
    for (size_t end = 0; end < profile_.markers.size(); ++end) {
      const std::string_view name = end == 0 ? "[no frames]" : root_marker(static_cast<WalkEnd>(end));
      profile_.markers[end] = add_plain({}, std::string(name), FrameKind::marker);
    }
    add_compile_tasks();
    static_cast<recording::RunData&>(profile_) = std::move(static_cast<recording::RunData&>(recording_));
    profile_.functions = std::move(functions_).values();
    profile_.files = std::move(files_).values();
    profile_.frames = std::move(java_frames_).values();
    profile_.frames.insert(profile_.frames.end(), frames_.values().begin(), frames_.values().end());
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
      methods_.push_back({first_with_names_[number], functions_.intern(java_function(method)),
                          files_.intern(printable(method.source_file))});
    }
  }

  // A task's site may be a frame of some stack too, so it gets a location of its own.
  void add_compile_tasks() {
    recording_.labels.renumber(recording::Labels::kCompiling, [&](uint64_t number) {
      const Site& site = recording_.sites[number];
      const uint32_t method = site.frames.back().method;
      Function function = functions_[methods_[method].function];
      function.language = Function::Language::compile_task;
      return add_with_one_line({}, {functions_.intern(function), FrameKind::label, site.tier, site.osr},
                               methods_[method].first_alike);
    });
  }

  uint32_t add_with_one_line(Location location, const Frame& frame, uint32_t method = 0) {
    const Line line{java_frames_.size() + frames_.intern(frame), method};
    location.lines = {&line, 1};
    profile_.locations.push_back(location);
    return profile_.locations.last_index();
  }

  uint32_t add_plain(const Location& location, std::string name, FrameKind kind) {
    return add_with_one_line(location, {.function = functions_.intern({.name = std::move(name)}), .kind = kind});
  }

  // Most of the time goes into cache misses, so Java's frames are looked up meanwhile on a second thread.
  void add_sites() {
    std::future<std::vector<Line>> java = std::async([this] { return java_lines(); });
    PackedTable<Stretch> native(recording_.sites.size());
    for_each_native_site(recording_.sites, recording_.symbols, [&](uint32_t site, const Chain* chain) {
      native.set(site, native_lines(recording_.sites[site], chain));
    });
    const std::vector<Line> of_java = java.get();
    // Freeing them takes as long as the rest of this.
    std::future<void> freeing = std::async([this] { recording_.symbols.clear(); });
    for (Line& line : lines_) line.frame += java_frames_.size();

    profile_.locations.reserve_lines(2 * (of_java.size() + lines_.size()));
    size_t next_java = 0;
    for (const Site& site : recording_.sites) {
      Location location{kind_of_location(site), site.module, site.address, {}, site.code, site.notes};
      if (site.kind == Site::Kind::stub) {
        add_plain(location, printable(site.name), FrameKind::stub);
        continue;
      }
      const auto [first, count] = native[profile_.locations.size()];
      location.lines = site.kind == Site::Kind::native ? std::span<const Line>(lines_).subspan(first, count)
                                                       : std::span(of_java).subspan(next_java, site.frames.size());
      next_java += site.frames.size();
      profile_.locations.push_back(location);
    }
    freeing.get();
  }

  std::vector<Line> java_lines() {
    std::vector<Line> lines;
    for (const Site& site : recording_.sites) {
      const FrameKind holder = recording_.run.has_tiers ? java_kind(site.tier) : FrameKind::java;
      for (const recording::JavaFrame& frame : site.frames) {
        const JavaMethod& method = methods_[frame.method];
        const FrameKind kind = &frame == &site.frames.back() ? holder : FrameKind::inlined_java;
        lines.push_back({java_frames_.intern({method.function, kind, site.tier, site.osr, method.file, frame.line}),
                         method.first_alike, frame.bci});
      }
    }
    return lines;
  }

  // Sites come by address, so most have the outer frames of the one before, or all of them.
  Stretch native_lines(const Site& site, const Chain* chain) {
    static const Chain kUnknown(1);
    const Chain& frames = chain == nullptr || chain->empty() ? kUnknown : *chain;
    const Chain* before = std::exchange(last_.chain, &frames);
    const auto is_same = [](const SourceFrame& a, const SourceFrame& b) { return !a.function.empty() && a == b; };
    const size_t shared =
        std::exchange(last_.module, site.module) != site.module
            ? 0
            : std::mismatch(frames.rbegin(), frames.rend(), before->rbegin(), before->rend(), is_same).first -
                  frames.rbegin();
    const size_t end = lines_.size();
    if (shared == frames.size()) return {end - shared, shared};
    for (size_t i = 0; i < frames.size() - shared; ++i)
      lines_.push_back({native_frame(site, frames[i], i + 1 != frames.size())});
    for (size_t i = end - shared; i < end; ++i) lines_.push_back(lines_[i]);
    return {end, frames.size()};
  }

  uint32_t native_frame(const Site& site, const SourceFrame& frame, bool is_inlined) {
    const std::string& library = libraries_[site.module];
    const auto unnamed = [&](uint64_t address) {
      // An address in the kernel tells an attacker where it lies in memory.
      const std::string name = library == kKernelModule ? "[unknown]" : library + "+0x" + hex(address);
      return functions_.intern({.name = name, .library = library});
    };
    return frames_.intern({
        .function = frame.function.empty() ? unnamed(frame.start != 0 ? frame.start : site.address)
                                           : native_function(frame, site.module),
        .kind = native_kind(library, is_inlined),
        .file = file_id(frame.file),
        .line = frame.line,
    });
  }

  uint32_t native_function(const SourceFrame& frame, uint32_t module) {
    IndexTable& by_identity = functions_of_modules_[module];
    if (const uint32_t known = by_identity.find(frame.function.identity()); known != IndexTable::kNone) return known;
    const std::string& library = libraries_[module];
    const auto [number, is_new] = native_names_.add({frame.function, library});
    if (is_new) {
      const std::string& name = frame.function.str();
      const bool shortens = recording_.run.has_demangled_names;
      native_functions_.push_back(
          functions_.intern({.language = Function::Language::native,
                             .name = printable(shortens ? symbols::short_function_name(name, frame.file) : name),
                             .signature = printable(name),
                             .library = library}));
    }
    return by_identity.put(frame.function.identity(), native_functions_[number]);
  }

  uint32_t file_id(const SharedText& path) {
    const uint32_t known = file_ids_.find(path.identity());
    return known != IndexTable::kNone ? known : file_ids_.put(path.identity(), files_.intern(printable(path)));
  }

  Recording& recording_;
  Profile profile_;
  Interner<Function> functions_;
  Interner<std::string> files_;
  Interner<Frame> java_frames_;
  Interner<Frame> frames_;              // the others, which come after those in the profile
  std::vector<std::string> libraries_;  // by module
  std::vector<JavaMethod> methods_;
  std::vector<uint32_t> first_with_names_;
  std::vector<Line> lines_;  // of native code
  struct {
    const Chain* chain = nullptr;
    uint32_t module = UINT32_MAX;
  } last_;               // its lines are at the end of those
  IndexTable file_ids_;  // these two by the identity of a text
  std::vector<IndexTable> functions_of_modules_{recording_.modules.size()};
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
