#include "analysis/jit/analysis.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analysis/jit/running.hpp"
#include "base/class_names.hpp"
#include "base/number_set.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "profile/ownership.hpp"

namespace hotseam::jit {
namespace {

// With fewer, the receivers' shares would be mostly chance.
constexpr uint64_t kFewestReceiverSamples = 10;
// A method is hot from both of these on. One that only waits for the compiler must also have waited this long.
constexpr uint64_t kFewestMethodSamples = 5;
constexpr uint64_t kSmallestMethodPart = 200;
constexpr uint64_t kLongWaitNs = kSecond;
// With no reason known, it takes more to tell it from one that is warming up.
constexpr uint64_t kSmallestUnexplainedPart = 50;
constexpr uint64_t kLongUnexplainedNs = 3 * kSecond;

template <class Key>
using Tally = std::map<Key, uint64_t>;

template <class Key>
std::vector<std::pair<Key, uint64_t>> largest_first(const Tally<Key>& tally) {
  std::vector<std::pair<Key, uint64_t>> sorted(tally.begin(), tally.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
  return sorted;
}

const JitNote* note_in(const Location& location, bool (*is_wanted)(JitReason)) {
  const JitNote* found = nullptr;
  for (const JitNote& note : location.notes) {
    if (is_wanted(note.reason) && (found == nullptr || note.reason < found->reason)) found = &note;
  }
  return found;
}

// The lambdas of one class all have the same name, so each is told by the method that it stands for.
std::string receiver_name(const std::string& class_name, const std::string& method) {
  return method.empty() ? class_name : class_name + "(" + method + ")";
}

class Analyzer {
 public:
  explicit Analyzer(const Profile& profile)
      : profile_(profile),
        java_(profile.locations.size()),
        call_samples_(profile.locations.size()),
        slow_samples_(profile.locations.size()),
        slow_methods_(profile.methods.size()) {
    codes_.reserve(profile.locations.size());
    for (const Location& location : profile.locations) {
      if (location.kind == Location::Kind::java) java_.add(codes_.size());
      codes_.push_back(code_at(location));
    }
  }

  Analysis analyze(size_t most_calls) && {
    Analysis all{.is_known = profile_.run.has_jit_notes, .event = running_event(profile_.run)};
    all.whole = for_each_running(profile_, [&](const Sample& sample) {
      if (all.is_known) count(sample);
    });
    add_calls(all, most_calls);
    add_methods(all);
    return all;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // What each sample asks of a location, in few bytes, since it is read at random.
  struct Code {
    uint32_t function;
    uint32_t method;
    uint32_t first_callee = kNone;  // the function with the lowest number that it was seen to enter
    FrameKind kind;
    Tier tier;
    bool is_java;
    bool is_entry;
  };
  // Where a sample was.
  struct Step {
    uint32_t call = kNone;    // a location in code that the JIT is done with
    uint32_t callee = kNone;  // that of the innermost Java code, or of a stub on the way there
    bool is_in_callee = false;
    uint32_t samples = 0;

    static constexpr std::tuple kMembers{&Step::call, &Step::callee, &Step::is_in_callee, &Step::samples};
  };
  struct SeenCall {
    uint64_t overhead = 0;
    Tally<uint32_t> callees;  // by location
  };
  struct SameCall {
    uint64_t samples = 0;
    size_t first = 0;  // these two in the list of locations
    size_t count = 0;
  };

  Code code_at(const Location& location) const {
    const Frame& frame = profile_.frame_of(location.lines.back());
    return {.function = frame.function,
            .method = location.lines.back().method,
            .kind = frame.kind,
            .tier = frame.tier,
            .is_java = location.kind == Location::Kind::java,
            .is_entry = frame.tier == Tier::native_method ||
                        std::ranges::count(location.notes, JitReason::entry, &JitNote::reason) != 0};
  }

  const Code& at(uint32_t node) const { return codes_[profile_.stacks.key(node)]; }

  bool is_on_the_way(const Code& code) const {
    if (code.kind != FrameKind::stub) return false;
    const std::string& name = profile_.functions[code.function].name;
    return name.starts_with("vtable") || name.starts_with("itable") || name.ends_with(" adapters");
  }

  Step step_of(const Sample& sample) const {
    const StackTree& tree = profile_.stacks;
    uint32_t java = sample.stack;
    while (java != StackTree::kRoot && !java_.has(tree.key(java))) java = tree.parent(java);
    if (java == StackTree::kRoot) return {};
    uint32_t leaf = sample.stack;
    while (leaf != java && at(leaf).kind == FrameKind::kernel) leaf = tree.parent(leaf);
    const uint32_t callee = java == tree.parent(leaf) && is_on_the_way(at(leaf)) ? leaf : java;
    const uint32_t caller = tree.parent(callee);
    const bool is_final = caller != StackTree::kRoot && at(caller).is_java &&
                          (at(caller).tier == Tier::c2 || at(caller).tier == Tier::c1);
    return {is_final ? tree.key(caller) : kNone, tree.key(callee), callee == leaf, sample.count};
  }

  void count(const Sample& sample) {
    const Step step = step_of(sample);
    if (step.callee == kNone) return;
    const Code& callee = codes_[step.callee];
    if (callee.is_java && step.is_in_callee && callee.tier < Tier::c2) {
      slow_samples_.set(step.callee, slow_samples_[step.callee] + sample.count);
      slow_methods_[callee.method].add({sample.count, sample.time_ns, sample.time_ns});
    }
    if (step.call == kNone) return;
    steps_.push_back(step);
    call_samples_.set(step.call, call_samples_[step.call] + sample.count);
    if (callee.is_java) codes_[step.call].first_callee = std::min(codes_[step.call].first_callee, callee.function);
  }

  // One bytecode may be in several compilations. Sorts `locations` so that those of a call lie together.
  std::vector<SameCall> calls_by_samples(std::vector<uint32_t>& locations) const {
    std::vector<std::pair<std::tuple<uint32_t, int32_t, JitReason, uint32_t>, uint32_t>> by_call;
    for (uint32_t location = 0; location < codes_.size(); ++location) {
      if (call_samples_[location] == 0) continue;
      const Line& line = profile_.locations[location].lines.front();
      const JitNote& note = note_of(location);
      const uint32_t callee = note.method.empty() ? codes_[location].first_callee : 0;
      if (callee != kNone) by_call.push_back({{line.method, line.bci, note.reason, callee}, location});
    }
    std::ranges::sort(by_call);
    std::vector<SameCall> calls;
    for (size_t i = 0; i < by_call.size(); ++i) {
      if (i == 0 || by_call[i].first != by_call[i - 1].first) calls.push_back({.first = i});
      calls.back().samples += call_samples_[by_call[i].second];
      ++calls.back().count;
      locations.push_back(by_call[i].second);
    }
    std::ranges::stable_sort(calls, std::greater(), &SameCall::samples);
    return calls;
  }

  // Only the wanted calls get their details, which would take long to gather for all.
  void add_calls(Analysis& all, size_t most) {
    std::vector<uint32_t> locations;
    std::vector<SameCall> calls = calls_by_samples(locations);
    all.call_count = calls.size();
    calls.resize(std::min(calls.size(), most));
    const auto locations_of = [&](const SameCall& call) {
      return std::span(locations).subspan(call.first, call.count);
    };
    std::vector<bool> is_wanted(codes_.size());
    for (const SameCall& call : calls) {
      for (const uint32_t location : locations_of(call)) is_wanted[location] = true;
    }
    for (const Step& step : steps_) {
      if (!is_wanted[step.call]) continue;
      SeenCall& seen = seen_[step.call];
      seen.callees[step.callee] += step.samples;
      const Code& callee = codes_[step.callee];
      if (!callee.is_java || (step.is_in_callee && callee.is_entry)) seen.overhead += step.samples;
    }
    for (const SameCall& call : calls) all.calls.push_back(call_of(locations_of(call)));
  }

  void add_methods(Analysis& all) const {
    std::map<uint32_t, std::vector<uint32_t>> by_method;
    for (uint32_t location = 0; location < codes_.size(); ++location) {
      const uint32_t method = codes_[location].method;
      if (slow_samples_[location] != 0 && is_hot(slow_methods_[method].samples, all.whole))
        by_method[method].push_back(location);
    }
    for (const auto& [method, locations] : by_method) {
      const SlowMethod slow = method_of(slow_methods_[method], locations);
      if (is_stuck(slow, all.whole)) all.methods.push_back(slow);
    }
    std::ranges::stable_sort(all.methods, std::greater(), &SlowMethod::samples);
  }

  std::string class_of_callee(std::span<const Line> lines) const {
    const Function& callee = profile_.function_of(lines.back());
    const bool passes_on = lines.size() > 1 && is_adapter(callee);
    return receiver_name(callee.class_name, passes_on ? profile_.function_of(lines[lines.size() - 2]).name : "");
  }

  const JitNote& note_of(uint32_t location) const {
    static const JitNote kNoNote;
    const JitNote* note = note_in(profile_.locations[location], is_about_call);
    return note != nullptr ? *note : kNoNote;
  }

  Call call_of(std::span<const uint32_t> locations) const {
    const uint32_t heaviest = std::ranges::max(locations, {}, [&](uint32_t each) { return call_samples_[each]; });
    Call call{.compile_id = compile_id_in(profile_.locations[heaviest].code), .note = note_of(heaviest)};
    for (const Line& line : profile_.locations[heaviest].lines) call.scopes.push_back(deopt::place_of(profile_, line));
    Tally<uint32_t> callees;
    Tally<uint32_t> entered;
    Tally<std::string> receivers;
    uint64_t with_receiver = 0;
    for (const uint32_t location : locations) {
      const SeenCall& seen = seen_.at(location);
      call.samples += call_samples_[location];
      call.overhead += seen.overhead;
      for (const auto& [callee, samples] : seen.callees) {
        if (codes_[callee].is_java) {
          callees[codes_[callee].function] += samples;
          entered[callee] += samples;
          continue;
        }
        for (const JitNote& note : profile_.locations[callee].notes) {
          receivers[receiver_name(printable(type_name(note.class_name)), printable(note.method))] += samples;
          with_receiver += samples;
        }
      }
    }
    for (const auto& [function, samples] : largest_first(callees)) call.targets.push_back(profile_.functions[function]);
    call.callee =
        call.note.method.empty() ? call.targets.front() : java_function({call.note.class_name, call.note.method});
    if (call.note.reason != JitReason::megamorphic) return call;
    call.has_true_receivers = with_receiver >= kFewestReceiverSamples || callees.empty();
    if (!call.has_true_receivers) {
      receivers.clear();
      for (const auto& [callee, samples] : entered)
        receivers[class_of_callee(profile_.locations[callee].lines)] += samples;
    }
    call.receivers = largest_first(receivers);
    return call;
  }

  SlowMethod method_of(const RunningStack& all, const std::vector<uint32_t>& locations) const {
    SlowMethod slow{.lasted_ns = all.last_ns - all.first_ns};
    const JitNote* reason = nullptr;
    Tally<uint32_t> by_line;
    for (const uint32_t number : locations) {
      const uint64_t samples = slow_samples_[number];
      const Location& location = profile_.locations[number];
      const Frame& frame = profile_.physical_frame(number);
      const JitNote* note = note_in(location, is_about_tier);
      // C1's plain code is the last for a trivial method, and no worse than C2's would be.
      if (frame.tier == Tier::c1 && note == nullptr) continue;
      if (note != nullptr && (reason == nullptr || note->reason < reason->reason)) reason = note;
      (frame.tier == Tier::interpreted ? slow.interpreted : slow.in_c1) += samples;
      const uint64_t at_line = by_line[frame.line] += samples;
      if (at_line >= by_line[slow.place.line]) slow.place = deopt::place_of(profile_, location.lines.back());
    }
    if (reason != nullptr) slow.note = *reason;
    return slow;
  }

  static bool is_hot(uint64_t samples, uint64_t whole) {
    return samples >= kFewestMethodSamples && samples >= whole / kSmallestMethodPart;
  }

  static bool is_stuck(const SlowMethod& slow, uint64_t whole) {
    if (!is_hot(slow.samples(), whole)) return false;
    if (slow.note.reason == JitReason::queued) return slow.lasted_ns >= kLongWaitNs;
    return slow.note.reason != JitReason::unknown ||
           (slow.samples() >= whole / kSmallestUnexplainedPart && slow.lasted_ns >= kLongUnexplainedNs);
  }

  const Profile& profile_;
  NumberSet java_;           // the locations in Java code, which stay in the cache while a stack is searched for one
  std::vector<Code> codes_;  // these three by location
  PackedTable<uint64_t> call_samples_;
  PackedTable<uint64_t> slow_samples_;
  PackedTable<Step> steps_;                      // those at a call
  std::vector<RunningStack> slow_methods_;       // by method
  std::unordered_map<uint32_t, SeenCall> seen_;  // by location
};

}  // namespace

const Place& Call::at() const {
  const auto own = std::ranges::find_if(scopes, [](const Place& scope) { return !is_adapter(scope.method); });
  return own != scopes.end() ? *own : scopes.front();
}

Analysis analyze(const Profile& profile, size_t most_calls) {
  return Analyzer(profile).analyze(most_calls);
}

}  // namespace hotseam::jit
