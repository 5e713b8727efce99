#include "recording/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "base/figures.hpp"
#include "recording/clock_window.hpp"
#include "recording/merge_plan.hpp"
#include "recording/sample_joiner.hpp"

namespace hotseam::recording {
namespace {

constexpr std::string_view kProcessNote = " (process ";
// Added to a virtual thread's id for each process before its own, if one of those has a thread with that id.
constexpr uint64_t kVirtualThreadStride = 1'000'000'000'000;

// From a part's indexes to the merged recording's.
struct Renumbering {
  std::vector<uint32_t> modules, methods, sites, stacks, threads, words, label_sets;
  uint32_t first_span = 0;

  uint32_t span(uint32_t own) const { return own == kNoSpan ? kNoSpan : first_span + own; }
};

class Merger {
 public:
  Merger(Recording heading, uint64_t compile_id_stride, const SampleJoiner& joiner)
      : out_(std::move(heading)), stride_(compile_id_stride), joiner_(joiner) {}

  void add(MergePart part) {
    Recording& in = part.recording;
    Renumbering to;
    add_code(part, to);
    to.stacks.reserve(in.stacks.size());
    to.stacks.push_back(StackTree::kRoot);
    for (uint32_t node = 1; node < in.stacks.size(); ++node) {
      to.stacks.push_back(out_.stacks.child(to.stacks[in.stacks.parent(node)], to.sites[in.stacks.key(node)]));
    }
    for (Thread& thread : in.threads) to.threads.push_back(thread_of(std::move(thread), part.process));
    add_labels(part, to);
    add_spans(part, to);
    add_samples(part, to);
    joiner_.join_if_many(out_);
  }

  Recording finish() && {
    out_.methods = std::move(methods_).values();
    out_.sites = std::move(sites_).values();
    out_.threads = std::move(threads_).values();
    out_.stacks.forget_branches();
    if (const uint64_t slice_ns = joiner_.slice_ns()) {
      out_.degradations.push_back(
          {"times-joined", {format_duration(std::min(slice_ns, out_.run.duration_ns / kSecond * kSecond + kSecond))}});
    }
    sort_samples();
    std::stable_sort(out_.gc_pauses.begin(), out_.gc_pauses.end(),
                     [](const auto& a, const auto& b) { return a.start_ns < b.start_ns; });
    return std::move(out_);
  }

 private:
  void add_code(MergePart& part, Renumbering& to) {
    Recording& in = part.recording;
    for (const Module& module : in.modules) {
      // With no build-id, nothing says that two processes had the same file.
      const uint64_t owner = module.build_id.empty() ? part.process : 0;
      const auto [number, is_new] = modules_.add({module.path, module.build_id, owner});
      if (is_new) out_.modules.push_back(module);
      to.modules.push_back(number);
    }
    for (const Method& method : in.methods) to.methods.push_back(methods_.intern(method));
    std::vector<JavaFrame> frames;
    for (Site site : in.sites) {
      if (site.kind == Site::Kind::native) move_symbols(in, site, to.modules[site.module]);
      frames.assign(site.frames.begin(), site.frames.end());
      for (JavaFrame& frame : frames) frame.method = to.methods[frame.method];
      site.frames = frames;
      to.sites.push_back(sites_.intern(site));
    }
    for (MachineCode& code : in.code) {
      if (code_starts_.add({code.key, code.start}).is_new) out_.code.push_back(std::move(code));
    }
  }

  void move_symbols(const Recording& in, Site& site, uint32_t module) {
    const auto found = in.symbols.find({site.module, site.address});
    site.module = module;
    if (found == in.symbols.end() || found->second.empty()) return;
    // Names that came with no addresses have made-up ones, which differ from file to file.
    if (!in.run.has_demangled_names) site.address = named_addresses_.intern(found->second) + 1;
    // One machine may have had the debug file that another lacked.
    std::vector<SourceFrame>& known = out_.symbols[{module, site.address}];
    if (known.empty() || (known.front().line == 0 && found->second.front().line != 0) ||
        (known.back().function.empty() && !found->second.back().function.empty())) {
      known = found->second;
    }
  }

  uint32_t thread_of(Thread thread, uint32_t process) {
    const uint32_t owner = thread_owners_.try_emplace({thread.tid, thread.name}, process).first->second;
    if (owner != process && thread.tid != 0) thread.name += fmt::format("{}{})", kProcessNote, process + 1);
    return threads_.intern(thread);
  }

  void add_labels(const MergePart& part, Renumbering& to) {
    const Labels& in = part.recording.labels;
    for (Word word = 0; word < in.word_count(); ++word) to.words.push_back(out_.labels.word(in.text(word)));
    // A recording of several processes has no pid of its own.
    const uint32_t pid = out_.run.pid == 0 ? part.recording.run.pid : 0;
    to.label_sets.push_back(pid == 0 ? 0 : out_.labels.with(0, {Labels::kProcess, 0, pid}));
    for (uint32_t set = 1; set < in.set_count(); ++set) {
      auto [key, text, number] = in.last(set);
      if (key == Labels::kCompiling) number = to.sites[number];
      if (key == Labels::kVirtualThread &&
          virtual_owners_.try_emplace(number, part.process).first->second != part.process) {
        number += part.process * kVirtualThreadStride;
      }
      to.label_sets.push_back(
          out_.labels.with(to.label_sets[in.without_last(set)], {to.words[key], to.words[text], number}));
    }
  }

  void add_spans(MergePart& part, Renumbering& to) {
    to.first_span = out_.spans.size();
    for (Span span : part.recording.spans) {
      span.name = to.words[span.name];
      span.thread = to.threads[span.thread];
      span.begin_ns = static_cast<int64_t>(static_cast<uint64_t>(span.begin_ns) + part.offset_ns);
      span.labels = to.label_sets[span.labels];
      span.parent = to.span(span.parent);
      out_.spans.push_back(span);
    }
    for (SpanCounts& counts : part.recording.span_counts) {
      counts.name = to.words[counts.name];
      counts.time_ns += part.offset_ns;
      out_.span_counts.push_back(std::move(counts));
    }
  }

  static Sample renumbered(Sample sample, const MergePart& part, const Renumbering& to) {
    sample.time_ns += part.offset_ns;
    sample.thread = to.threads[sample.thread];
    sample.stack = to.stacks[sample.stack];
    sample.labels = to.label_sets[sample.labels];
    sample.span = to.span(sample.span);
    return sample;
  }

  void add_samples(const MergePart& part, const Renumbering& to) {
    const Recording& in = part.recording;
    std::vector<uint32_t> places;
    places.reserve(in.samples.size());
    for (const Sample& sample : in.samples) {
      places.push_back(static_cast<uint32_t>(out_.samples.size()));
      if (sample.event == Event::crash) continue;
      add_counted(out_.samples, renumbered(sample, part, to),
                  sample.count * (sample.event == Event::cpu ? part.weight : 1));
    }
    for (const Deopt& deopt : in.deopts) {
      out_.deopts.push_back({places[deopt.sample], deopt.kind, to.sites[deopt.site],
                             static_cast<uint32_t>(deopt.compile_id + part.process * stride_), to.words[deopt.reason],
                             to.words[deopt.detail]});
    }
    for (GcPause pause : in.gc_pauses) {
      pause.start_ns += part.offset_ns;
      out_.gc_pauses.push_back(pause);
    }
    if (!in.crash) return;
    // A recording has room for one crash, so each crash also becomes a degradation.
    if (in.run.merged.empty()) {
      out_.degradations.push_back(
          in.crash->signal == 0 ? Degradation{"input-gave-up", {name_of_input(in)}}
                                : Degradation{"input-crashed", {name_of_input(in), std::to_string(in.crash->signal)}});
    }
    if (out_.crash) return;
    out_.crash = in.crash;
    out_.crash->sample = static_cast<uint32_t>(out_.samples.size());
    out_.samples.push_back(renumbered(in.samples[in.crash->sample], part, to));
  }

  void sort_samples() {
    const auto is_earlier = [](const auto& a, const auto& b) { return a.time_ns < b.time_ns; };
    if (std::is_sorted(out_.samples.begin(), out_.samples.end(), is_earlier)) return;
    std::vector<std::pair<uint64_t, uint32_t>> order;
    order.reserve(out_.samples.size());
    for (const Sample& sample : out_.samples) order.emplace_back(sample.time_ns, order.size());
    std::sort(order.begin(), order.end());
    std::vector<uint32_t> places(order.size());
    for (uint32_t place = 0; place < order.size(); ++place) places[order[place].second] = place;
    if (out_.crash) out_.crash->sample = places[out_.crash->sample];
    for (Deopt& deopt : out_.deopts) deopt.sample = places[deopt.sample];
    Samples sorted;
    for (const auto& [time_ns, index] : order) sorted.push_back(out_.samples[index]);
    out_.samples = std::move(sorted);
    std::sort(out_.deopts.begin(), out_.deopts.end(), [](const auto& a, const auto& b) { return a.sample < b.sample; });
  }

  Recording out_;
  uint64_t stride_;
  SampleJoiner joiner_;
  Interner<std::tuple<std::string, std::string, uint64_t>> modules_;
  Interner<Method> methods_;
  Interner<Site, SiteTable> sites_;
  Interner<std::array<uint64_t, 2>> code_starts_;
  Interner<Thread> threads_;
  Interner<std::vector<SourceFrame>> named_addresses_;
  std::map<std::pair<uint32_t, std::string>, uint32_t> thread_owners_;
  std::unordered_map<uint64_t, uint32_t> virtual_owners_;
};

// Each JVM numbers its compilations from 1. So that they stay apart, each process gets a range of ids. A part that was
// merged before has several ranges, which go into a multiple of its own stride.
Result<uint64_t> separate_compile_ids(MergePlan& plan) {
  constexpr uint64_t kRange = 1'000'000;
  uint64_t own_stride = kRange;
  uint64_t stride = kRange;
  for (const MergePart& part : plan.parts) {
    const uint64_t merged_with = part.recording.run.compile_id_stride;
    for (const Deopt& deopt : part.recording.deopts) {
      const uint64_t room = (deopt.compile_id / kRange + 1) * kRange;
      stride = std::max(stride, room);
      own_stride = std::max(own_stride, merged_with != 0 ? merged_with : room);
    }
  }
  stride = (stride + own_stride - 1) / own_stride * own_stride;
  if (plan.processes > 1) plan.heading.run.compile_id_stride = own_stride;
  for (const MergePart& part : plan.parts) {
    if (part.process == 0 || part.recording.deopts.empty() || (part.process + 1) * stride <= UINT32_MAX) continue;
    return Error{fmt::format("the deoptimizations of more than {} such processes cannot be kept apart; merge fewer",
                             UINT32_MAX / stride)};
  }
  return stride;
}

}  // namespace

Recording outline_of(const Recording& recording) {
  Recording outline;
  outline.is_outline = true;
  outline.run = recording.run;
  outline.modules = recording.modules;
  outline.degradations = recording.degradations;
  // These tell which events it has, and whether their frees were tracked.
  PerEvent<std::array<bool, 2>> is_seen{};
  for (const Sample& sample : recording.samples) {
    if (!std::exchange(is_seen[index_of(sample.event)][sample.life == Sample::Life::untracked ? 0 : 1], true))
      outline.samples.push_back(sample);
  }
  if (!recording.deopts.empty()) outline.deopts = {std::ranges::max(recording.deopts, {}, &Deopt::compile_id)};
  return outline;
}

Result<Recording> merge(std::vector<Recording> recordings, const MergeSettings& settings) {
  if (recordings.empty()) return Error{"nothing to merge"};
  Result<MergePlan> plan = plan_merge(std::move(recordings));
  if (!plan) return plan.error();
  const auto make_whole = [&](Recording& input) -> Status {
    if (!input.is_outline) return kOk;
    Result<Recording> whole = settings.read_again(input.run.file_name);
    if (!whole) return whole.error();
    if (whole->run.source_ids() != input.run.source_ids() || whole->run.duration_ns != input.run.duration_ns) {
      return Error{name_of_input(input) + " has changed during the merge; copy the files first"};
    }
    input = std::move(*whole);
    return kOk;
  };
  if (plan->parts.size() == 1) {
    Recording& only = plan->parts.front().recording;
    if (const Status read = make_whole(only); !read) return read.error();
    only.degradations.insert(only.degradations.end(), plan->heading.degradations.begin(),
                             plan->heading.degradations.end());
    return std::move(only);
  }
  const Result<uint64_t> stride = separate_compile_ids(*plan);
  if (!stride) return stride.error();
  // A window that makes no sense is reported when it is applied.
  const Result<ViewOptions> view =
      with_offsets(settings.view != nullptr ? *settings.view : ViewOptions{}, plan->heading.run);
  // Collapsed stacks have no times to lose.
  const SampleJoiner joiner(plan->heading.run.has_times() ? settings.most_repeats : SIZE_MAX, view ? view->from_ns : 0,
                            view ? view->to_ns : UINT64_MAX);
  Merger merger(std::move(plan->heading), *stride, joiner);
  for (MergePart& part : plan->parts) {
    if (const Status read = make_whole(part.recording); !read) return read.error();
    merger.add(std::move(part));
  }
  return std::move(merger).finish();
}

std::string_view without_process(std::string_view thread_name) {
  return thread_name.ends_with(')') ? thread_name.substr(0, thread_name.rfind(kProcessNote)) : thread_name;
}

}  // namespace hotseam::recording
