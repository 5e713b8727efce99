#include "symbols/debug_info.hpp"

#include <map>

#include "base/text.hpp"
#include "symbols/parallel.hpp"

namespace hotseam::symbols {
namespace {

struct UnitJob {
  uint64_t unit;
  std::vector<size_t> positions;  // in the batch
  std::string problem;
};

}  // namespace

DebugInfo::DebugInfo(DwarfImage image, std::optional<DwarfImage> supplement, Reallocate aranges_memory)
    : image_(std::move(image)),
      supplement_(std::move(supplement)),
      listed_ranges_([this](const RangeVisitor& visit) { scan_aranges(image_.aranges(), only_code(visit)); },
                     aranges_memory),
      unit_ranges_(
          [this](const RangeVisitor& visit) { all_units_readable_ = readers_[0].scan_units(only_code(visit)); },
          aranges_memory) {
  for (size_t left = useful_threads(); left > 0; --left) {
    readers_.emplace_back(image_, supplement_ ? &*supplement_ : nullptr);
  }
}

// Leaves out what the linker dropped, which it moves to address 0.
RangeVisitor DebugInfo::only_code(const RangeVisitor& visit) {
  return [this, &visit](uint64_t begin, uint64_t end, uint64_t unit) {
    if (image_.file().is_code(begin)) visit(begin, end, unit);
  };
}

std::optional<uint64_t> DebugInfo::find_unit(uint64_t address) {
  if (!image_.file().is_code(address)) return std::nullopt;
  const auto listed = listed_ranges_.find_unit(address);
  return listed ? listed : unit_ranges_.find_unit(address);
}

std::vector<std::vector<Frame>> DebugInfo::look_up(std::span<const uint64_t> addresses,
                                                   std::vector<std::string>& problems) {
  std::map<uint64_t, std::vector<size_t>> positions_by_unit;
  for (size_t position = 0; position < addresses.size(); ++position) {
    if (const auto unit = find_unit(addresses[position])) positions_by_unit[*unit].push_back(position);
  }
  std::vector<UnitJob> jobs;
  jobs.reserve(positions_by_unit.size());
  for (auto& [unit, positions] : positions_by_unit) jobs.push_back({unit, std::move(positions)});

  const std::string name = quote(image_.file().path());
  const std::string damaged =
      "the DWARF of " + name + " is damaged, so lines are missing; install or build the file again";
  std::vector<std::vector<Frame>> frames(addresses.size());
  run_jobs(jobs.size(), readers_.size(), [&](size_t index, size_t worker) {
    UnitJob& job = jobs[index];
    UnitReader* unit = readers_[worker].unit_at(job.unit);
    job.problem = unit != nullptr ? unit->problem() : damaged;
    if (unit == nullptr) return;
    for (const size_t position : job.positions) frames[position] = unit->frames_at(addresses[position]);
  });

  for (UnitJob& job : jobs) {
    if (!job.problem.empty()) problems.push_back(std::move(job.problem));
  }
  if (!all_units_readable_) problems.push_back(damaged);
  if (listed_ranges_.state() == ArangesCache::State::kFailed || unit_ranges_.state() == ArangesCache::State::kFailed) {
    problems.push_back("there was no memory to index the address ranges of " + name +
                       ", so look-ups were slower; their answers are the same");
  }
  return frames;
}

}  // namespace hotseam::symbols
