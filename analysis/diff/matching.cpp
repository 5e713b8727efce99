#include "analysis/diff/matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/file.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "base/figures.hpp"
#include "profile/import/frames.hpp"
#include "recording/merge.hpp"
#include "output/input/properties.hpp"
#include "profile/names.hpp"
#include "profile/folding.hpp"

namespace hotseam::output::diff {
namespace {

using recording::Recording;

std::string library_of(const Recording& recording, uint32_t module) {
  return printable(base_name(recording.modules[module].path));
}

// For each library that has frames: whether any has a line.
std::map<std::string, bool> libraries_with_lines(const Recording& recording) {
  std::map<uint32_t, bool> modules;
  for (const recording::Site& site : recording.sites) {
    if (site.kind == recording::Site::Kind::native) modules.try_emplace(site.module);
  }
  for (const auto& [place, frames] : recording.symbols) {
    for (const recording::SourceFrame& frame : frames) modules[place.first] |= frame.line != 0;
  }
  std::map<std::string, bool> libraries;
  for (const auto& [module, has_lines] : modules) libraries[library_of(recording, module)] |= has_lines;
  return libraries;
}

void keep_only_symbols(Recording& recording, const std::string& library) {
  std::vector<bool> is_meant(recording.modules.size());
  for (uint32_t i = 0; i < recording.modules.size(); ++i) is_meant[i] = library_of(recording, i) == library;
  for (auto& [place, frames] : recording.symbols) {
    if (is_meant[place.first] && !frames.empty())
      frames = {{.function = frames.back().function, .start = frames.back().start}};
  }
}

// Those of which each side has one and the same build.
std::set<std::string> shared_builds(const Both<Input>& inputs) {
  std::map<std::string, Both<std::set<std::string>>> builds;
  for (size_t side = 0; side < 2; ++side) {
    const Recording& recording = inputs[side].recording;
    for (uint32_t i = 0; i < recording.modules.size(); ++i) {
      builds[library_of(recording, i)][side].insert(recording.modules[i].build_id);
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
  return "[" + std::string(input::without_process(root.name)) + "]";
}

struct Census {
  std::map<std::string, double> self_by_name;
  std::map<std::string, Both<double>> unnamed_and_named;  // samples by library
  double kernel_samples = 0;
};

Census take_census(const Side& side) {
  const Profile& profile = side.profile;
  std::vector<Observation> by_function(profile.functions.size(), {0, 0});
  for (size_t i = 0; i < side.observations.size(); ++i) {
    Observation& sum = by_function[profile.frames[profile.self_frame(side.selection.entries[i].stack)].function];
    sum.amount += side.observations[i].amount;
    sum.samples += side.observations[i].samples;
  }
  Census census;
  for (size_t i = 0; i < by_function.size(); ++i) {
    const Function& function = profile.functions[i];
    census.self_by_name[function_name(function, {})] += by_function[i].amount / side.all.amount;
    if (function.library == kKernelModule) census.kernel_samples += by_function[i].samples;
    if (function.library.empty()) continue;
    census.unnamed_and_named[function.library][page::lacks_symbol(function) ? 0 : 1] += by_function[i].samples;
  }
  return census;
}

void add_one_sided(std::vector<std::string>& caveats, const Both<Side>& sides, const Both<Census>& both, size_t side) {
  const Census& census = both[side];
  const Census& other = both[1 - side];
  const std::string_view name = kSideNames[side];
  const std::string_view other_name = kSideNames[1 - side];
  if (census.kernel_samples >= kFewestSamples && other.kernel_samples == 0) {
    caveats.push_back(fmt::format(
        "only {} has kernel frames; in {} the kernel's time counts for its callers, if at all", name, other_name));
  }
  for (const auto& [library, samples] : census.unnamed_and_named) {
    const auto there = other.unnamed_and_named.find(library);
    if (there == other.unnamed_and_named.end() || samples[0] < kFewestSamples || samples[0] < samples[1]) continue;
    if (there->second[1] < kFewestSamples || there->second[1] < 9 * there->second[0]) continue;
    caveats.push_back(
        fmt::format("{} has the symbols of {} and {} lacks them, so its functions will seem to have come "
                    "or gone; name a folder that has them with --debug-dir",
                    other_name, library, name));
  }
  if (sides[side].has_lines() && !sides[1 - side].has_lines()) {
    caveats.push_back(fmt::format("only {} has source lines, so lines are not compared", name));
  }
  double unmatched = 0;
  for (const auto& [function, share] : census.self_by_name) {
    if (!other.self_by_name.contains(function)) unmatched += share;
  }
  if (unmatched > 0.5) {
    caveats.push_back(
        fmt::format("{:.0f}% of {} is in functions that {} does not have; check that both are of the same "
                    "program and spell their frames alike",
                    100 * unmatched, name, other_name));
  }
}

}  // namespace

std::vector<std::string> level_debug_info(Both<Input>& inputs) {
  // A collapsed file may have inlined frames and yet no lines.
  if (input::is_imported(inputs[0].recording) || input::is_imported(inputs[1].recording)) return {};
  const std::map<std::string, bool> of_b = libraries_with_lines(inputs[1].recording);
  Both<std::vector<std::string>> levelled;
  for (const auto& [library, a_has_lines] : libraries_with_lines(inputs[0].recording)) {
    const auto in_b = of_b.find(library);
    if (in_b == of_b.end() || in_b->second == a_has_lines) continue;
    const size_t richer = a_has_lines ? 0 : 1;
    keep_only_symbols(inputs[richer].recording, library);
    levelled[richer].push_back(library);
  }
  std::vector<std::string> caveats;
  for (size_t side = 0; side < 2; ++side) {
    if (levelled[side].empty()) continue;
    caveats.push_back(fmt::format("only {} has the DWARF of {}, so the inlined frames and lines there are left out",
                                  kSideNames[side], input::list_some(levelled[side], 8)));
  }
  return caveats;
}

void drop_run_specific_names(Profile& profile, const Both<Input>& inputs) {
  const auto shared = shared_builds(inputs);
  for (Function& function : profile.functions) {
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

std::vector<std::string> mismatches(const Both<Input>& inputs, const Both<Side>& sides) {
  std::vector<std::string> caveats;
  const Both<std::string> jvms{property(inputs[0].recording, "jvm"), property(inputs[1].recording, "jvm")};
  if (!jvms[0].empty() && !jvms[1].empty() && jvms[0] != jvms[1]) {
    caveats.emplace_back("the JVMs differ, so a function that was renamed or a line that moved shows as gone and new");
  }
  if (input::is_imported(inputs[0].recording) != input::is_imported(inputs[1].recording)) {
    caveats.emplace_back(
        "a collapsed file does not say what it counts or how it was made; it is taken to have the recording's event, "
        "and stacks match only if it has the same native and inlined frames");
  }
  const Both<Census> censuses{take_census(sides[0]), take_census(sides[1])};
  add_one_sided(caveats, sides, censuses, 0);
  add_one_sided(caveats, sides, censuses, 1);
  return caveats;
}

}  // namespace hotseam::output::diff
