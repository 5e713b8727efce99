#include "symbols/dwarf/debug_info.hpp"

#include <numeric>

#include "base/text.hpp"
#include "symbols/dwarf/unit_reader.hpp"

namespace hotseam::symbols {

Status DebugInfo::read_aranges() {
  if (finder_) return kOk;
  constexpr std::string_view kName = ".debug_aranges";
  const auto stored = StoredSection::of(file_.debug_section(kName));
  if (!stored) return unusable_section(file_, kName, stored.error());
  // Mapped, because the size that a damaged section claims must not be touched before it is inflated.
  const auto memory = Mapping::of_zeros(stored->size);
  if (!memory) return unusable_section(file_, kName, Error{"is too large"});
  if (stored->size > 0) {
    const Status unpacked = stored->unpack(file_, memory->data());
    if (!unpacked) return unusable_section(file_, kName, unpacked.error());
  }
  finder_.emplace(file_, std::string(memory->bytes()), aranges_memory_);
  return kOk;
}

std::optional<uint64_t> DebugInfo::find_unit(uint64_t address) {
  const UnitMap& map = index_.map();
  if (!map.is_complete) return finder_->find_unit(address);
  const uint64_t unit = map.at(address);
  return unit != 0 ? std::optional(unit - 1) : std::nullopt;
}

Result<std::vector<Answer>> DebugInfo::look_up(std::span<const uint64_t> addresses, std::vector<std::string>& problems,
                                               StepTimer& timer) {
  if (const Status read = read_aranges(); !read) return read.error();
  // A table of a whole unit pays only if it is used again: from the cache, or by a caller who keeps asking.
  const bool is_asked_again = std::exchange(has_looked_up_, true);
  Batch batch{addresses, std::vector<Answer>(addresses.size()), is_asked_again || index_.entry().prepare()};

  std::vector<size_t> open(addresses.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    Jobs jobs;
    std::vector<size_t> in_no_unit;
    for (const size_t position : open) {
      const auto unit = find_unit(addresses[position]);
      (unit ? jobs[*unit] : in_no_unit).push_back(position);
    }
    if (knows_all_units()) in_no_unit.clear();
    timer.end_step("find the units");
    if (const Status decoded = decode(jobs, !in_no_unit.empty(), batch); !decoded) return decoded.error();
    timer.end_step("inflate and decode the units");
    open = std::move(in_no_unit);
  }
  report(problems);
  return std::move(batch.answers);
}

Status DebugInfo::decode_all(const Progress& progress, std::vector<std::string>& problems) {
  if (Status read = read_aranges(); !read) return read;
  Batch batch{.progress = progress};
  for (bool scans = true; scans;) {
    scans = !knows_all_units();
    update_map();
    Jobs jobs;
    for (const auto& [unit, spans] : spans_) {
      if (!index_.has_table(unit)) jobs[unit];
    }
    if (Status decoded = decode(jobs, scans, batch); !decoded) return decoded;
  }
  for (const auto& [unit, spans] : spans_) {
    auto answer = index_.find_in(unit, spans.front().begin);
    if (answer && !answer->problem.empty()) problems.push_back(std::move(answer->problem));
  }
  report(problems);
  return kOk;
}

// Both kinds of work share one pass over the section.
Status DebugInfo::decode(const Jobs& jobs, bool scans_unlisted, Batch& batch) {
  if (jobs.empty() && !scans_unlisted) return kOk;
  if (finder_->lacks_memory()) batch.makes_tables = false;  // the map would take a scan for each range
  size_t jobs_done = 0;
  UnitSource::Request request;
  request.choice = {[&](uint64_t unit) { return jobs.contains(unit) || (scans_unlisted && !finder_->is_listed(unit)); },
                    scans_unlisted ? UINT64_MAX : jobs.rbegin()->first};
  request.prepare = [&] {
    if (batch.makes_tables) update_map();
  };
  request.visit = [&](uint64_t unit, Dwarf_Die die) {
    const auto job = jobs.find(unit);
    const int tag = dwarf_tag(&die);
    const bool has_code = tag == DW_TAG_compile_unit || tag == DW_TAG_skeleton_unit || tag == DW_TAG_partial_unit;
    if (job != jobs.end() && has_code) decode_unit(unit, die, job->second, batch);
    const std::lock_guard lock(mutex_);
    if (job == jobs.end()) return finder_->add_unlisted(unit, die);
    if (has_code) ++jobs_done;
    if (batch.progress) batch.progress(static_cast<double>(jobs_done) / static_cast<double>(jobs.size()));
  };
  const Result<bool> all_opened = source_.visit_units(request);
  if (!all_opened) return all_opened.error();
  if (!*all_opened || jobs_done != jobs.size()) all_units_readable_ = false;
  if (!scans_unlisted) return kOk;

  finder_->end_unlisted();
  if (!batch.makes_tables) return kOk;
  finder_->find_unit(0);  // builds the second cache, or finds that it cannot
  if (finder_->lacks_memory()) return kOk;
  index_.set_map({finder_->has_unlisted_code() ? finder_->runs() : index_.map().runs, all_units_readable_});
  spans_.clear();
  return kOk;
}

void DebugInfo::decode_unit(uint64_t unit, Dwarf_Die die, const std::vector<size_t>& positions, Batch& batch) {
  UnitReader reader(die, file_);
  const std::string& problem = reader.problem().empty() ? source_.problem() : reader.problem();
  for (const size_t position : positions) {
    const uint64_t address = batch.addresses[position];
    batch.answers[position] = {reader.frames_at(address), problem};
  }
  const auto spans = spans_.find(unit);
  if (!batch.makes_tables || spans == spans_.end()) return;
  UnitTable table = reader.table_of(spans->second).finish();
  table.problem = problem;
  const std::lock_guard lock(mutex_);
  index_.add(unit, std::move(table));
}

void DebugInfo::update_map() {
  if (!spans_.empty()) return;
  if (!index_.map().is_complete && (index_.map().runs.empty() || finder_->knows_unlisted())) {
    index_.set_map({finder_->runs(), finder_->knows_unlisted() && all_units_readable_});
  }
  const std::vector<Run<1>>& runs = index_.map().runs;
  for (size_t i = 0; i + 1 < runs.size(); ++i) {
    if (runs[i].values[0] != 0) spans_[runs[i].values[0] - 1].push_back({runs[i].address, runs[i + 1].address});
  }
}

void DebugInfo::report(std::vector<std::string>& problems) const {
  const std::string name = quote(file_.path());
  if (!all_units_readable_) {
    problems.push_back("the DWARF of " + name + " is damaged, so lines are missing; install or build the file again");
  }
  if (finder_->lacks_memory()) {
    problems.push_back("there was no memory to index the address ranges of " + name +
                       ", so look-ups were slower; their answers are the same");
  }
}

}  // namespace hotseam::symbols
