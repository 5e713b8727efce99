#include "crash/stack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/module_identity.hpp"
#include "crash/lines.hpp"
#include "base/figures.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;
using recording::Site;
using recording::SourceFrame;

const std::vector<SourceFrame>& functions_at(const Recording& recording, const Site& site) {
  static const std::vector<SourceFrame> kNone;
  const auto found = recording.symbols.find({site.module, site.address});
  if (site.kind != Site::Kind::native || found == recording.symbols.end()) return kNone;
  // Of stripped code, a crash report shows the exact offset and not the function's start.
  return found->second.empty() || found->second.back().function.empty() ? kNone : found->second;
}

bool is_named(const Recording& recording, const Site& site, std::string_view prefix) {
  const std::vector<SourceFrame>& functions = functions_at(recording, site);
  return !functions.empty() && functions.back().function.starts_with(prefix);
}

// From the innermost. With no fault, the stack was taken inside the JVM's error reporting, which is of no interest.
std::vector<uint32_t> crashed_sites(const Recording& recording) {
  std::vector<uint32_t> sites;
  for (uint32_t node = recording.samples[recording.crash->sample].stack; node != 0;
       node = recording.stacks[node].parent) {
    sites.push_back(recording.stacks[node].site);
  }
  const auto is_reporting = [&](uint32_t site) {
    return is_named(recording, recording.sites[site], "VMError::report_and_die");
  };
  const auto first = std::find_if(sites.begin(), sites.end(), is_reporting);
  if (recording.crash->signal == 0 && first != sites.end()) {
    sites.erase(sites.begin(), std::find_if_not(first, sites.end(), is_reporting));
  }
  return sites;
}

std::string native_lines(const Recording& recording, const Site& site, bool is_exact) {
  const std::string_view library = base_name(recording.modules[site.module].path);
  const std::vector<SourceFrame>& functions = functions_at(recording, site);
  std::string lines;
  for (size_t i = 0; i + 1 < functions.size(); ++i) {
    lines += inlined_frame_line(functions[i].function, functions[i].file, functions[i].line) + "\n";
  }
  // The return address, as HotSpot prints it.
  lines += fmt::format("{}  [{}+0x{:x}]", library == "libjvm.so" ? 'V' : 'C', printable(library),
                       site.address + (is_exact ? 0 : 1));
  if (functions.empty()) return lines + "  (no symbol)\n";
  return lines + "  " + printable(functions.back().function) +
         position_suffix(functions.back().file, functions.back().line) + "\n";
}

std::string_view tier_lead(Tier tier) {
  if (tier == Tier::interpreted) return "j";
  if (tier == Tier::native_method) return "J  native";
  return tier == Tier::c2 ? "J  c2" : "J  c1";
}

std::string java_lines(const Recording& recording, const Site& site) {
  std::string lines;
  for (const recording::JavaFrame& frame : site.frames) {
    const recording::Method& method = recording.methods[frame.method];
    std::string name = method.class_name;
    std::replace(name.begin(), name.end(), '/', '.');
    name += "." + method.name + method.signature + (frame.bci >= 0 ? "+" + std::to_string(frame.bci) : "");
    if (&frame != &site.frames.back()) {
      lines += inlined_frame_line(name, method.source_file, frame.line) + "\n";
    } else {
      lines += fmt::format("{}{}  {}{}\n", tier_lead(site.tier), site.osr ? " osr" : "", printable(name),
                           position_suffix(method.source_file, frame.line));
    }
  }
  return lines;
}

// A stack overflow is mostly one cycle of frames. Gives its length and how often it comes again right after `at`.
std::pair<size_t, size_t> repetition_at(const std::vector<uint32_t>& sites, size_t at) {
  constexpr size_t kLongestCycle = 32;
  constexpr size_t kFewestFolded = 32;
  for (size_t length = 1; length <= kLongestCycle && at + length < sites.size(); ++length) {
    const auto start = sites.begin() + static_cast<ptrdiff_t>(at);
    const size_t same = std::mismatch(start + static_cast<ptrdiff_t>(length), sites.end(), start).second - start;
    if (same >= kFewestFolded) return {length, same / length};
  }
  return {1, 0};
}

}  // namespace

std::string write_crash_stack(const Recording& recording) {
  const std::vector<uint32_t> sites = crashed_sites(recording);
  std::string lines;
  bool was_interrupted = recording.crash->stack_starts_at_pc;
  for (size_t at = 0; at < sites.size();) {
    const auto [length, repeats] = repetition_at(sites, at);
    for (size_t i = at; i < at + length; ++i) {
      const Site& site = recording.sites[sites[i]];
      const bool is_signal_frame = is_named(recording, site, "__restore_rt");
      if (site.kind == Site::Kind::native) lines += native_lines(recording, site, was_interrupted || is_signal_frame);
      if (site.kind == Site::Kind::java) lines += java_lines(recording, site);
      if (site.kind == Site::Kind::stub) lines += "v  ~" + printable(site.name) + "\n";
      was_interrupted = is_signal_frame;
    }
    if (repeats != 0) {
      lines += fmt::format("... the last {} {} more times\n",
                           length == 1 ? "frame" : std::to_string(length) + " frames", format_count(repeats));
    }
    at += length * (1 + repeats);
  }
  const WalkEnd end = recording.samples[recording.crash->sample].end;
  return end == WalkEnd::whole ? lines : lines + std::string(root_marker(end)) + "\n";
}

std::string write_crash_binaries(const Recording& recording) {
  std::set<uint32_t> seen;
  std::string lines;
  for (const uint32_t index : crashed_sites(recording)) {
    const Site& site = recording.sites[index];
    if (site.kind != Site::Kind::native || !seen.insert(site.module).second) continue;
    const recording::Module& module = recording.modules[site.module];
    lines += fmt::format("  {:<40}  0x{:012x}  {}\n",
                         linkers_build_id(module.build_id).empty() ? "(no build-id)" : hex_of_bytes(module.build_id),
                         module.start, printable(module.path));
  }
  return lines;
}

}  // namespace hotseam::output
