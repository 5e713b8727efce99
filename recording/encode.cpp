#include "recording/encode.hpp"

#include "base/kernel_symbols.hpp"
#include "base/perf_events.hpp"
#include "recording/finish.hpp"
#include "recording/writer.hpp"

namespace hotseam::recording {
namespace {

// The writer's ids are the indexes plus 1.
class RecordingEncoder {
 public:
  explicit RecordingEncoder(const Recording& recording) : in_(recording), writer_(recording.run) {}

  std::string encode() && {
    std::map<Degradation::Identity, uint64_t> totals;
    for (Degradation each : in_.degradations) {
      each.count = totals[each.identity()] += each.count;
      writer_.degradation(each, true);
    }
    put_definitions();
    put_spans();
    put_samples();
    for (const GcPause& pause : in_.gc_pauses) writer_.gc_pause(pause);
    writer_.progress(in_.run.duration_ns, in_.run.process_cpu_ns, in_.run.ended);
    return bytes_ + writer_.take_chunk() + encode_finish(finish_);
  }

 private:
  void put_definitions() {
    for (uint32_t i = 0; i < in_.modules.size(); ++i) {
      writer_.module(i + 1, has_kernel_addresses(i) ? Module{in_.modules[i].path} : in_.modules[i]);
    }
    for (const auto& symbol : in_.symbols) {
      if (!has_kernel_addresses(symbol.first.first)) finish_.symbols.insert(finish_.symbols.end(), symbol);
    }
    for (size_t i = 0; i < in_.threads.size(); ++i) writer_.thread(i + 1, in_.threads[i].tid, in_.threads[i].name);
    for (size_t i = 0; i < in_.methods.size(); ++i) {
      const Method& method = in_.methods[i];
      writer_.method(i + 1, method.class_name, method.name, method.signature, method.source_file);
    }
    for (size_t i = 0; i < in_.sites.size(); ++i) {
      const Site& site = in_.sites[i];
      put_site(i + 1, site);
      if (site.code != 0) writer_.site_address(i + 1, site.code, site.address);
      for (const JitNote& note : site.notes) writer_.jit_note(i + 1, note);
    }
    // Finishing finds native code afresh, and the rest only the agent can give.
    for (const MachineCode& code : in_.code) {
      if (code.kind == MachineCode::Kind::native) finish_.native_code.push_back(code);
      if (code.kind != MachineCode::Kind::native) writer_.code(code);
    }
  }

  // Version 2 has raw kernel addresses, which tell an attacker where the kernel lies in memory.
  bool has_kernel_addresses(uint32_t module) const {
    return in_.modules[module].path == kKernelModule && in_.modules[module].end != 0;
  }

  // A kernel frame is kept by its function's name alone, which is stored as a module.
  void put_kernel_site(uint64_t id, const Site& site) {
    const auto found = in_.symbols.find({site.module, site.address});
    const std::string name =
        found == in_.symbols.end() || found->second.empty() ? "" : found->second.back().function.str();
    const auto [entry, is_new] = kernel_functions_.try_emplace(name, in_.modules.size() + kernel_functions_.size());
    if (is_new)
      writer_.module(entry->second + 1, {std::string(kKernelModule), std::string(kKernelFunctionMark) + name});
    if (!name.empty()) finish_.symbols[{entry->second, 0}] = {{name}};
    writer_.native_site(id, entry->second + 1, 0);
  }

  void put_site(uint64_t id, const Site& site) {
    if (site.kind == Site::Kind::native && has_kernel_addresses(site.module)) return put_kernel_site(id, site);
    if (site.kind == Site::Kind::native) return writer_.native_site(id, site.module + 1, site.address);
    if (site.kind == Site::Kind::stub) return writer_.stub_site(id, site.name);
    std::vector<Writer::Frame> frames;
    frames.reserve(site.frames.size());
    for (const JavaFrame& frame : site.frames) frames.push_back({frame.method + 1, frame.bci, frame.line});
    writer_.java_site(id, site.tier, site.osr, frames);
  }

  void put_spans() {
    uint64_t id = 0;
    for (const Span& span : in_.spans) {
      const uint64_t flags =
          (span.has_ended ? kSpanHasEnded : 0) | (span.is_task ? kSpanIsTask : 0) | (span.is_short ? kSpanIsShort : 0);
      writer_.span({++id, word(span.name), span.thread + 1, span.begin_ns, span.duration_ns,
                    label_set(span.labels, Event::cpu), span.parent == kNoSpan ? 0 : span.parent + 1, span.weight,
                    flags});
    }
    for (const SpanCounts& counts : in_.span_counts) {
      writer_.span_counts(word(counts.name), counts.time_ns, counts.longest_ns, counts.buckets);
    }
  }

  void put_samples() {
    constexpr size_t kChunkSize = size_t{1} << 20;
    auto deopt = in_.deopts.begin();
    std::vector<uint64_t> sites;
    for (uint32_t index = 0; index < in_.samples.size(); ++index) {
      const Sample& sample = in_.samples[index];
      sites.clear();
      for (uint32_t node = sample.stack; node != 0; node = in_.stacks.parent(node))
        sites.push_back(in_.stacks.key(node) + 1);
      const uint64_t labels = label_set(sample.labels, sample.event);
      writer_.sample({sample.time_ns, sample.thread + 1, sample.count, sample.end, sample.duration_ns, labels}, sites);
      if (deopt != in_.deopts.end() && deopt->sample == index) {
        writer_.deopt(deopt->kind, deopt->site + 1, deopt->compile_id, word(deopt->reason), word(deopt->detail));
        ++deopt;
      }
      if (sample.event != Event::cpu && is_sampled(sample.event)) put_amount(sample);
      if (const Label* mounted = in_.labels.find(sample.labels, Labels::kVirtualThread)) {
        writer_.virtual_thread(mounted->number, word(mounted->text));
      }
      if (const uint32_t task = in_.compile_task_of(sample); task != kNoSite) writer_.compiling(task + 1);
      if (sample.span != kNoSpan) writer_.in_span(sample.span + 1);
      if (in_.crash && in_.crash->sample == index) writer_.crash(*in_.crash);
      if (writer_.pending_size() >= kChunkSize) bytes_ += writer_.take_chunk();
    }
  }

  void put_amount(const Sample& sample) {
    using Life = Sample::Life;
    uint64_t key = sample.life == Life::untracked ? 0 : ++last_key_;
    if (sample.life == Life::unexamined) key |= kUnexaminedKey;
    writer_.measured(sample.event, sample.amount, word(in_.leaf_of(sample)), key);
    if (sample.life == Life::freed) writer_.freed(key);
  }

  // Leaves out the labels that have shorter records of their own.
  uint64_t label_set(uint32_t set, Event event) {
    std::vector<Writer::LabelText> texts;
    for (const auto& [key, text, number] : in_.other_labels(set, event))
      texts.push_back({word(key), word(text), number});
    return writer_.label_set(texts);
  }

  std::string_view word(Word number) const { return in_.labels.text(number); }

  const Recording& in_;
  Writer writer_;
  std::string bytes_;
  Finish finish_;
  std::map<std::string, uint32_t> kernel_functions_;  // the index of the module for each
  uint64_t last_key_ = 0;
};

}  // namespace

Result<std::string> encode_recording(const Recording& recording) {
  if (!recording.run.has_times()) {
    return Error{"collapsed stacks have no interval and no times, which a recording needs; write a .collapsed file"};
  }
  return RecordingEncoder(recording).encode();
}

}  // namespace hotseam::recording
