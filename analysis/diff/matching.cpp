#include "analysis/diff/matching.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/figures.hpp"
#include "base/file.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "profile/folding.hpp"
#include "profile/import/frames.hpp"
#include "profile/names.hpp"
#include "recording/merge.hpp"

namespace hotseam::diff {
namespace {

std::string library_of(const Profile& profile, uint32_t module) {
  return printable(base_name(profile.modules[module].path));
}

// For each library that has frames: whether any has a line.
std::map<std::string, bool> libraries_with_lines(const Profile& profile) {
  std::map<uint32_t, bool> modules;
  for (const Location& location : profile.locations) {
    if (location.kind != Location::Kind::native) continue;
    for (const Line& line : location.lines) modules[location.module] |= profile.frame_of(line).line != 0;
  }
  std::map<std::string, bool> libraries;
  for (const auto& [module, has_lines] : modules) libraries[library_of(profile, module)] |= has_lines;
  return libraries;
}

void keep_only_symbols(Profile& profile, const std::string& library) {
  std::vector<bool> is_meant(profile.modules.size());
  for (uint32_t i = 0; i < profile.modules.size(); ++i) is_meant[i] = library_of(profile, i) == library;
  for (size_t index = 0; index < profile.locations.size(); ++index) {
    const Location location = profile.locations[index];
    if (location.kind != Location::Kind::native || !is_meant[location.module]) continue;
    const Frame outermost = profile.frame_of(location.lines.back());
    profile.locations.set_only_line(index, {static_cast<uint32_t>(profile.frames.size())});
    profile.frames.push_back({outermost.function, outermost.kind});
  }
}

// Those of which each side has one and the same build.
std::set<std::string> shared_builds(const Both<Input>& inputs) {
  std::map<std::string, Both<std::set<std::string>>> builds;
  for (size_t side = 0; side < 2; ++side) {
    const Profile& profile = inputs[side].profile;
    for (uint32_t i = 0; i < profile.modules.size(); ++i) {
      builds[library_of(profile, i)][side].insert(profile.modules[i].build_id);
    }
  }
  std::set<std::string> shared;
  for (const auto& [library, ids] : builds) {
    if (ids[0] == ids[1] && ids[0].size() == 1 && !ids[0].begin()->empty()) shared.insert(library);
  }
  return shared;
}

// "libfoo.so" of "libfoo.so+0x1a2b", or empty.
std::string_view library_of_address(std::string_view name) {
  const std::string_view head = name.substr(0, name.find_last_not_of("0123456789abcdef") + 1);
  return head.ends_with("+0x") ? head.substr(0, head.size() - 3) : "";
}

std::string without_thread_id(const input::ThreadRoot& root) {
  if (root.name.empty()) return root.is_virtual ? "[virtual threads]" : "[unnamed threads]";
  return "[" + std::string(recording::without_process(root.name)) + "]";
}

struct Census {
  std::map<std::string, double> self_by_name;
  std::map<std::string, Both<double>> unnamed_and_named;  // samples by library
  double kernel_samples = 0;
};

Census take_census(const Side& side) {
  const View& view = side.view;
  std::vector<Observation> by_function(view.functions.size(), {0, 0});
  for (size_t i = 0; i < side.observations.size(); ++i) {
    Observation& sum = by_function[view.frames[view.self_frame(side.selection.entries[i].stack)].function];
    sum.amount += side.observations[i].amount;
    sum.samples += side.observations[i].samples;
  }
  Census census;
  for (size_t i = 0; i < by_function.size(); ++i) {
    const Function& function = view.functions[i];
    census.self_by_name[function_name(function, {})] += by_function[i].amount / side.all.amount;
    if (function.library == kKernelModule) census.kernel_samples += by_function[i].samples;
    if (function.library.empty()) continue;
    census.unnamed_and_named[function.library][lacks_symbol(function) ? 0 : 1] += by_function[i].samples;
  }
  return census;
}

void add_one_sided(std::vector<Degradation>& caveats, const Both<Side>& sides, const Both<Census>& both, size_t side) {
  const Census& census = both[side];
  const Census& other = both[1 - side];
  const std::string name(kSideNames[side]);
  const std::string other_name(kSideNames[1 - side]);
  if (census.kernel_samples >= kFewestSamples && other.kernel_samples == 0) {
    caveats.push_back({"one-side-has-kernel", {name, other_name}});
  }
  for (const auto& [library, samples] : census.unnamed_and_named) {
    const auto there = other.unnamed_and_named.find(library);
    if (there == other.unnamed_and_named.end() || samples[0] < kFewestSamples || samples[0] < samples[1]) continue;
    if (there->second[1] < kFewestSamples || there->second[1] < 9 * there->second[0]) continue;
    caveats.push_back({"one-side-has-symbols", {other_name, library, name}});
  }
  if (sides[side].has_lines() && !sides[1 - side].has_lines()) {
    caveats.push_back({"one-side-has-lines", {name}});
  }
  double unmatched = 0;
  for (const auto& [function, share] : census.self_by_name) {
    if (!other.self_by_name.contains(function)) unmatched += share;
  }
  if (unmatched > 0.5) {
    caveats.push_back({"sides-unlike", {std::to_string(std::lround(100 * unmatched)), name, other_name}});
  }
}

}  // namespace

std::vector<Degradation> level_debug_info(Both<Input>& inputs) {
  // A collapsed file may have inlined frames and yet no lines.
  if (!inputs[0].profile.run.has_times() || !inputs[1].profile.run.has_times()) return {};
  const std::map<std::string, bool> of_b = libraries_with_lines(inputs[1].profile);
  Both<std::vector<std::string>> levelled;
  for (const auto& [library, a_has_lines] : libraries_with_lines(inputs[0].profile)) {
    const auto in_b = of_b.find(library);
    if (in_b == of_b.end() || in_b->second == a_has_lines) continue;
    const size_t richer = a_has_lines ? 0 : 1;
    keep_only_symbols(inputs[richer].profile, library);
    levelled[richer].push_back(library);
  }
  std::vector<Degradation> caveats;
  for (size_t side = 0; side < 2; ++side) {
    if (levelled[side].empty()) continue;
    caveats.push_back({"one-side-has-dwarf", {std::string(kSideNames[side]), list_some(levelled[side], 8)}});
  }
  return caveats;
}

void drop_run_specific_names(View& view, const Both<Input>& inputs) {
  const auto shared = shared_builds(inputs);
  for (Function& function : view.functions) {
    if (!function.class_name.empty()) continue;
    if (const std::optional<input::ThreadRoot> root = input::parse_thread_root(function.name)) {
      function.name = without_thread_id(*root);
    } else if (const std::string library(library_of_address(function.name));
               !library.empty() && !shared.contains(library)) {
      function.name = "[unnamed code in " + library + "]";
      function.language = Function::Language::none;
    }
  }
}

std::vector<Degradation> mismatches(const Both<Input>& inputs, const Both<Side>& sides) {
  std::vector<Degradation> caveats;
  const Both<std::string> jvms{inputs[0].profile.run.jvm, inputs[1].profile.run.jvm};
  if (!jvms[0].empty() && !jvms[1].empty() && jvms[0] != jvms[1]) {
    caveats.push_back({"jvms-differ"});
  }
  if (inputs[0].profile.run.has_times() != inputs[1].profile.run.has_times()) {
    caveats.push_back({"one-side-collapsed"});
  }
  const Both<Census> censuses{take_census(sides[0]), take_census(sides[1])};
  add_one_sided(caveats, sides, censuses, 0);
  add_one_sided(caveats, sides, censuses, 1);
  return caveats;
}

}  // namespace hotseam::diff
