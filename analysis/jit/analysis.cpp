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
    for (uint32_t location = 0; location < profile.locations.size(); ++location) {
      is_java_.push_back(profile.locations[location].kind == Location::Kind::java);
      is_kernel_.push_back(profile.physical_frame(location).kind == FrameKind::kernel);
    }
  }

  Analysis analyze() && {
    Analysis all{.is_known = profile_.run.has_jit_notes, .event = running_event(profile_.run)};
    // Most stacks end as others do.
    Interner<Ending> endings;
    std::vector<std::pair<uint32_t, RunningStack>> by_ending;
    all.whole = for_each_running(profile_, [&](const Sample& sample) {
      const std::optional<Ending> ending = all.is_known ? ending_of(sample.stack) : std::nullopt;
      if (!ending) return;
      const auto [number, is_new] = endings.add(*ending);
      if (is_new) by_ending.emplace_back(sample.stack, RunningStack{});
      by_ending[number].second.add({sample.count, sample.time_ns, sample.time_ns});
    });
    for (const auto& [node, stack] : by_ending) add(node, stack);
    std::map<std::tuple<uint32_t, int32_t, JitReason, uint32_t>, std::vector<uint32_t>> by_call;
    for (const auto& [location, seen] : by_location_) {
      const Line& line = profile_.locations[location].lines.front();
      const JitNote note = note_of(location);
      if (!note.method.empty() || !seen.callees.empty()) {
        by_call[{line.method, line.bci, note.reason, note.method.empty() ? seen.callees.begin()->first : 0}].push_back(
            location);
      }
    }
    for (const auto& [key, locations] : by_call) all.calls.push_back(call_of(locations));
    for (const auto& [method, seen] : by_method_) {
      if (const SlowMethod slow = method_of(seen); is_stuck(slow, all.whole)) all.methods.push_back(slow);
    }
    std::ranges::stable_sort(all.calls, std::greater(), &Call::samples);
    std::ranges::stable_sort(all.methods, std::greater(), &SlowMethod::samples);
    return all;
  }

 private:
  // The locations of the leaf if it is Java or was called from there, of the innermost Java frame, and of its caller.
  using Ending = std::array<uint32_t, 3>;
  struct SeenCall {
    uint64_t samples = 0;
    uint64_t overhead = 0;
    Tally<uint32_t> callees;            // by function
    Tally<std::string> callee_classes;  // only if it is megamorphic
    Tally<std::string> receivers;
  };
  struct SeenMethod {
    RunningStack all;
    Tally<uint32_t> locations;
  };

  const Location& at(uint32_t node) const { return profile_.locations[profile_.stacks.key(node)]; }
  const Frame& frame_at(uint32_t node) const { return profile_.physical_frame(profile_.stacks.key(node)); }

  bool is_on_the_way(uint32_t node) const {
    const std::string& name = profile_.functions[frame_at(node).function].name;
    return frame_at(node).kind == FrameKind::stub &&
           (name.starts_with("vtable") || name.starts_with("itable") || name.ends_with(" adapters"));
  }

  // Null unless the node is in code that the JIT is done with.
  SeenCall* call_at(uint32_t node, uint64_t samples) {
    if (node == StackTree::kRoot || at(node).kind != Location::Kind::java) return nullptr;
    if (frame_at(node).tier != Tier::c2 && frame_at(node).tier != Tier::c1) return nullptr;
    SeenCall& call = by_location_[profile_.stacks.key(node)];
    call.samples += samples;
    return &call;
  }

  // The innermost nodes outside the kernel, and in Java code.
  std::pair<uint32_t, uint32_t> leaf_and_java(uint32_t leaf) const {
    const StackTree& tree = profile_.stacks;
    while (leaf != StackTree::kRoot && is_kernel_[tree.key(leaf)]) leaf = tree.parent(leaf);
    uint32_t java = leaf;
    while (java != StackTree::kRoot && !is_java_[tree.key(java)]) java = tree.parent(java);
    return {leaf, java};
  }

  std::optional<Ending> ending_of(uint32_t node) const {
    const StackTree& tree = profile_.stacks;
    const auto [leaf, java] = leaf_and_java(node);
    if (java == StackTree::kRoot) return std::nullopt;
    const uint32_t caller = tree.parent(java);
    return Ending{leaf == java || tree.parent(leaf) == java ? tree.key(leaf) : UINT32_MAX, tree.key(java),
                  caller == StackTree::kRoot ? UINT32_MAX : tree.key(caller)};
  }

  void add(uint32_t node, const RunningStack& stack) {
    const StackTree& tree = profile_.stacks;
    const auto [leaf, java] = leaf_and_java(node);
    if (java == tree.parent(leaf) && is_on_the_way(leaf)) {
      SeenCall* call = call_at(java, stack.samples);
      if (call == nullptr) return;
      call->overhead += stack.samples;
      for (const JitNote& note : at(leaf).notes) {
        call->receivers[receiver_name(printable(type_name(note.class_name)), printable(note.method))] += stack.samples;
      }
      return;
    }
    if (java == leaf && frame_at(java).tier < Tier::c2) add_slow(java, stack);
    SeenCall* call = call_at(tree.parent(java), stack.samples);
    if (call == nullptr) return;
    call->callees[frame_at(java).function] += stack.samples;
    const JitNote* why = note_in(at(tree.parent(java)), is_about_call);
    if (why != nullptr && why->reason == JitReason::megamorphic)
      call->callee_classes[class_of_callee(at(java).lines)] += stack.samples;
    const bool is_at_entry = frame_at(java).tier == Tier::native_method ||
                             std::ranges::count(at(java).notes, JitReason::entry, &JitNote::reason) != 0;
    if (java == leaf && is_at_entry) call->overhead += stack.samples;
  }

  std::string class_of_callee(std::span<const Line> lines) const {
    const Function& callee = profile_.function_of(lines.back());
    const bool passes_on = is_adapter(callee) && lines.size() > 1;
    return receiver_name(callee.class_name, passes_on ? profile_.function_of(lines[lines.size() - 2]).name : "");
  }

  void add_slow(uint32_t node, const RunningStack& stack) {
    SeenMethod& method = by_method_[at(node).lines.back().method];
    method.all.add(stack);
    method.locations[profile_.stacks.key(node)] += stack.samples;
  }

  JitNote note_of(uint32_t location) const {
    const JitNote* note = note_in(profile_.locations[location], is_about_call);
    return note != nullptr ? *note : JitNote{};
  }

  Call call_of(const std::vector<uint32_t>& locations) const {
    const uint32_t heaviest =
        std::ranges::max(locations, {}, [&](uint32_t each) { return by_location_.at(each).samples; });
    Call call{.compile_id = compile_id_in(profile_.locations[heaviest].code), .note = note_of(heaviest)};
    for (const Line& line : profile_.locations[heaviest].lines) call.scopes.push_back(deopt::place_of(profile_, line));
    Tally<uint32_t> callees;
    Tally<std::string> callee_classes;
    Tally<std::string> receivers;
    uint64_t with_receiver = 0;
    for (const uint32_t location : locations) {
      const SeenCall& seen = by_location_.at(location);
      call.samples += seen.samples;
      call.overhead += seen.overhead;
      for (const auto& [function, samples] : seen.callees) callees[function] += samples;
      for (const auto& [name, samples] : seen.callee_classes) callee_classes[name] += samples;
      for (const auto& [name, samples] : seen.receivers) {
        receivers[name] += samples;
        with_receiver += samples;
      }
    }
    for (const auto& [function, samples] : largest_first(callees)) call.targets.push_back(profile_.functions[function]);
    call.callee =
        call.note.method.empty() ? call.targets.front() : java_function({call.note.class_name, call.note.method});
    if (call.note.reason != JitReason::megamorphic) return call;
    call.has_true_receivers = with_receiver >= kFewestReceiverSamples || callees.empty();
    call.receivers = largest_first(call.has_true_receivers ? receivers : callee_classes);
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
  std::vector<bool> is_java_;  // these two by location
  std::vector<bool> is_kernel_;
  std::map<uint32_t, SeenCall> by_location_;
  std::map<uint32_t, SeenMethod> by_method_;
};

}  // namespace

const Place& Call::at() const {
  const auto own = std::ranges::find_if(scopes, [](const Place& scope) { return !is_adapter(scope.method); });
  return own != scopes.end() ? *own : scopes.front();
}

Analysis analyze(const Profile& profile) {
  return Analyzer(profile).analyze();
}

}  // namespace hotseam::jit
