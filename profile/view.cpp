#include "profile/view.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/file.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "output/words/deopts.hpp"
#include "output/input/properties.hpp"
#include "base/interner.hpp"
#include "profile/names.hpp"
#include "profile/virtual_thread_numbers.hpp"
#include "recording/window.hpp"
#include "symbols/symbolizer.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;
using recording::Site;
using Life = recording::Sample::Life;

constexpr uint32_t kNotYet = UINT32_MAX;

FrameKind kind_of(Tier tier) {
  if (tier == Tier::interpreted) return FrameKind::interpreted;
  if (tier == Tier::native_method) return FrameKind::native_method;
  return tier == Tier::c2 ? FrameKind::c2 : FrameKind::c1;
}

FrameKind native_kind(std::string_view library, bool inlined) {
  if (library == kKernelModule) return FrameKind::kernel;
  if (library == "libjvm.so") return inlined ? FrameKind::inlined_jvm : FrameKind::jvm;
  return inlined ? FrameKind::inlined_native : FrameKind::native;
}

// An Interner that hashes, since a large recording asks for millions of frames.
class FrameInterner {
 public:
  uint32_t intern(const Frame& frame) {
    const uint64_t how =
        static_cast<uint64_t>(frame.kind) << 16 | static_cast<uint64_t>(frame.tier) << 8 | (frame.osr ? 1 : 0);
    const uint64_t hash = ((uint64_t{frame.function} << 32 | frame.line) * 1'000'003 + frame.file) * 1'000'003 + how;
    for (uint64_t key = hash;; ++key) {
      const uint32_t id = ids_.put(key, values_.size());
      if (id == values_.size()) values_.push_back(frame);
      if (values_[id] == frame) return id;
    }
  }

  const std::vector<Frame>& values() const { return values_; }

 private:
  IndexTable ids_;
  std::vector<Frame> values_;
};

// Expands each site and each stack node once, when a sample first needs it.
class ProfileBuilder {
 public:
  ProfileBuilder(const Recording& recording, const ViewOptions& view)
      : recording_(recording),
        view_(view),
        label_frames_(recording.words.size(), kNotYet),
        site_frames_(recording.sites.size()),
        java_methods_(recording.methods.size()) {
    files_.intern("");
  }

  Profile build(Format format, uint64_t since_ns) && {
    profile_.measure = measure_of(recording_, view_, format);
    std::unordered_set<uint32_t> tids;
    for (const recording::Thread& thread : recording_.threads) {
      const std::string name = printable(thread.name);
      const std::string label = "[" + name + (name.empty() ? "tid=" : " tid=") + std::to_string(thread.tid) + "]";
      profile_.threads.push_back({name, thread.tid, plain_frame(label, FrameKind::thread), 0,
                                  thread.tid != 0 && !tids.insert(thread.tid).second});
    }
    if (view_.event == Event::deopt) {
      add_deopts(since_ns);
    } else {
      add_samples(since_ns);
    }
    profile_.functions = functions_.values();
    profile_.files = files_.values();
    profile_.frames = frames_.values();
    add_virtual_thread_frames();
    return std::move(profile_);
  }

 private:
  struct JavaMethod {
    uint32_t function = kNotYet;
    uint32_t file = 0;
  };

  void add_samples(uint64_t since_ns) {
    profile_.samples.reserve(recording_.samples.size());
    for (uint32_t origin = 0; origin < recording_.samples.size(); ++origin) {
      const recording::Sample& whole = recording_.samples[origin];
      if (whole.event != view_.event || whole.count == 0) continue;
      if (view_.live && whole.life != Life::live && whole.life != Life::unexamined) continue;
      const std::optional<recording::Sample> part = since_ns == 0 ? whole : part_in_window(whole, since_ns, UINT64_MAX);
      if (!part) continue;
      const recording::Sample& sample = *part;
      const uint64_t count = profile_.measure.is_by_amount ? sample.amount : sample.count;
      if (count == 0) continue;
      uint32_t stack = stack_of(sample);
      if (stack == StackTree::kRoot) stack = marker_stack("[no frames]");
      if (sample.compiling != recording::kNoSite) stack = with_compile_task(stack, recording_.sites[sample.compiling]);
      // Under the class, which readers of a profile expect on top.
      if (view_.live && sample.life == Life::unexamined) stack = labelled(stack, kNotYetExamined);
      if (sample.label != recording::kNoWord && !recording_.words[sample.label].empty())
        stack = profile_.stacks.child(stack, label_frame(sample.label));
      profile_.samples.push_back(
          {sample.time_ns, thread_of(sample), stack, count, origin, std::min(sample.duration_ns, sample.time_ns)});
    }
  }

  uint32_t label_frame(uint32_t word) {
    uint32_t& frame = label_frames_[word];
    if (frame != kNotYet) return frame;
    const std::string& text = recording_.words[word];
    Function function{.name = printable(text)};
    if (view_.event == Event::wall) function.name = "[" + function.name + "]";
    if (view_.event == Event::alloc || view_.event == Event::lock) {
      function = {.language = Function::Language::type, .name = printable(type_name(text))};
    }
    return frame = frames_.intern({.function = functions_.intern(function), .kind = FrameKind::label});
  }

  uint32_t thread_of(const recording::Sample& sample) {
    if (sample.virtual_thread == 0 || !view_.threads) return sample.thread;
    const uint32_t number = virtual_threads_.number_of(sample, profile_.threads.size());
    if (number == profile_.threads.size()) {
      profile_.threads.push_back(
          {.name = virtual_thread_name(recording_, sample), .virtual_id = sample.virtual_thread});
    }
    return number;
  }

  // There may be millions and no two are alike, so they go past the interners.
  void add_virtual_thread_frames() {
    for (Thread& thread : profile_.threads) {
      if (thread.virtual_id == 0) continue;
      thread.frame = profile_.add_thread_frame("[" + thread.name + (thread.name.empty() ? "vthread=" : " vthread=") +
                                               std::to_string(thread.virtual_id) + "]");
    }
  }

  void add_deopts(uint64_t since_ns) {
    for (const recording::Deopt& event : recording_.deopts) {
      const recording::Sample& sample = recording_.samples[event.sample];
      if (event.kind == DeoptKind::routine || sample.time_ns < since_ns) continue;
      const bool is_invalidation = event.kind == DeoptKind::invalidated;
      uint32_t stack = stack_of(sample);
      if (is_invalidation && stack == StackTree::kRoot) stack = labelled(stack, "[no culprit known]");
      if (is_invalidation || sample.stack == 0) stack = with_site(stack, event.site);
      stack = labelled(stack, "[" + deopt::reason_label(event.kind, printable(recording_.words[event.reason])) + "]");
      profile_.samples.push_back({sample.time_ns, thread_of(sample), stack, 1, event.sample});
    }
  }

  // How well a compile task's label fits on top of this frame.
  int fitness_for_task(const Frame& frame) const {
    if (frame.kind != FrameKind::jvm && frame.kind != FrameKind::inlined_jvm) return 0;
    const std::string& name = functions_.values()[frame.function].name;
    if (name.starts_with("CompileBroker::invoke_compiler_on_method")) return 3;
    return name.starts_with("CompileBroker::compiler_thread_loop") ? 2 : 1;
  }

  uint32_t with_compile_task(uint32_t stack, const Site& task) {
    std::vector<uint32_t> frames;
    for (uint32_t node = stack; node != StackTree::kRoot; node = profile_.stacks.parent(node)) {
      frames.push_back(profile_.stacks.key(node));
    }
    std::reverse(frames.begin(), frames.end());
    const auto caller = std::max_element(frames.begin(), frames.end(), [&](uint32_t a, uint32_t b) {
      return fitness_for_task(frames_.values()[a]) < fitness_for_task(frames_.values()[b]);
    });
    Function method = java_function(recording_.methods[task.frames.back().method]);
    method.language = Function::Language::compile_task;
    frames.insert(caller + 1, frames_.intern({functions_.intern(method), FrameKind::label, task.tier, task.osr}));
    stack = StackTree::kRoot;
    for (const uint32_t frame : frames) stack = profile_.stacks.child(stack, frame);
    return stack;
  }

  uint32_t with_site(uint32_t stack, uint32_t site) {
    for (const uint32_t frame : frames_of(site)) stack = profile_.stacks.child(stack, frame);
    return stack;
  }

  uint32_t labelled(uint32_t stack, std::string_view label) {
    return profile_.stacks.child(stack, plain_frame(label, FrameKind::label));
  }

  uint32_t stack_of(const recording::Sample& sample) {
    std::vector<uint32_t>& expanded = expanded_nodes_[sample.end];
    if (expanded.empty()) {
      expanded.assign(recording_.stacks.size(), kNotYet);
      expanded[0] = sample.end == WalkEnd::whole ? StackTree::kRoot : marker_stack(root_marker(sample.end));
    }
    uint32_t known = sample.stack;
    for (; expanded[known] == kNotYet; known = recording_.stacks[known].parent) pending_.push_back(known);

    uint32_t stack = expanded[known];
    for (; !pending_.empty(); pending_.pop_back()) {
      stack = with_site(stack, recording_.stacks[pending_.back()].site);
      expanded[pending_.back()] = stack;
    }
    return stack;
  }

  uint32_t marker_stack(std::string_view marker) {
    return profile_.stacks.child(StackTree::kRoot, plain_frame(marker, FrameKind::marker));
  }

  // Outermost first.
  const std::vector<uint32_t>& frames_of(uint32_t site_index) {
    std::vector<uint32_t>& frames = site_frames_[site_index];
    if (!frames.empty()) return frames;
    const Site& site = recording_.sites[site_index];
    switch (site.kind) {
      case Site::Kind::java:
        frames = java_frames(site);
        break;
      case Site::Kind::native:
        frames = native_frames(site);
        break;
      case Site::Kind::stub:
        frames = {plain_frame(printable(site.name), FrameKind::stub)};
        break;
    }
    std::reverse(frames.begin(), frames.end());
    return frames;
  }

  JavaMethod java_method(uint32_t index) {
    JavaMethod& known = java_methods_[index];
    const recording::Method& method = recording_.methods[index];
    if (known.function == kNotYet) known = {functions_.intern(java_function(method)), file_id(method.source_file)};
    return known;
  }

  std::vector<uint32_t> java_frames(const Site& site) {
    const FrameKind holder = knows_tiers_ ? kind_of(site.tier) : FrameKind::java;
    std::vector<uint32_t> frames;
    for (const recording::JavaFrame& frame : site.frames) {
      const auto [function, file] = java_method(frame.method);
      const FrameKind kind = &frame == &site.frames.back() ? holder : FrameKind::inlined_java;
      frames.push_back(frames_.intern({function, kind, site.tier, site.osr, file, frame.line}));
    }
    return frames;
  }

  std::vector<uint32_t> native_frames(const Site& site) {
    const std::string library = printable(base_name(recording_.modules[site.module].path));
    const auto unnamed = [&](uint64_t address) {
      // An address in the kernel tells an attacker where it lies in memory.
      const std::string name = library == kKernelModule ? "[unknown]" : library + "+0x" + hex(address);
      return functions_.intern({.name = name, .library = library});
    };
    const auto found = recording_.symbols.find({site.module, site.address});
    if (found == recording_.symbols.end() || found->second.empty()) {
      return {frames_.intern({.function = unnamed(site.address), .kind = native_kind(library, false)})};
    }
    std::vector<uint32_t> frames;
    for (const recording::SourceFrame& frame : found->second) {
      frames.push_back(frames_.intern({
          .function = frame.function.empty() ? unnamed(frame.start != 0 ? frame.start : site.address)
                                             : native_function(frame, library),
          .kind = native_kind(library, &frame != &found->second.back()),
          .file = file_id(frame.file),
          .line = frame.line,
      }));
    }
    return frames;
  }

  uint32_t native_function(const recording::SourceFrame& frame, const std::string& library) {
    const auto [entry, added] = native_functions_.try_emplace({frame.function, library});
    if (added) {
      entry->second = functions_.intern(
          {.language = Function::Language::native,
           .name = printable(input::is_imported(recording_) ? frame.function
                                                            : symbols::short_function_name(frame.function, frame.file)),
           .signature = printable(frame.function),
           .library = library});
    }
    return entry->second;
  }

  uint32_t plain_frame(std::string_view name, FrameKind kind) {
    return frames_.intern({.function = functions_.intern({.name = std::string(name)}), .kind = kind});
  }

  // `path` lies in the recording.
  uint32_t file_id(std::string_view path) {
    const auto [entry, added] = file_ids_.try_emplace(path);
    if (added) entry->second = files_.intern(printable(path));
    return entry->second;
  }

  const Recording& recording_;
  const ViewOptions& view_;
  const bool knows_tiers_ = !input::is_imported(recording_) || recording_.properties.contains(input::kHadKinds);
  std::vector<uint32_t> label_frames_;  // by word
  VirtualThreadNumbers virtual_threads_;
  Profile profile_;
  Interner<Function> functions_;
  Interner<std::string> files_;
  FrameInterner frames_;
  std::vector<std::vector<uint32_t>> site_frames_;
  std::vector<JavaMethod> java_methods_;
  std::unordered_map<std::string_view, uint32_t> file_ids_;
  std::vector<uint32_t> pending_;
  std::map<std::pair<std::string_view, std::string>, uint32_t> native_functions_;
  std::map<WalkEnd, std::vector<uint32_t>> expanded_nodes_;
};

}  // namespace

Function java_function(const recording::Method& method) {
  return {Function::Language::java, printable(stable_class_name(method.class_name)), printable(method.name),
          printable(method.signature)};
}

Profile build_profile(const Recording& recording, Event event, uint64_t since_ns) {
  return build_profile(recording, {.event = event}, Format::text, since_ns);
}

Profile build_profile(const Recording& recording, const ViewOptions& view, Format format, uint64_t since_ns) {
  return ProfileBuilder(recording, view).build(format, since_ns);
}

uint32_t Profile::add_thread_frame(std::string name) {
  frames.push_back({.function = static_cast<uint32_t>(functions.size()), .kind = FrameKind::thread});
  functions.push_back({.name = std::move(name)});
  return static_cast<uint32_t>(frames.size() - 1);
}

}  // namespace hotseam::output
