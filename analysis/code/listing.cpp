#include "analysis/code/listing.hpp"

#include <algorithm>
#include <map>

#include "analysis/jit/running.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "profile/selection.hpp"
#include "symbols/common/function_name.hpp"

namespace hotseam::code {
namespace {

// In instructions: what goes with a hot one on either side, and the longest loop that is shown whole.
constexpr size_t kContext = 6;
constexpr size_t kShortLoop = 60;
// An instruction is hot from this part of the hottest one's samples on.
constexpr uint64_t kHotPart = 25;

struct AtAddress {
  uint64_t samples = 0;
  uint64_t called = 0;
  std::optional<Location> location;
};

struct Sampled {
  Listing listing;
  std::map<uint64_t, AtAddress> addresses;
  std::vector<bool> wants_scope;
  uint64_t wanted_samples = 0;
};

uint32_t scope_at(const MachineCode& code, uint64_t address) {
  const auto stretch = std::ranges::upper_bound(code.stretches, address - code.start, {}, &MachineCode::Stretch::end);
  return stretch != code.stretches.end() ? stretch->scope : 0;
}

std::vector<Function> functions_of(const Profile& profile, const MachineCode& code) {
  const auto module = std::ranges::find(profile.modules, code.key, recording::key_of);
  std::vector<Function> functions;
  for (const auto& [class_name, name, signature, file] : code.functions) {
    if (code.kind == MachineCode::Kind::java) {
      functions.push_back(java_function({class_name, name, signature}));
    } else if (code.kind == MachineCode::Kind::stub || module == profile.modules.end()) {
      functions.push_back({.name = printable(name)});
    } else {
      functions.push_back({Function::Language::native, "", printable(symbols::short_function_name(name, file)),
                           printable(name), printable(base_name(module->path))});
    }
  }
  return functions;
}

// By the index of their code.
std::map<size_t, Sampled> place_samples(const Profile& profile, const jit::RunningStacks& stacks) {
  std::map<std::pair<uint64_t, uint64_t>, size_t> by_start;
  for (size_t i = 0; i < profile.code.size(); ++i) by_start[{profile.code[i].key, profile.code[i].start}] = i;
  std::vector<uint64_t> module_keys(profile.modules.size());
  std::ranges::transform(profile.modules, module_keys.begin(), recording::key_of);
  std::map<size_t, Sampled> sampled;
  const auto add = [&](uint32_t node, uint64_t AtAddress::*count, uint64_t samples) {
    const Location& location = profile.locations[profile.stacks.key(node)];
    const uint64_t key = location.kind == Location::Kind::native ? module_keys[location.module] : location.code;
    auto found = by_start.upper_bound({key, location.address});
    if (found == by_start.begin() || (--found)->first.first != key) return;
    if (location.address - found->first.second >= profile.code[found->second].bytes.size()) return;
    AtAddress& at = sampled[found->second].addresses[location.address];
    at.*count += samples;
    if (!at.location || at.location->notes.empty()) at.location = location;
  };
  for (const auto& [node, stack] : stacks.by_node) {
    add(node, &AtAddress::samples, stack.samples);
    if (const uint32_t caller = profile.stacks.parent(node); caller != StackTree::kRoot) {
      add(caller, &AtAddress::called, stack.samples);
    }
  }
  return sampled;
}

void choose_scopes(Sampled& sampled, const std::string& method) {
  const MachineCode& code = *sampled.listing.code;
  View names;
  names.functions = sampled.listing.functions;
  names.files = {""};
  for (uint32_t i = 0; i < names.functions.size(); ++i) names.frames.push_back({i, FrameKind::java});
  const std::vector<bool> matches =
      method.empty() ? std::vector(names.frames.size(), true) : frames_matching(names, method, {});
  sampled.wants_scope = {matches.front()};
  for (const MachineCode::Scope& scope : code.scopes) {
    sampled.wants_scope.push_back(matches[scope.function] || sampled.wants_scope[scope.caller]);
  }
  for (const auto& [address, at] : sampled.addresses) {
    sampled.listing.samples += at.samples;
    // All that is left of an inlined method may be a call.
    const uint64_t called = method.empty() ? 0 : at.called;
    if (sampled.wants_scope[scope_at(code, address)]) sampled.wanted_samples += at.samples + called;
  }
}

Status add_rows(const Profile& profile, Sampled& sampled) {
  const MachineCode& code = *sampled.listing.code;
  std::vector<uint64_t> starts;
  for (const auto& [address, at] : sampled.addresses) {
    if (at.samples != 0) starts.push_back(address);
  }
  for (const MachineCode::Stretch& stretch : code.stretches) starts.push_back(code.start + stretch.end);
  std::ranges::sort(starts);
  Result<std::vector<Instruction>> instructions =
      disassemble(profile.run.processor, code.bytes, code.start, starts, code.kind == MachineCode::Kind::stub);
  if (!instructions) return instructions.error();
  std::vector<Row>& rows = sampled.listing.rows;
  for (Instruction& each : *instructions) {
    Row& row = rows.emplace_back(Row{each, 0, 0, scope_at(code, each.address)});
    row.instruction.is_poll &= code.kind == MachineCode::Kind::java;
    const auto target =
        std::ranges::lower_bound(code.targets, each.address - code.start, {}, &MachineCode::Target::offset);
    if (target != code.targets.end() && code.start + target->offset == each.address) row.target = &*target;
    if (row.target != nullptr && row.target->is_trap) each.flow = Instruction::Flow::stop;
    const auto& addresses = sampled.addresses;
    for (auto at = addresses.lower_bound(each.address); at != addresses.end() && at->first < each.end(); ++at) {
      row.samples += at->second.samples;
      row.called += at->second.called;
      for (const JitNote& note : at->second.location->notes) row.note = is_about_call(note.reason) ? &note : row.note;
    }
  }
  const std::vector<LoopPlace> loops = find_loops(*instructions);
  // The JVM leaves room after a stub.
  const uint64_t used_end = code.start + code.bytes.find_last_not_of('\0') + 1;
  while (rows.size() > 1 && rows.back().instruction.address >= used_end && rows.back().samples == 0) rows.pop_back();
  for (size_t i = 0; i < rows.size(); ++i) rows[i].loop = loops[i];
  return kOk;
}

Region around(const std::vector<Row>& rows, size_t hot) {
  const uint16_t depth = rows[hot].loop.depth;
  Region loop{hot, hot + 1};
  while (depth != 0 && loop.first > 0 && hot - loop.first <= kShortLoop && rows[loop.first - 1].loop.depth >= depth)
    --loop.first;
  while (depth != 0 && loop.end < rows.size() && loop.end - hot <= kShortLoop && rows[loop.end].loop.depth >= depth)
    ++loop.end;
  if (depth != 0 && loop.end - loop.first <= kShortLoop) return loop;
  return {hot - std::min(hot, kContext), std::min(rows.size(), hot + 1 + kContext)};
}

void add_regions(Sampled& sampled, bool is_whole) {
  const std::vector<Row>& rows = sampled.listing.rows;
  const auto heat = [&](const Row& row) { return sampled.wants_scope[row.scope] ? row.samples + row.called : 0; };
  uint64_t most = 0;
  for (const Row& row : rows) most = std::max(most, sampled.wants_scope[row.scope] ? row.samples : 0);
  std::vector<Region>& regions = sampled.listing.regions;
  if (is_whole) regions = {{0, rows.size()}};
  for (size_t i = 0; i < rows.size() && !is_whole; ++i) {
    if (heat(rows[i]) <= most / kHotPart) continue;
    Region region = around(rows, i);
    for (; !regions.empty() && regions.back().end >= region.first; regions.pop_back()) {
      region = {std::min(region.first, regions.back().first), std::max(region.end, regions.back().end)};
    }
    regions.push_back(region);
  }
  for (Region& region : regions) {
    for (size_t i = region.first; i < region.end; ++i) region.samples += rows[i].samples;
  }
  std::ranges::stable_sort(regions, std::greater(), &Region::samples);
}

}  // namespace

std::vector<deopt::Place> Listing::places_of(uint32_t scope) const {
  std::vector<deopt::Place> places;
  for (; scope != 0; scope = code->scopes[scope - 1].caller) {
    const MachineCode::Scope& each = code->scopes[scope - 1];
    places.push_back({functions[each.function], printable(code->functions[each.function].file), each.bci, each.line});
  }
  return places;
}

Result<Listings> list_code(const Profile& profile, const Wanted& wanted) {
  const jit::RunningStacks stacks = jit::running_stacks(profile);
  std::vector<Sampled> hot;
  for (auto& [index, sampled] : place_samples(profile, stacks)) {
    sampled.listing = {&profile.code[index], functions_of(profile, profile.code[index])};
    choose_scopes(sampled, wanted.method);
    if (sampled.wanted_samples != 0) hot.push_back(std::move(sampled));
  }
  std::ranges::stable_sort(hot, std::greater(), &Sampled::wanted_samples);
  Listings listings{stacks.event, stacks.whole, hot.size() - std::min(hot.size(), wanted.most)};
  hot.resize(hot.size() - listings.left_out);
  for (Sampled& sampled : hot) {
    if (const Status decoded = add_rows(profile, sampled); !decoded) return decoded.error();
    add_regions(sampled, wanted.is_whole);
    listings.all.push_back(std::move(sampled.listing));
  }
  return listings;
}

}  // namespace hotseam::code
