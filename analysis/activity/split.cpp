#include "analysis/activity/split.hpp"

#include "base/figures.hpp"

namespace hotseam::activity {

Split split_cpu(const View& view, const Selection& selection) {
  const Attributor attributor(view);
  Split split{view.measure, selection.count, std::vector<uint64_t>(activity_names().size()),
              std::vector<uint64_t>(gc_phase_names().size()), attributor.collector()};
  uint64_t nameless_gc = 0;
  uint64_t nameless_vm_thread = 0;
  for (const Selection::Entry& entry : selection.entries) {
    const Attribution attribution = attributor.of(entry.thread, entry.stack);
    split.by_activity[static_cast<size_t>(attribution.activity)] += entry.count;
    if (attribution.activity == Activity::gc) split.by_phase[attribution.gc_phase] += entry.count;
    if (!attributor.lacks_symbols(entry.stack)) continue;
    if (attribution.activity == Activity::gc) nameless_gc += entry.count;
    if (view.threads[entry.thread].name == "VM Thread") nameless_vm_thread += entry.count;
  }
  if (nameless_gc != 0) split.notes.push_back({"gc-without-phase", {format_share(nameless_gc, split.gc())}});
  if (nameless_vm_thread != 0) {
    split.notes.push_back({"vm-thread-without-symbols", {format_share(nameless_vm_thread, split.total)}});
  }
  return split;
}

}  // namespace hotseam::activity
