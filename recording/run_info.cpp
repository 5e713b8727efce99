#include "recording/run_info.hpp"

#include <algorithm>

namespace hotseam::recording {
namespace {

constexpr std::array kStoredTexts{&RunInfo::processor,     &RunInfo::hotseam_version, &RunInfo::jvm,
                                  &RunInfo::java_home,     &RunInfo::command,         &RunInfo::clock,
                                  &RunInfo::kernel_frames, &RunInfo::merged,          &RunInfo::cpu_intervals,
                                  &RunInfo::filter,        &RunInfo::before_filter};

Event get_event(IntReader& in) {
  return static_cast<Event>(in.get_at_most(kEvents.size() - 1));
}

}  // namespace

std::vector<SourceId> RunInfo::source_ids() const {
  return sources.empty() && start_unix_ns != 0 ? std::vector<SourceId>{{pid, start_unix_ns}} : sources;
}

int64_t RunInfo::unix_ns_at(uint64_t offset_ns) const {
  ClockJump last{0, start_unix_ns};
  for (const ClockJump& jump : clock_jumps) last = jump.offset_ns <= offset_ns ? jump : last;
  return static_cast<int64_t>(static_cast<uint64_t>(last.unix_ns) + (offset_ns - last.offset_ns));
}

uint64_t RunInfo::offset_ns_at(int64_t unix_ns) const {
  const auto counted_from = [&](const ClockJump& jump) {
    return jump.offset_ns +
           (static_cast<uint64_t>(std::max(unix_ns, jump.unix_ns)) - static_cast<uint64_t>(jump.unix_ns));
  };
  uint64_t offset_ns = counted_from({0, start_unix_ns});
  for (const ClockJump& jump : clock_jumps) offset_ns = std::min(offset_ns, counted_from(jump));
  return offset_ns;
}

void put_run_info(IntWriter& out, const RunInfo& run) {
  out.put_signed(run.start_unix_ns);
  out.put(run.pid);
  for (const auto text : kStoredTexts) out.put_bytes(run.*text);
  out.put(std::ranges::count_if(kEvents, [&](Event event) { return run.events.has(event); }));
  for (const Event event : kEvents) {
    if (!run.events.has(event)) continue;
    out.put(index_of(event));
    out.put(run.events.interval(event));
    out.put(run.has_mixed_intervals[index_of(event)] ? 1 : 0);
  }
  out.put_bytes(run.events.perf_name);
  out.put(index_of(run.main_event));
  out.put(run.events.tracks_live ? 1 : 0);
  out.put(run.has_pauses ? 1 : 0);
  out.put(run.has_jit_notes ? 1 : 0);
  out.put(run.has_tiers ? 1 : 0);
  out.put(run.keeps_code ? 1 : 0);
  out.put(run.compile_id_stride);
  out.put(run.sources.size());
  for (const auto& [pid, start_unix_ns] : run.sources) {
    out.put(pid);
    out.put_signed(start_unix_ns);
  }
}

void get_run_info(IntReader& in, RunInfo& run) {
  run.start_unix_ns = in.get_signed();
  run.pid = in.get_at_most(UINT32_MAX);
  for (const auto text : kStoredTexts) run.*text = in.get_bytes();
  run.events = {};
  for (uint64_t left = in.get_at_most(kEvents.size()); left > 0; --left) {
    const Event event = get_event(in);
    run.events.set(event, in.get());
    run.has_mixed_intervals[index_of(event)] = in.get_at_most(1) != 0;
  }
  run.events.perf_name = in.get_bytes();
  run.main_event = get_event(in);
  run.events.tracks_live = in.get_at_most(1) != 0;
  run.has_pauses = in.get_at_most(1) != 0;
  run.has_jit_notes = in.get_at_most(1) != 0;
  run.has_tiers = in.get_at_most(1) != 0;
  run.keeps_code = in.get_at_most(1) != 0;
  run.compile_id_stride = in.get();
  run.sources.resize(in.get_count());
  for (SourceId& source : run.sources) source = {in.get_at_most(UINT32_MAX), in.get_signed()};
  run.clock_jumps.clear();
  if (!run.has_times() || kind_of(run.main_event).sampling == EventKind::Sampling::internal) in.fail();
}

}  // namespace hotseam::recording
