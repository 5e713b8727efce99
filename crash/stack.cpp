#include "crash/stack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/figures.hpp"
#include "base/module_identity.hpp"
#include "crash/lines.hpp"

namespace hotseam::crash {
namespace {

bool is_named(const Profile& profile, uint32_t location, std::string_view prefix) {
  return profile.function_of(profile.locations[location].lines.back()).signature.starts_with(prefix);
}

// From the innermost. With no fault, the stack was taken inside the JVM's error reporting, which is of no interest.
std::vector<uint32_t> crashed_locations(const Profile& profile) {
  std::vector<uint32_t> locations;
  for (uint32_t node = profile.samples[profile.crash->sample].stack; node != 0; node = profile.stacks.parent(node)) {
    locations.push_back(profile.stacks.key(node));
  }
  const auto is_reporting = [&](uint32_t location) { return is_named(profile, location, "VMError::report_and_die"); };
  const auto first = std::find_if(locations.begin(), locations.end(), is_reporting);
  if (profile.crash->signal == 0 && first != locations.end()) {
    locations.erase(locations.begin(), std::find_if_not(first, locations.end(), is_reporting));
  }
  return locations;
}

std::string native_lines(const Profile& profile, const Location& location, bool is_exact) {
  const Function& outermost = profile.function_of(location.lines.back());
  // The return address, as HotSpot prints it. It is known even in stripped code, where the function's start is not.
  const std::string place = fmt::format("{}  [{}+0x{:x}]  ", outermost.library == "libjvm.so" ? 'V' : 'C',
                                        outermost.library, location.address + (is_exact ? 0 : 1));
  if (outermost.signature.empty()) return place + "(no symbol)\n";
  std::string text;
  for (const Line& line : location.lines) {
    const Frame& frame = profile.frame_of(line);
    const std::string& name = profile.function_of(line).signature;
    const std::string& file = profile.files[frame.file];
    text += &line != &location.lines.back() ? inlined_frame_line(name, file, frame.line)
                                            : place + name + position_suffix(file, frame.line);
    text += '\n';
  }
  return text;
}

std::string_view frame_prefix(Tier tier) {
  if (tier == Tier::interpreted) return "j";
  if (tier == Tier::native_method) return "J  native";
  return tier == Tier::c2 ? "J  c2" : "J  c1";
}

std::string java_lines(const Profile& profile, const Location& location) {
  std::string lines;
  for (const Line& frame : location.lines) {
    const recording::Method& method = profile.methods[frame.method];
    std::string name = method.class_name;
    std::replace(name.begin(), name.end(), '/', '.');
    name += "." + method.name + method.signature + (frame.bci >= 0 ? "+" + std::to_string(frame.bci) : "");
    if (&frame != &location.lines.back()) {
      lines += inlined_frame_line(name, method.source_file, profile.frame_of(frame).line) + "\n";
    } else {
      lines += fmt::format("{}{}  {}{}\n", frame_prefix(profile.frame_of(frame).tier),
                           profile.frame_of(frame).osr ? " osr" : "", printable(name),
                           position_suffix(method.source_file, profile.frame_of(frame).line));
    }
  }
  return lines;
}

// A stack overflow is mostly one cycle of frames. Gives its length and how often it comes again right after `at`.
std::pair<size_t, size_t> repetition_at(const std::vector<uint32_t>& locations, size_t at) {
  constexpr size_t kLongestCycle = 32;
  constexpr size_t kFewestFolded = 32;
  for (size_t length = 1; length <= kLongestCycle && at + length < locations.size(); ++length) {
    const auto start = locations.begin() + static_cast<ptrdiff_t>(at);
    const size_t same = std::mismatch(start + static_cast<ptrdiff_t>(length), locations.end(), start).second - start;
    if (same >= kFewestFolded) return {length, same / length};
  }
  return {1, 0};
}

}  // namespace

std::string write_crash_stack(const Profile& profile) {
  const std::vector<uint32_t> locations = crashed_locations(profile);
  std::string lines;
  bool was_interrupted = profile.crash->stack_starts_at_pc;
  for (size_t at = 0; at < locations.size();) {
    const auto [length, repeats] = repetition_at(locations, at);
    for (size_t i = at; i < at + length; ++i) {
      const Location& location = profile.locations[locations[i]];
      const bool is_signal_frame = is_named(profile, locations[i], "__restore_rt");
      if (location.kind == Location::Kind::native)
        lines += native_lines(profile, location, was_interrupted || is_signal_frame);
      if (location.kind == Location::Kind::java) lines += java_lines(profile, location);
      if (location.kind == Location::Kind::other)
        lines += "v  ~" + profile.function_of(location.lines.back()).name + "\n";
      was_interrupted = is_signal_frame;
    }
    if (repeats != 0) {
      lines += fmt::format("... the last {} {} more times\n",
                           length == 1 ? "frame" : std::to_string(length) + " frames", format_count(repeats));
    }
    at += length * (1 + repeats);
  }
  const WalkEnd end = profile.samples[profile.crash->sample].end;
  return end == WalkEnd::whole ? lines : lines + std::string(root_marker(end)) + "\n";
}

std::string write_crash_binaries(const Profile& profile) {
  std::set<uint32_t> seen;
  std::string lines;
  for (const uint32_t index : crashed_locations(profile)) {
    const Location& location = profile.locations[index];
    if (location.kind != Location::Kind::native || !seen.insert(location.module).second) continue;
    const recording::Module& module = profile.modules[location.module];
    lines += fmt::format("  {:<40}  0x{:012x}  {}\n",
                         linkers_build_id(module.build_id).empty() ? "(no build-id)" : hex_of_bytes(module.build_id),
                         module.start, printable(module.path));
  }
  return lines;
}

}  // namespace hotseam::crash
