#include "recording/merge_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam::recording {
namespace {

// A longer time between two inputs is cut to kShortenedGapNs, or a timeline would show little else.
constexpr uint64_t kLongestGapNs = 60 * kSecond;
constexpr uint64_t kShortenedGapNs = kSecond;
// The files of a loop meet exactly, but for what the wall clock was set by.
constexpr uint64_t kSeamNs = 100 * kMillisecond;

// With no sign, so that any two can be subtracted.
uint64_t start_of(const Recording& recording) {
  return static_cast<uint64_t>(std::max<int64_t>(recording.run.start_unix_ns, 0));
}

Status check_same_sort(const std::vector<Recording>& recordings) {
  const auto has_times = [](const Recording& each) { return each.run.has_times(); };
  const auto imported = std::ranges::find_if_not(recordings, has_times);
  const auto recorded = std::ranges::find_if(recordings, has_times);
  if (imported == recordings.end() || recorded == recordings.end()) return kOk;
  return Error{
      fmt::format("{} has collapsed stacks, whose counts have no unit, and {} is a recording, so they cannot "
                  "be added; if they count the same thing, convert the recording to collapsed stacks first",
                  name_of_input(*imported), name_of_input(*recorded))};
}

// A copy, and a dump of a run that went on, begin at the same instant as the whole. The longest comes first.
Status add_distinct(MergePlan& plan, std::vector<Recording> recordings) {
  std::map<SourceId, size_t> holders;
  for (Recording& recording : recordings) {
    const Recording* holder = nullptr;
    for (const SourceId& source : recording.run.source_ids()) {
      const size_t part = holders.try_emplace(source, plan.parts.size()).first->second;
      if (part != plan.parts.size()) holder = &plan.parts[part].recording;
    }
    if (holder == nullptr) {
      plan.parts.push_back({std::move(recording)});
    } else if (!holder->run.sources.empty() || !recording.run.sources.empty()) {
      return Error{
          fmt::format("{} and {} were made from the same recording, so samples might count twice; give the "
                      "agent's own files, each once",
                      name_of_input(*holder), name_of_input(recording))};
    } else {
      plan.heading.degradations.push_back({"copy-left-out", {name_of_input(recording), name_of_input(*holder)}});
    }
  }
  return kOk;
}

struct KnownProcess {
  uint32_t number = 0;
  uint64_t end_ns = 0;
  std::map<std::string, uint64_t> biases;

  // In containers every JVM has the same pid. But its files follow one another, and its libraries stay where they are.
  bool may_go_on_with(const Recording& recording) const {
    if (start_of(recording) + kSeamNs < end_ns) return false;
    return std::none_of(recording.modules.begin(), recording.modules.end(), [&](const Module& module) {
      const auto known = biases.find(module.path);
      return known != biases.end() && known->second != module.bias;
    });
  }
};

void find_processes(MergePlan& plan) {
  std::map<std::tuple<uint32_t, std::string, std::string>, std::vector<KnownProcess>> by_identity;
  for (MergePart& part : plan.parts) {
    const Recording& recording = part.recording;
    std::vector<KnownProcess>& alike = by_identity[{recording.run.pid, recording.run.jvm, recording.run.command}];
    auto process = std::find_if(alike.begin(), alike.end(),
                                [&](const KnownProcess& each) { return each.may_go_on_with(recording); });
    if (process == alike.end()) process = alike.insert(process, {plan.processes++});
    part.process = process->number;
    process->end_ns = start_of(recording) + recording.run.duration_ns;
    for (const Module& module : recording.modules) {
      // Others may be unloaded, and loaded again elsewhere.
      if (module.path.ends_with("/libjvm.so") || module.path.ends_with("/libc.so.6")) {
        process->biases[module.path] = module.bias;
      }
    }
  }
}

// Returns what there is to say about the gaps.
std::string lay_out_in_time(MergePlan& plan) {
  Recording& heading = plan.heading;
  heading.run.start_unix_ns = plan.parts.front().recording.run.start_unix_ns;
  uint64_t gaps = 0;
  uint64_t removed_ns = 0;
  for (MergePart& part : plan.parts) {
    part.offset_ns = start_of(part.recording) - start_of(heading) - removed_ns;
    if (part.offset_ns > heading.run.duration_ns + kLongestGapNs) {
      ++gaps;
      removed_ns += part.offset_ns - heading.run.duration_ns - kShortenedGapNs;
      part.offset_ns = heading.run.duration_ns + kShortenedGapNs;
      heading.run.clock_jumps.push_back({part.offset_ns, part.recording.run.start_unix_ns});
    }
    for (const ClockJump& jump : part.recording.run.clock_jumps) {
      heading.run.clock_jumps.push_back({part.offset_ns + jump.offset_ns, jump.unix_ns});
    }
    heading.run.duration_ns = std::max(heading.run.duration_ns, part.offset_ns + part.recording.run.duration_ns);
  }
  if (gaps == 0) return "";
  return fmt::format("; the time axis has {} for each gap of over a minute between them ({})",
                     format_duration(kShortenedGapNs), format_count(gaps, "gap"));
}

}  // namespace

std::string name_of_input(const Recording& recording) {
  const std::string& name = recording.run.file_name;
  return name.empty() ? "the recording of process " + std::to_string(recording.run.pid) : quote(name);
}

Result<MergePlan> plan_merge(std::vector<Recording> recordings) {
  if (const Status same = check_same_sort(recordings); !same) return same.error();
  std::stable_sort(recordings.begin(), recordings.end(), [](const Recording& a, const Recording& b) {
    return std::tuple(start_of(a), b.run.duration_ns, b.samples.size()) <
           std::tuple(start_of(b), a.run.duration_ns, a.samples.size());
  });
  MergePlan plan;
  if (const Status added = add_distinct(plan, std::move(recordings)); !added) return added.error();
  if (plan.parts.size() == 1) return plan;
  find_processes(plan);
  const std::string gaps = lay_out_in_time(plan);
  if (const Status described = describe_merge(plan); !described) return described.error();

  const Recording& first = plan.parts.front().recording;
  plan.heading.run.processor = first.run.processor;
  plan.heading.run.pid = plan.processes == 1 ? first.run.pid : 0;
  std::string& merged = plan.heading.run.merged = format_count(plan.parts.size(), "file");
  if (!first.run.has_times()) return plan;
  merged += plan.processes == 1
                ? " of one process"
                : " of " + format_count(plan.processes) + " processes, whose CPU time and pauses are summed";
  merged += gaps;
  return plan;
}

}  // namespace hotseam::recording
