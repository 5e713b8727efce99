#include "recording/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "recording/merge_plan.hpp"
#include "output/input/properties.hpp"
#include "base/stack_tree.hpp"

namespace hotseam::output::input {
namespace {

using recording::Recording;

constexpr std::string_view kProcessNote = " (process ";
// Added to a virtual thread's id for each process before its own, if one of those has a thread with that id.
constexpr uint64_t kVirtualThreadStride = 1'000'000'000'000;

// The bytes of some values, as a key.
class ValueKey {
 public:
  ValueKey& add(uint64_t number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
    return *this;
  }
  ValueKey& add(std::string_view text) {
    add(text.size()).bytes_ += text;
    return *this;
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Adds to a table of the merged recording what it does not have yet.
template <class Row>
class SharedTable {
 public:
  explicit SharedTable(std::vector<Row>& rows) : rows_(rows) {}

  uint32_t index_of(const ValueKey& key, Row row) {
    const auto [entry, is_new] = indexes_.try_emplace(key.bytes(), rows_.size());
    if (is_new) rows_.push_back(std::move(row));
    return entry->second;
  }

 private:
  std::vector<Row>& rows_;
  std::unordered_map<std::string, uint32_t> indexes_;
};

// From a part's indexes to the merged recording's.
struct Renumbering {
  std::vector<uint32_t> modules, methods, sites, stacks, threads, words, label_sets;
};

class Merger {
 public:
  Merger(Recording heading, uint64_t compile_id_stride) : out_(std::move(heading)), stride_(compile_id_stride) {}

  void add(MergePart part) {
    Recording& in = part.recording;
    Renumbering to;
    add_code(part, to);
    to.stacks.reserve(in.stacks.size());
    to.stacks.push_back(StackTree::kRoot);
    for (size_t node = 1; node < in.stacks.size(); ++node) {
      to.stacks.push_back(stacks_.child(to.stacks[in.stacks[node].parent], to.sites[in.stacks[node].site]));
    }
    for (recording::Thread& thread : in.threads) to.threads.push_back(thread_of(std::move(thread), part.process));
    for (const std::string& word : in.words) to.words.push_back(words_.index_of(ValueKey().add(word), word));
    for (recording::LabelSet& labels : in.label_sets) to.label_sets.push_back(label_set_of(std::move(labels), in.pid));
    add_happenings(part, to);
  }

  Recording finish() && {
    out_.stacks.reserve(stacks_.size());
    for (uint32_t node = 1; node < stacks_.size(); ++node)
      out_.stacks.push_back({stacks_.parent(node), stacks_.key(node)});
    sort_samples();
    std::stable_sort(out_.gc_pauses.begin(), out_.gc_pauses.end(),
                     [](const auto& a, const auto& b) { return a.start_ns < b.start_ns; });
    return std::move(out_);
  }

 private:
  void add_code(MergePart& part, Renumbering& to) {
    Recording& in = part.recording;
    for (const recording::Module& module : in.modules) {
      // With no build-id, nothing says that two processes had the same file.
      const uint64_t owner = module.build_id.empty() ? part.process : 0;
      to.modules.push_back(modules_.index_of(ValueKey().add(module.path).add(module.build_id).add(owner), module));
    }
    for (recording::Method& method : in.methods) {
      ValueKey key;
      key.add(method.class_name).add(method.name).add(method.signature).add(method.source_file);
      to.methods.push_back(methods_.index_of(key, std::move(method)));
    }
    for (recording::Site& site : in.sites) {
      if (site.kind == recording::Site::Kind::native) move_symbols(in, site, to.modules[site.module]);
      ValueKey key;
      key.add(static_cast<uint64_t>(site.kind)).add(site.module).add(site.address).add(site.name);
      key.add(static_cast<uint64_t>(site.tier)).add(site.osr ? 1 : 0);
      for (recording::JavaFrame& frame : site.frames) {
        frame.method = to.methods[frame.method];
        key.add(frame.method).add(static_cast<uint32_t>(frame.bci)).add(frame.line);
      }
      to.sites.push_back(sites_.index_of(key, std::move(site)));
    }
  }

  void move_symbols(const Recording& in, recording::Site& site, uint32_t module) {
    const auto found = in.symbols.find({site.module, site.address});
    site.module = module;
    if (found == in.symbols.end() || found->second.empty()) return;
    if (is_imported(in)) {
      // Its addresses are only numbers for names.
      ValueKey key;
      for (const recording::SourceFrame& frame : found->second) key.add(frame.function).add(frame.file).add(frame.line);
      site.address = imported_addresses_.try_emplace(key.bytes(), imported_addresses_.size() + 1).first->second;
    }
    // One machine may have had the debug file that another lacked.
    std::vector<recording::SourceFrame>& known = out_.symbols[{module, site.address}];
    if (known.empty() || (known.front().line == 0 && found->second.front().line != 0) ||
        (known.back().function.empty() && !found->second.back().function.empty())) {
      known = found->second;
    }
  }

  uint32_t thread_of(recording::Thread thread, uint32_t process) {
    const uint32_t owner = thread_owners_.try_emplace({thread.tid, thread.name}, process).first->second;
    if (owner != process && thread.tid != 0) thread.name += fmt::format("{}{})", kProcessNote, process + 1);
    return threads_.index_of(ValueKey().add(thread.tid).add(thread.name), thread);
  }

  // The heading has a pid only if there is one process, and so has a part.
  uint32_t label_set_of(recording::LabelSet labels, uint32_t pid) {
    if (out_.pid == 0 && pid != 0) labels.emplace_back("pid", std::to_string(pid));
    ValueKey key;
    for (const auto& [name, value] : labels) key.add(name).add(value);
    return labels.empty() ? 0 : label_sets_.index_of(key, std::move(labels));
  }

  recording::Sample renumbered(recording::Sample sample, const MergePart& part, const Renumbering& to) {
    sample.time_ns += part.offset_ns;
    sample.thread = to.threads[sample.thread];
    sample.stack = to.stacks[sample.stack];
    sample.labels = to.label_sets[sample.labels];
    if (sample.compiling != recording::kNoSite) sample.compiling = to.sites[sample.compiling];
    for (uint32_t* word : {&sample.label, &sample.virtual_thread_name}) {
      if (*word != recording::kNoWord) *word = to.words[*word];
    }
    if (sample.virtual_thread != 0 &&
        virtual_owners_.try_emplace(sample.virtual_thread, part.process).first->second != part.process) {
      sample.virtual_thread += part.process * kVirtualThreadStride;
    }
    return sample;
  }

  void add_happenings(const MergePart& part, const Renumbering& to) {
    const Recording& in = part.recording;
    std::vector<uint32_t> places;
    places.reserve(in.samples.size());
    for (const recording::Sample& sample : in.samples) {
      places.push_back(static_cast<uint32_t>(out_.samples.size()));
      add_counted(out_.samples, renumbered(sample, part, to),
                  sample.count * (sample.event == Event::cpu ? part.weight : 1));
    }
    for (const recording::Deopt& deopt : in.deopts) {
      out_.deopts.push_back({places[deopt.sample], deopt.kind, to.sites[deopt.site],
                             static_cast<uint32_t>(deopt.compile_id + part.process * stride_), to.words[deopt.reason],
                             to.words[deopt.detail]});
    }
    for (recording::GcPause pause : in.gc_pauses) {
      pause.start_ns += part.offset_ns;
      out_.gc_pauses.push_back(pause);
    }
    if (!in.crash) return;
    // A recording has room for one crash, so each is told in words too.
    const std::string cause =
        in.crash->signal == 0 ? "an error of the JVM's" : fmt::format("signal {}", in.crash->signal);
    if (!in.properties.contains(kMerged)) {
      out_.degradations.push_back({fmt::format("{} ends with a crash, by {}", name_of_input(in), cause)});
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
    for (const recording::Sample& sample : out_.samples) order.emplace_back(sample.time_ns, order.size());
    std::sort(order.begin(), order.end());
    std::vector<recording::Sample> sorted;
    sorted.reserve(order.size());
    std::vector<uint32_t> places(order.size());
    for (const auto& [time_ns, index] : order) {
      places[index] = static_cast<uint32_t>(sorted.size());
      sorted.push_back(out_.samples[index]);
    }
    out_.samples = std::move(sorted);
    if (out_.crash) out_.crash->sample = places[out_.crash->sample];
    for (recording::Deopt& deopt : out_.deopts) deopt.sample = places[deopt.sample];
    std::sort(out_.deopts.begin(), out_.deopts.end(), [](const auto& a, const auto& b) { return a.sample < b.sample; });
  }

  Recording out_;
  uint64_t stride_;
  SharedTable<recording::Module> modules_{out_.modules};
  SharedTable<recording::Method> methods_{out_.methods};
  SharedTable<recording::Site> sites_{out_.sites};
  SharedTable<recording::Thread> threads_{out_.threads};
  SharedTable<recording::LabelSet> label_sets_{out_.label_sets};
  SharedTable<std::string> words_{out_.words};
  StackTree stacks_;
  std::unordered_map<std::string, uint64_t> imported_addresses_;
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
    const uint64_t merged_with = number_property(part.recording, kCompileIdStride);
    for (const recording::Deopt& deopt : part.recording.deopts) {
      const uint64_t room = (deopt.compile_id / kRange + 1) * kRange;
      stride = std::max(stride, room);
      own_stride = std::max(own_stride, merged_with != 0 ? merged_with : room);
    }
  }
  stride = (stride + own_stride - 1) / own_stride * own_stride;
  if (plan.processes > 1) plan.heading.properties[kCompileIdStride] = std::to_string(own_stride);
  for (const MergePart& part : plan.parts) {
    if (part.process == 0 || part.recording.deopts.empty() || (part.process + 1) * stride <= UINT32_MAX) continue;
    return Error{fmt::format("the deoptimizations of more than {} such processes cannot be kept apart; merge fewer",
                             UINT32_MAX / stride)};
  }
  return stride;
}

}  // namespace

Result<Recording> merge(std::vector<Recording> recordings) {
  if (recordings.empty()) return Error{"nothing to merge"};
  Result<MergePlan> plan = plan_merge(std::move(recordings));
  if (!plan) return plan.error();
  if (plan->parts.size() == 1) {
    Recording& only = plan->parts.front().recording;
    only.degradations.insert(only.degradations.end(), plan->heading.degradations.begin(),
                             plan->heading.degradations.end());
    return std::move(only);
  }
  const Result<uint64_t> stride = separate_compile_ids(*plan);
  if (!stride) return stride.error();
  Merger merger(std::move(plan->heading), *stride);
  for (MergePart& part : plan->parts) merger.add(std::move(part));
  return std::move(merger).finish();
}

std::string_view without_process(std::string_view thread_name) {
  return thread_name.ends_with(')') ? thread_name.substr(0, thread_name.rfind(kProcessNote)) : thread_name;
}

}  // namespace hotseam::output::input
