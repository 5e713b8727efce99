#include "agent/record/transcriber.hpp"

#include <sys/auxv.h>

#include <functional>

#include "agent/signal/outbox.hpp"
#include "agent/signal/thread_clock.hpp"
#include "base/file.hpp"
#include "base/module_identity.hpp"
#include "base/text.hpp"
#include "base/thread_states.hpp"
#include "hotspot/code/java_sites.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

// A redefinition goes on for a while after it has invalidated code.
constexpr uint64_t kLongestWaitForCauseNs = 2'000'000'000;

std::span<const uint64_t> take_ids(ByteReader& in, size_t count) {
  const std::string_view bytes = in.bytes(count * sizeof(uint64_t));
  return {reinterpret_cast<const uint64_t*>(bytes.data()), bytes.size() / sizeof(uint64_t)};
}

std::string_view details_of(const SampleMessage& sample, std::string_view message) {
  return message.substr(message.size() - sample.labels_size - sample.details_size, sample.details_size);
}

// The loader has no name for the program, and keeps a library's as it was asked for, which may be relative.
std::string path_of_module(std::string_view loader_name, uint64_t start) {
  if (start == getauxval(AT_SYSINFO_EHDR)) return "[vdso]";
  if (loader_name.starts_with('/')) return std::string(loader_name);
  const Result<std::string> maps = read_file("/proc/self/maps");
  const std::string text = maps ? "\n" + *maps : "";
  const std::string digits = hex(start);
  const size_t line = text.find("\n" + std::string(8 - std::min<size_t>(digits.size(), 8), '0') + digits + "-");
  const size_t line_end = text.find('\n', line + 1);
  const size_t path = text.find('/', line);
  return path < line_end ? text.substr(path, line_end - path) : absolute_path(std::string(loader_name));
}

}  // namespace

Transcriber::Transcriber(recording::Writer& writer, StubNames& stubs, uint64_t start_ns, const Sampler* sampler)
    : writer_(writer),
      stubs_(stubs),
      threads_(writer),
      start_ns_(start_ns),
      wall_(writer, threads_, std::bind_front(&Transcriber::write_wall, this)),
      jit_notes_(writer, stubs, sampler) {}

void Transcriber::transcribe(MessageType type, std::string_view message) {
  ByteReader in(message);
  switch (type) {
    case MessageType::sample:
      return sample(message);
    case MessageType::freed:
      for (const uint64_t key : take_ids(in, in.remaining() / sizeof(uint64_t))) writer_.freed(key);
      return;
    case MessageType::survived:
      for (const uint64_t key : take_ids(in, in.remaining() / sizeof(uint64_t))) writer_.survived(key);
      return;
    case MessageType::round:
      return round(in);
    case MessageType::gc_pause: {
      const auto pause = in.fixed<PauseMessage>();
      return writer_.gc_pause(
          {pause.start_ns - std::min(pause.start_ns, start_ns_), pause.duration_ns, pause.reaching_ns, pause.collects});
    }
    case MessageType::span:
      return spans_.write_ended(in);
    case MessageType::span_counts:
      return spans_.write_counts(in);
    case MessageType::invalidation_cause:
      return invalidation_cause(in);
    case MessageType::module:
      return module(in);
    case MessageType::method: {
      const auto [id, sizes] = in.fixed<MethodMessage>();
      const std::array names{in.bytes(sizes[0]), in.bytes(sizes[1]), in.bytes(sizes[2]), in.bytes(sizes[3])};
      deopt_log_.define_method(id, names[0], names[1], names[2], names[3]);
      return writer_.method(id, names[0], names[1], names[2], names[3]);
    }
    case MessageType::native_site: {
      const auto site = in.fixed<NativeSiteMessage>();
      return writer_.native_site(site.id, site.module, site.address);
    }
    case MessageType::kernel_site:
      return kernel_sites_.write(writer_, in.fixed<NativeSiteMessage>());
    case MessageType::java_site:
      return java_site(in);
    case MessageType::stub_site:
      return stub_site(in);
    case MessageType::crash:
      crash_ = in.fixed<CrashMessage>();
      return;
    case MessageType::thread:
      return thread_update(in);
  }
}

void Transcriber::thread_update(ByteReader& in) {
  const auto [tid, update] = in.fixed<ThreadMessage>();
  const std::string_view name = name_in_update(update, in.bytes(in.remaining()));
  if (update == ThreadUpdate::started || update == ThreadUpdate::ended || update == ThreadUpdate::java_ended) {
    wall_.end_thread(tid);
  } else if (name != threads_.name_of(tid)) {
    wall_.end_sample(tid);
  }
  threads_.apply(tid, update, name);
}

void Transcriber::sample(std::string_view message) {
  ByteReader in(message);
  auto sample = in.fixed<SampleMessage>();
  if (sample.event == Event::deopt) return deopt(message, std::nullopt);
  if (sample.event == Event::cpu) return cpu_sample(sample, in);
  if (sample.event == Event::wall && sample.count == 0) return wall_.keep_still_stack(sample.tid, message);
  ByteReader details(details_of(sample, message));
  const auto measured = details.fixed<MeasuredMessage>();
  if (sample.event == Event::wall)
    return wall_.add_running_stack(sample.tid, message, static_cast<RunningStack>(measured.key));
  if (measured.duration_ns != 0) sample.duration_ns = measured.duration_ns;
  const std::span<const uint64_t> sites = take_ids(in, sample.site_count);
  if (sample.event == Event::perf) jit_notes_.before_sample(sample.time_ns, sites);
  write_stack(sample, sites.subspan(std::min<size_t>(measured.hidden_sites, sites.size())), in);
  writer_.measured(sample.event, measured.amount, details.bytes(details.remaining()), measured.key);
}

void Transcriber::cpu_sample(const SampleMessage& sample, ByteReader& in) {
  const std::span<const uint64_t> sites = take_ids(in, sample.site_count);
  if (sample.count != 0) jit_notes_.before_sample(sample.time_ns, sites);
  const bool is_in_span = write_stack(sample, sites, in);
  if (sample.compiling != 0) writer_.compiling(sample.compiling);
  ++walks_by_end_[static_cast<size_t>(sample.end)];
  if (sample.end != WalkEnd::whole && sample.end != WalkEnd::not_sampled) {
    HOTSEAM_XLOG(debug, "unwind", xlog::Origin{sample.time_ns, sample.tid},
                 std::string(root_marker(sample.end)) + " after " + std::to_string(sample.site_count) + " frames");
  }
  if (sample.count == 0) {
    writer_.crash({0, crash_.signal, crash_.code, crash_.address, crash_.pc, crash_.stack_starts_at_pc});
  } else if (is_in_span) {
    // It is also the running part of the time in spans.
    write_stack(sample, sites, in);
    writer_.measured(Event::spans, sample.count * writer_.run_info().interval_ns(), kRunningState, 0);
  }
}

bool Transcriber::write_stack(const SampleMessage& sample, std::span<const uint64_t> sites, ByteReader in) {
  const uint64_t thread = threads_.number_of(sample.tid);
  const uint64_t span = read_labels(sample, in);
  writer_.sample({sample.time_ns - start_ns_, thread, std::max(sample.count, 1U), sample.end, sample.duration_ns,
                  writer_.label_set(labels_)},
                 sites);
  if (sample.has_copy) write_copy(sample, in);
  if (sample.virtual_thread != 0) writer_.virtual_thread(sample.virtual_thread, in.bytes(sample.virtual_name_size));
  if (span != 0) writer_.in_span(span);
  return span != 0;
}

// `in` may be anywhere before the labels, which end the message.
uint64_t Transcriber::read_labels(const SampleMessage& sample, ByteReader in) {
  in.bytes(in.remaining() - sample.labels_size);
  labels_.clear();
  uint64_t span = 0;
  while (in.ok() && in.remaining() != 0) {
    const auto head = in.fixed<LabelMessage>();
    const recording::Writer::LabelText label{in.bytes(head.key_size), in.bytes(head.text_size), head.number};
    if (label.key == kSpansKey) {
      span = spans_.define(label.text, sample.time_ns, labels_);
    } else {
      labels_.push_back(label);
    }
  }
  return span;
}

void Transcriber::write_copy(const SampleMessage& sample, ByteReader& in) {
  const auto copy = in.fixed<StackCopy>();
  const std::span<const uint64_t> modules = take_ids(in, copy.module_count);
  writer_.copied_stack(copy.outer_sites, copy.start, modules, in.bytes(copy.size));
  ++copied_stacks_;
  HOTSEAM_XLOG(debug, "unwind", xlog::Origin{sample.time_ns, sample.tid},
               "copied " + std::to_string(copy.size) + " bytes of stack for libunwind");
}

void Transcriber::deopt(std::string_view message,
                        std::optional<std::pair<std::string_view, std::string_view>> late_cause) {
  ByteReader in(message);
  auto sample = in.fixed<SampleMessage>();
  ByteReader details(details_of(sample, message));
  const auto head = details.fixed<DeoptMessage>();
  if (head.reason_size == 0 && !late_cause) return held_.hold(sample.time_ns, {head.mark, sample.tid}, message);

  DeoptEvent event{head.kind,
                   head.site,
                   head.compile_id,
                   details.bytes(head.reason_size),
                   details.bytes(head.detail_size),
                   details.bytes(details.remaining())};
  if (late_cause) std::tie(event.reason, event.detail) = *late_cause;
  std::span<const uint64_t> sites = take_ids(in, sample.site_count);
  if (head.kind == DeoptKind::frame) sites = frame_stacks_.stack_of(head, sample, sites);
  if (event.site == 0 && !sites.empty()) event.site = sites.front();
  if (event.site == 0) {
    return writer_.degradation({"deopt-method-unreadable", {}, ++siteless_deopts_});
  }
  // No callers were asked for.
  if (head.kind == DeoptKind::routine || sites.empty()) sample.end = WalkEnd::whole;
  write_stack(sample, sites, in);
  writer_.deopt(event.kind, event.site, event.compile_id, event.reason, event.detail);
  if (deopt_log_.is_wanted()) deopt_log_.write(event, {sample.time_ns, sample.tid}, threads_.name_of(sample.tid));
}

void Transcriber::invalidation_cause(ByteReader& in) {
  const auto invalidator = in.fixed<CauseMessage>();
  const std::string_view cause = in.bytes(invalidator.cause_size);
  const std::string_view class_name = in.bytes(in.remaining());
  held_.release_those_of(invalidator, [&](std::string_view message) { deopt(message, {{cause, class_name}}); });
}

void Transcriber::round(ByteReader& in) {
  const auto round = in.fixed<RoundMessage>();
  const std::string_view tids = in.bytes(in.remaining());
  wall_.add(round, {reinterpret_cast<const uint32_t*>(tids.data()), tids.size() / sizeof(uint32_t)});
}

void Transcriber::write_wall(std::string_view message, const WallSamples::Intervals& intervals) {
  ByteReader in(message);
  auto sample = in.fixed<SampleMessage>();
  sample.count = intervals.count;
  sample.time_ns = intervals.end_ns;
  sample.duration_ns = intervals.duration_ns;
  const std::span<const uint64_t> sites = take_ids(in, sample.site_count);
  std::string_view state = details_of(sample, message).substr(sizeof(MeasuredMessage));
  if (intervals.is_running) state = intervals.lacks_core ? kNoCoreState : kRunningState;
  if (state == kRunningState) jit_notes_.before_sample(sample.time_ns, sites);
  write_stack(sample, sites, in);
  writer_.measured(Event::wall, intervals.duration_ns, state, 0);
}

void Transcriber::release_batches(bool all) {
  wall_.flush(monotonic_ns(), all);
}

void Transcriber::release_held(bool all) {
  held_.release_before(all ? UINT64_MAX : monotonic_ns() - kLongestWaitForCauseNs, [&](std::string_view message) {
    deopt(message, {{"unknown", ""}});
  });
}

void Transcriber::forget_unused(const recording::LastIds& last) {
  release_batches(true);
  writer_.forget_unused(last);
  deopt_log_.forget_all_but(*writer_.kept());
}

void Transcriber::log_totals() const {
  using xlog::Level;
  if (!xlog::enabled(Level::info, "unwind")) return;
  xlog::Event event("unwind");
  event.add(Level::info,
            "whole walks: " + std::to_string(walks_by_end_[0]) + ", copied stacks: " + std::to_string(copied_stacks_));
  for (size_t end = 1; end < walks_by_end_.size(); ++end) {
    if (walks_by_end_[end] == 0) continue;
    event.add(Level::info,
              " - " + std::string(root_marker(static_cast<WalkEnd>(end))) + ": " + std::to_string(walks_by_end_[end]));
  }
  xlog::write(event);
}

void Transcriber::module(ByteReader& in) {
  const auto module = in.fixed<ModuleMessage>();
  const std::string path = path_of_module(in.bytes(module.path_size), module.start);
  const std::string build_id(in.bytes(module.build_id_size));
  HOTSEAM_XLOG(info, "unwind+module",
               path + " at 0x" + hex(module.start) + "-0x" + hex(module.end) + ", build-id " +
                   (linkers_build_id(build_id).empty() ? "none" : hex_of_bytes(build_id)));
  writer_.module(module.id, {path, build_id, module.bias, module.start, module.end});
}

void Transcriber::java_site(ByteReader& in) {
  const auto site = in.fixed<JavaSiteMessage>();
  frames_.clear();
  while (in.remaining() != 0) {
    const auto frame = in.fixed<hotspot::SiteFrame>();
    frames_.push_back({frame.method, frame.bci, frame.line});
  }
  deopt_log_.define_site(site.id, site.tier, site.osr, frames_);
  writer_.java_site(site.id, site.tier, site.osr, frames_);
  jit_notes_.define_java_site(site.id, site.tier, site.origin);
}

void Transcriber::stub_site(ByteReader& in) {
  const auto site = in.fixed<StubSiteMessage>();
  const std::string receiver(in.bytes(site.receiver_size));
  writer_.stub_site(site.id, stubs_.name_at(site.pc, in.bytes(in.remaining())));
  if (!receiver.empty()) jit_notes_.note_receiver(site.id, site.receiver_class, receiver);
  jit_notes_.define_stub_site(site.id, site.pc);
}

}  // namespace hotseam::agent
