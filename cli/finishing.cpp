#include "cli/finishing.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "base/file.hpp"
#include "base/module_identity.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "base/xlog/xlog.hpp"
#include "cli/kernel_symbols.hpp"
#include "unwind/copied_stack.hpp"
#include "unwind/elf_image.hpp"

namespace hotseam::cli {
namespace {

using recording::Finish;
using recording::NativeAddress;
using recording::Recording;

// The agent's copy, if the library has left the disk and there is one.
std::string file_of(const std::string& path, const std::string& recorded_id) {
  const char* copies = std::getenv(kRescuedFilesVariable);
  if (copies == nullptr || recorded_id.empty()) return path;
  for (const std::string_view copy : split(copies, ':')) {
    if (unwind::ElfImage::open(std::string(copy), recorded_id)) return std::string(copy);
  }
  return path;
}

// A digest that the file does not match stays, so that the symbolizer refuses the file.
symbols::BinaryId binary_to_open(const symbols::BinaryId& recorded) {
  const std::string file = file_of(recorded.path, recorded.build_id);
  const bool matches_digest = is_digest(recorded.build_id) && unwind::ElfImage::open(file, recorded.build_id);
  return {file, matches_digest ? "" : recorded.build_id};
}

std::vector<recording::UnwoundFrames> unwind_copied_stacks(const Recording& recording) {
  std::vector<std::string> paths(recording.modules.size());
  unwind::CopiedStackUnwinder unwinder;
  std::vector<recording::UnwoundFrames> all;
  for (const recording::CopiedStack& copied : recording.copied_stacks) {
    std::vector<unwind::MappedFile> files;
    for (const uint32_t index : copied.modules) {
      const recording::Module& module = recording.modules[index];
      if (paths[index].empty()) paths[index] = file_of(module.path, module.build_id);
      files.push_back({paths[index], module.build_id, module.bias, {module.start, module.end}});
    }
    const unwind::UnwoundStack stack = unwinder.unwind(copied.start, copied.bytes, files);
    HOTSEAM_XLOG(debug, "unwind",
                 "libunwind found " + std::to_string(stack.frames.size()) + " frames in a copied stack " +
                     std::string(root_marker(stack.end)));
    recording::UnwoundFrames& frames = all.emplace_back(recording::UnwoundFrames{stack.end});
    for (const unwind::UnwoundFrame& frame : stack.frames) {
      frames.innermost_first.emplace_back(copied.modules[frame.file], frame.pc.instruction() - files[frame.file].bias);
    }
  }
  return all;
}

std::string how_to_get_lines_for_libjvm(const std::string& path) {
  constexpr std::string_view kDebianPrefix = "/usr/lib/jvm/java-";
  const std::string lead = "libjvm.so has no DWARF, so the JVM's frames lack lines and inlined functions; install ";
  const std::string version =
      path.substr(0, path.find('-', kDebianPrefix.size())).substr(std::min(kDebianPrefix.size(), path.size()));
  if (path.starts_with(std::string(kDebianPrefix) + version + "-openjdk-amd64/"))
    return lead + "openjdk-" + version + "-dbg";
  return lead +
         "this JDK's debug symbols (on Debian and Ubuntu openjdk-N-dbg, on Fedora java-N-openjdk-headless-debuginfo)";
}

}  // namespace

void timed(std::vector<symbols::TimedStep>& steps, std::string name, const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  steps.push_back({std::move(name),
                   static_cast<uint64_t>(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count())});
}

Finisher::Finisher(Recording& recording, std::optional<Finish> earlier)
    : recording_(recording), earlier_(std::move(earlier)), agent_degradations_(recording.degradations.size()) {
  timed(steps_, "unwinding copied stacks with libunwind", [&] { unwound_ = unwind_copied_stacks(recording); });
  for (size_t i = 0; earlier_ && i < unwound_.size(); ++i) {
    if (unwound_[i].end != WalkEnd::whole) unwound_[i] = earlier_->unwound[i];
  }
  recording::apply_finish({.unwound = unwound_}, recording);
  visited_nodes_.resize(recording.stacks.size());
}

void Finisher::symbolize(const std::function<bool(const recording::Sample&)>& is_wanted) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<NativeAddress>> by_binary;
  for (const recording::Sample& sample : recording_.samples) {
    if (!is_wanted(sample)) continue;
    for (uint32_t node = sample.stack; node != 0 && !visited_nodes_[node]; node = recording_.stacks[node].parent) {
      visited_nodes_[node] = true;
      const recording::Site& site = recording_.sites[recording_.stacks[node].site];
      if (site.kind != recording::Site::Kind::native || !looked_up_.insert({site.module, site.address}).second)
        continue;
      const recording::Module& module = recording_.modules[site.module];
      by_binary[{module.path, module.build_id}].emplace_back(site.module, site.address);
    }
  }
  for (const auto& [id, addresses] : by_binary) look_up({std::string(id.first), std::string(id.second)}, addresses);

  recording_.degradations.resize(agent_degradations_);
  for (recording::Degradation& degradation : degradations()) recording_.degradations.push_back(std::move(degradation));
}

void Finisher::look_up(const symbols::BinaryId& id, const std::vector<NativeAddress>& addresses) {
  std::vector<uint64_t> file_addresses;
  file_addresses.reserve(addresses.size());
  for (const NativeAddress& address : addresses) file_addresses.push_back(address.second);

  Binary& binary = binaries_[{id.path, id.build_id}];
  symbols::Symbolized found;
  timed(steps_,
        std::string(base_name(id.path)) + ", " + std::to_string(addresses.size()) +
            (addresses.size() == 1 ? " address" : " addresses"),
        [&] {
          if (id.path == kKernelModule) {
            found = look_up_in_kernel(id.build_id, file_addresses);
            return;
          }
          if (!binary.symbolizer) binary.symbolizer = std::make_unique<symbols::Symbolizer>(binary_to_open(id));
          found = binary.symbolizer->look_up(file_addresses);
        });
  for (const symbols::TimedStep& step : found.steps) steps_.push_back({"  " + step.name, step.nanoseconds});
  binary.problems.insert(found.problems.begin(), found.problems.end());

  for (size_t i = 0; i < addresses.size(); ++i) {
    std::vector<recording::SourceFrame> chain;
    for (symbols::Frame& frame : found.frames[i]) {
      chain.push_back({std::move(frame.function), std::move(frame.file), frame.line});
    }
    if (earlier_ && (chain.empty() || !found.has_dwarf) && earlier_->symbols.contains(addresses[i])) {
      chain = earlier_->symbols.at(addresses[i]);
    }
    binary.unnamed += chain.empty() ? 1 : 0;
    binary.has_lines |= found.has_dwarf || (!chain.empty() && chain.front().line != 0);
    if (!chain.empty()) recording_.symbols[addresses[i]] = std::move(chain);
  }
}

std::vector<recording::Degradation> Finisher::degradations() const {
  std::vector<recording::Degradation> all;
  for (const auto& [id, binary] : binaries_) {
    const std::string& path = id.first;
    for (const std::string& problem : binary.problems) all.push_back({problem});
    const bool is_bare_libjvm = base_name(path) == "libjvm.so" && !binary.has_lines;
    if (is_bare_libjvm) all.push_back({how_to_get_lines_for_libjvm(path)});
    // The kernel strips its vDSO, and there is nothing to install.
    if (binary.unnamed == 0 || path == "[vdso]") continue;
    const char* remedy = binary.has_lines || is_bare_libjvm ? "" : "; install its debug symbols";
    if (path == kKernelModule)
      remedy = "; convert it where it was recorded, before a reboot, as a user who may read /proc/kallsyms";
    all.push_back(
        {"an address in " + quote(base_name(path)) + " has no symbol and shows as an offset" + remedy, binary.unnamed});
  }
  return all;
}

std::string Finisher::finish() {
  symbolize([](const recording::Sample&) { return true; });
  for (const auto& [id, binary] : binaries_) {
    if (binary.symbolizer) binary.symbolizer->keep_symbols();
  }
  return recording::encode_finish({unwound_, recording_.symbols, degradations()});
}

}  // namespace hotseam::cli
