#include "analysis/activity/split.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/figures.hpp"

namespace hotseam::output::activity {
namespace {

// Those with a count, the largest first. The last name is for what has no better one, and stays last.
std::vector<size_t> rows_of(const std::vector<uint64_t>& counts) {
  std::vector<size_t> rows(counts.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::stable_sort(rows.begin(), rows.end() - 1, [&](size_t a, size_t b) { return counts[a] > counts[b]; });
  std::erase_if(rows, [&](size_t row) { return counts[row] == 0; });
  return rows;
}

}  // namespace

Split split_cpu(const Profile& profile, const Selection& selection) {
  const Attributor attributor(profile);
  Split split{profile.measure, selection.count, std::vector<uint64_t>(activity_names().size()),
              std::vector<uint64_t>(gc_phase_names().size()), attributor.collector()};
  uint64_t nameless_gc = 0;
  uint64_t nameless_vm_thread = 0;
  for (const Selection::Entry& entry : selection.entries) {
    const Attribution attribution = attributor.of(entry.thread, entry.stack);
    split.by_activity[static_cast<size_t>(attribution.activity)] += entry.count;
    if (attribution.activity == Activity::gc) split.by_phase[attribution.gc_phase] += entry.count;
    if (!attributor.lacks_symbols(entry.stack)) continue;
    if (attribution.activity == Activity::gc) nameless_gc += entry.count;
    if (profile.threads[entry.thread].name == "VM Thread") nameless_vm_thread += entry.count;
  }
  if (nameless_gc != 0) {
    split.notes.push_back(format_share(nameless_gc, split.gc()) +
                          " of GC has no phase, because libjvm.so has no symbols; install this JDK's debug symbols");
  }
  if (nameless_vm_thread != 0) {
    split.notes.push_back("without symbols for libjvm.so, the VM thread's " +
                          format_share(nameless_vm_thread, split.total) +
                          " counts as the rest of the JVM, though it may be GC");
  }
  return split;
}

std::string write_split(const Split& split, bool total) {
  const Measure& measure = split.measure;
  const size_t width = std::max<size_t>(7, measure.format(split.total, total).size());
  const auto row = [&](std::string_view amount, std::string_view share, std::string_view rest) {
    return fmt::format("  {:>{}}  {:>6}  {}\n", amount, width, share, rest);
  };
  // Another tool's counts may be of anything.
  const std::string title = measure.unit.empty() ? "\nWhere the samples went\n" : "\nWhere the CPU went\n";
  std::string out = title + row(measure.amount_name(total), "share", "activity");
  for (const size_t activity : rows_of(split.by_activity)) {
    const uint64_t count = split.by_activity[activity];
    out += row(measure.format(count, total), format_share(count, split.total), activity_names()[activity].text);
  }
  if (split.gc() != 0) {
    out += fmt::format("\nGC phases{}\n", split.collector.empty() ? "" : " (" + split.collector + ")");
    out += row(measure.amount_name(total), "share", " of GC  phase");
  }
  for (const size_t phase : rows_of(split.by_phase)) {
    const uint64_t count = split.by_phase[phase];
    out += row(measure.format(count, total), format_share(count, split.total),
               fmt::format("{:>6}  {}", format_share(count, split.gc()), gc_phase_names()[phase].text));
  }
  for (const std::string& note : split.notes) out += "  - " + note + "\n";
  return out;
}

}  // namespace hotseam::output::activity
