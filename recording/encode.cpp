#include "recording/encode.hpp"

#include "base/kernel_symbols.hpp"
#include "base/perf_events.hpp"
#include "output/input/properties.hpp"
#include "recording/finish.hpp"
#include "recording/writer.hpp"

namespace hotseam::output::input {
namespace {

// The writer's ids are the indexes plus 1.
class RecordingEncoder {
 public:
  explicit RecordingEncoder(const recording::Recording& recording)
      : in_(recording), writer_(recording.start_unix_ns, recording.pid, recording.interval_ns, recording.processor) {}

  std::string encode() && {
    for (const auto& [name, value] : in_.properties) {
      if (name != kInputName && name != "running") writer_.property(name, value);
    }
    std::map<std::string_view, uint64_t> totals;
    for (const recording::Degradation& each : in_.degradations) {
      writer_.degradation(each.message, totals[each.message] += each.count, true);
    }
    put_definitions();
    put_samples();
    for (const recording::GcPause& pause : in_.gc_pauses) writer_.gc_pause(pause);
    writer_.progress(in_.duration_ns, in_.process_cpu_ns, in_.ended);
    return bytes_ + writer_.take_chunk() + recording::encode_finish(finish_);
  }

 private:
  void put_definitions() {
    for (uint32_t i = 0; i < in_.modules.size(); ++i) {
      writer_.module(i + 1, has_kernel_addresses(i) ? recording::Module{in_.modules[i].path} : in_.modules[i]);
    }
    for (const auto& symbol : in_.symbols) {
      if (!has_kernel_addresses(symbol.first.first)) finish_.symbols.insert(finish_.symbols.end(), symbol);
    }
    for (size_t i = 0; i < in_.threads.size(); ++i) writer_.thread(i + 1, in_.threads[i].tid, in_.threads[i].name);
    for (size_t i = 1; i < in_.label_sets.size(); ++i) writer_.label_set(in_.label_sets[i]);
    for (size_t i = 0; i < in_.methods.size(); ++i) {
      const recording::Method& method = in_.methods[i];
      writer_.method(i + 1, method.class_name, method.name, method.signature, method.source_file);
    }
    for (size_t i = 0; i < in_.sites.size(); ++i) put_site(i + 1, in_.sites[i]);
  }

  // As version 2 has. They tell an attacker where the kernel lies in memory.
  bool has_kernel_addresses(uint32_t module) const {
    return in_.modules[module].path == kKernelModule && in_.modules[module].end != 0;
  }

  // By its function's name alone, for which a module stands.
  void put_kernel_site(uint64_t id, const recording::Site& site) {
    const auto found = in_.symbols.find({site.module, site.address});
    const std::string name = found == in_.symbols.end() || found->second.empty() ? "" : found->second.back().function;
    const auto [entry, is_new] = kernel_functions_.try_emplace(name, in_.modules.size() + kernel_functions_.size());
    if (is_new)
      writer_.module(entry->second + 1, {std::string(kKernelModule), std::string(kKernelFunctionMark) + name});
    if (!name.empty()) finish_.symbols[{entry->second, 0}] = {{name}};
    writer_.native_site(id, entry->second + 1, 0);
  }

  void put_site(uint64_t id, const recording::Site& site) {
    if (site.kind == recording::Site::Kind::native && has_kernel_addresses(site.module))
      return put_kernel_site(id, site);
    if (site.kind == recording::Site::Kind::native) return writer_.native_site(id, site.module + 1, site.address);
    if (site.kind == recording::Site::Kind::stub) return writer_.stub_site(id, site.name);
    std::vector<recording::Writer::Frame> frames;
    frames.reserve(site.frames.size());
    for (const recording::JavaFrame& frame : site.frames) frames.push_back({frame.method + 1, frame.bci, frame.line});
    writer_.java_site(id, site.tier, site.osr, frames);
  }

  void put_samples() {
    constexpr size_t kChunkSize = size_t{1} << 20;
    auto deopt = in_.deopts.begin();
    std::vector<uint64_t> sites;
    for (uint32_t index = 0; index < in_.samples.size(); ++index) {
      const recording::Sample& sample = in_.samples[index];
      sites.clear();
      for (uint32_t node = sample.stack; node != 0; node = in_.stacks[node].parent)
        sites.push_back(in_.stacks[node].site + 1);
      writer_.sample({sample.time_ns, sample.thread + 1, std::max(sample.count, 1U), sample.end, sample.duration_ns,
                      sample.labels},
                     sites);
      if (deopt != in_.deopts.end() && deopt->sample == index) {
        writer_.deopt(deopt->kind, deopt->site + 1, deopt->compile_id, word(deopt->reason), word(deopt->detail));
        ++deopt;
      }
      if (sample.event >= Event::wall) put_amount(sample);
      if (sample.virtual_thread != 0) writer_.virtual_thread(sample.virtual_thread, word(sample.virtual_thread_name));
      if (sample.compiling != recording::kNoSite) writer_.compiling(sample.compiling + 1);
      if (in_.crash && in_.crash->sample == index) writer_.crash(*in_.crash);
      if (writer_.pending_size() >= kChunkSize) bytes_ += writer_.take_chunk();
    }
  }

  void put_amount(const recording::Sample& sample) {
    using Life = recording::Sample::Life;
    uint64_t key = sample.life == Life::untracked ? 0 : ++last_key_;
    if (sample.life == Life::unexamined) key |= recording::kKeyOnTrial;
    writer_.measured(sample.event, sample.amount, word(sample.label), key);
    if (sample.life == Life::freed) writer_.freed(key);
  }

  std::string_view word(uint32_t index) const {
    return index == recording::kNoWord ? std::string_view() : in_.words[index];
  }

  const recording::Recording& in_;
  recording::Writer writer_;
  std::string bytes_;
  recording::Finish finish_;
  std::map<std::string, uint32_t> kernel_functions_;  // the index of the module for each
  uint64_t last_key_ = 0;
};

}  // namespace

Result<std::string> encode_recording(const recording::Recording& recording) {
  if (is_imported(recording)) {
    return Error{"collapsed stacks have no interval and no times, which a recording needs; write a .collapsed file"};
  }
  return RecordingEncoder(recording).encode();
}

}  // namespace hotseam::output::input
