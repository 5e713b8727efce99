#include "analysis/jit/analysis.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/jit/running.hpp"
#include "base/class_names.hpp"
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
  explicit Analyzer(const Profile& profile) : profile_(profile) {
    codes_.reserve(profile.locations.size());
    for (const Location& location : profile.locations) codes_.push_back(code_at(location));
  }

  Analysis analyze(size_t most_calls) && {
    Analysis all{.is_known = profile_.run.has_jit_notes, .event = running_event(profile_.run)};
    all.whole = for_each_running(profile_, [&](const Sample& sample) {
      if (all.is_known) add(sample);
    });
    const std::vector<SameCall> calls = calls_by_samples();
    all.call_count = calls.size();
    for (const SameCall& call : std::span(calls).first(std::min(calls.size(), most_calls)))
      all.calls.push_back(call_of(call.locations));
    for (const auto& [method, seen] : by_method_) {
      if (const SlowMethod slow = method_of(seen); is_stuck(slow, all.whole)) all.methods.push_back(slow);
    }
    std::ranges::stable_sort(all.methods, std::greater(), &SlowMethod::samples);
    return all;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // What each sample asks of a location, in few bytes, since it is read at random.
  struct Code {
    uint32_t function;
    uint32_t seen = kNone;  // in `seen_`
    FrameKind kind;
    Tier tier;
    bool is_java;
    bool is_entry;
    bool is_megamorphic;
  };
  struct SeenCall {
    uint64_t samples = 0;
    uint64_t overhead = 0;
    Tally<uint32_t> callees;  // by function
    // These two by location: Java code only if the call is megamorphic, and dispatch stubs.
    std::vector<std::pair<uint32_t, uint64_t>> entered;
    Tally<uint32_t> stubs;
  };
  struct SameCall {
    uint64_t samples = 0;
    std::vector<uint32_t> locations;
  };
  struct SeenMethod {
    RunningStack all;
    Tally<uint32_t> locations;
  };

  Code code_at(const Location& location) const {
    const Frame& frame = profile_.frame_of(location.lines.back());
    const JitNote* why = note_in(location, is_about_call);
    return {.function = frame.function,
            .kind = frame.kind,
            .tier = frame.tier,
            .is_java = location.kind == Location::Kind::java,
            .is_entry = frame.tier == Tier::native_method ||
                        std::ranges::count(location.notes, JitReason::entry, &JitNote::reason) != 0,
            .is_megamorphic = why != nullptr && why->reason == JitReason::megamorphic};
  }

  Code& at(uint32_t node) { return codes_[profile_.stacks.key(node)]; }
  const SeenCall& seen_at(uint32_t location) const { return seen_[codes_[location].seen]; }

  bool is_on_the_way(const Code& code) const {
    if (code.kind != FrameKind::stub) return false;
    const std::string& name = profile_.functions[code.function].name;
    return name.starts_with("vtable") || name.starts_with("itable") || name.ends_with(" adapters");
  }

  // Null unless the node is in code that the JIT is done with.
  SeenCall* call_at(uint32_t node, uint64_t samples) {
    if (node == StackTree::kRoot) return nullptr;
    Code& code = at(node);
    if (!code.is_java || (code.tier != Tier::c2 && code.tier != Tier::c1)) return nullptr;
    if (code.seen == kNone) {
      code.seen = seen_.size();
      seen_.emplace_back();
    }
    seen_[code.seen].samples += samples;
    return &seen_[code.seen];
  }

  void add(const Sample& sample) {
    const StackTree& tree = profile_.stacks;
    uint32_t leaf = sample.stack;
    while (leaf != StackTree::kRoot && at(leaf).kind == FrameKind::kernel) leaf = tree.parent(leaf);
    uint32_t java = leaf;
    while (java != StackTree::kRoot && !at(java).is_java) java = tree.parent(java);
    if (java == StackTree::kRoot) return;
    if (java == tree.parent(leaf) && is_on_the_way(at(leaf))) {
      SeenCall* call = call_at(java, sample.count);
      if (call == nullptr) return;
      call->overhead += sample.count;
      call->stubs[tree.key(leaf)] += sample.count;
      return;
    }
    const Code& callee = at(java);
    if (java == leaf && callee.tier < Tier::c2) add_slow(tree.key(java), sample);
    SeenCall* call = call_at(tree.parent(java), sample.count);
    if (call == nullptr) return;
    call->callees[callee.function] += sample.count;
    if (at(tree.parent(java)).is_megamorphic) call->entered.emplace_back(tree.key(java), sample.count);
    if (java == leaf && callee.is_entry) call->overhead += sample.count;
  }

  // One bytecode may be in several compilations.
  std::vector<SameCall> calls_by_samples() const {
    std::map<std::tuple<uint32_t, int32_t, JitReason, uint32_t>, SameCall> by_call;
    for (uint32_t location = 0; location < codes_.size(); ++location) {
      if (codes_[location].seen == kNone) continue;
      const SeenCall& seen = seen_at(location);
      const Line& line = profile_.locations[location].lines.front();
      const JitNote note = note_of(location);
      if (note.method.empty() && seen.callees.empty()) continue;
      SameCall& call =
          by_call[{line.method, line.bci, note.reason, note.method.empty() ? seen.callees.begin()->first : 0}];
      call.samples += seen.samples;
      call.locations.push_back(location);
    }
    std::vector<SameCall> calls;
    calls.reserve(by_call.size());
    for (auto& [key, call] : by_call) calls.push_back(std::move(call));
    std::ranges::stable_sort(calls, std::greater(), &SameCall::samples);
    return calls;
  }

  std::string class_of_callee(std::span<const Line> lines) const {
    const Function& callee = profile_.function_of(lines.back());
    const bool passes_on = lines.size() > 1 && is_adapter(callee);
    return receiver_name(callee.class_name, passes_on ? profile_.function_of(lines[lines.size() - 2]).name : "");
  }

  void add_slow(uint32_t location, const Sample& sample) {
    SeenMethod& method = by_method_[profile_.locations[location].lines.back().method];
    method.all.add({sample.count, sample.time_ns, sample.time_ns});
    method.locations[location] += sample.count;
  }

  JitNote note_of(uint32_t location) const {
    const JitNote* note = note_in(profile_.locations[location], is_about_call);
    return note != nullptr ? *note : JitNote{};
  }

  Call call_of(const std::vector<uint32_t>& locations) const {
    const uint32_t heaviest = std::ranges::max(locations, {}, [&](uint32_t each) { return seen_at(each).samples; });
    Call call{.compile_id = compile_id_in(profile_.locations[heaviest].code), .note = note_of(heaviest)};
    for (const Line& line : profile_.locations[heaviest].lines) call.scopes.push_back(deopt::place_of(profile_, line));
    Tally<uint32_t> callees;
    Tally<uint32_t> entered;
    Tally<std::string> receivers;
    uint64_t with_receiver = 0;
    for (const uint32_t location : locations) {
      const SeenCall& seen = seen_at(location);
      call.samples += seen.samples;
      call.overhead += seen.overhead;
      for (const auto& [function, samples] : seen.callees) callees[function] += samples;
      for (const auto& [callee, samples] : seen.entered) entered[callee] += samples;
      for (const auto& [stub, samples] : seen.stubs) {
        for (const JitNote& note : profile_.locations[stub].notes) {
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

  SlowMethod method_of(const SeenMethod& seen) const {
    SlowMethod slow{.lasted_ns = seen.all.last_ns - seen.all.first_ns};
    const JitNote* reason = nullptr;
    Tally<uint32_t> by_line;
    for (const auto& [number, samples] : seen.locations) {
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

  static bool is_stuck(const SlowMethod& slow, uint64_t whole) {
    if (slow.samples() < kFewestMethodSamples || slow.samples() < whole / kSmallestMethodPart) return false;
    if (slow.note.reason == JitReason::queued) return slow.lasted_ns >= kLongWaitNs;
    return slow.note.reason != JitReason::unknown ||
           (slow.samples() >= whole / kSmallestUnexplainedPart && slow.lasted_ns >= kLongUnexplainedNs);
  }

  const Profile& profile_;
  std::vector<Code> codes_;  // by location
  std::vector<SeenCall> seen_;
  std::map<uint32_t, SeenMethod> by_method_;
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
