#include "analysis/activity/attribution.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "analysis/activity/rules.hpp"
#include "base/interner.hpp"

namespace hotseam::activity {
namespace {

constexpr std::array<Name, static_cast<size_t>(Activity::unknown) + 1> kActivityNames{{
    {"application", "application"},
    {"gc", "GC"},
    {"jit", "JIT"},
    {"jvm", "rest of the JVM"},
    {"native", "native code"},
    {"unknown", "not known"},
}};

constexpr std::array<Name, static_cast<size_t>(Phase::other) + 1> kPhaseNames{{
    {"evacuation", "evacuation"},
    {"marking", "marking"},
    {"remembered-set-scan", "remembered-set scan"},
    {"card-update", "card update"},
    {"reference-update", "reference update"},
    {"compaction", "compaction"},
    {"root-scan", "root scan"},
    {"reference-processing", "weak reference processing"},
    {"unloading", "class and code unloading"},
    {"barriers", "barriers' slow paths"},
    {"setup-cleanup", "set-up and clean-up"},
    {"heap-resizing", "heap resizing"},
    {"heuristics", "heuristics and statistics"},
    {"waiting", "spinning and waiting"},
    {"other", "other"},
}};

struct CollectorName {
  Collector collector;
  std::string_view text;
  Collector builds_on;  // runs that one's code too
};
constexpr std::array<CollectorName, 8> kCollectorNames{{
    {Collector::serial, "Serial", Collector::any},
    {Collector::parallel, "Parallel", Collector::any},
    {Collector::cms, "CMS", Collector::serial},
    {Collector::g1, "G1", Collector::any},
    {Collector::z, "ZGC", Collector::any},
    {Collector::generational_z, "generational ZGC", Collector::z},
    {Collector::shenandoah, "Shenandoah", Collector::any},
    {Collector::generational_shenandoah, "generational Shenandoah", Collector::shenandoah},
}};

constexpr uint32_t bit_of(Collector collector) {
  return 1U << static_cast<unsigned>(collector);
}

// Whose code a function is.
enum class Owner : uint8_t { nobody, java, stub, jvm, nameless_jvm, library };

struct FunctionRole {
  Owner owner;
  const Rule* rule = nullptr;

  auto fields() const { return std::tuple(owner, reinterpret_cast<uintptr_t>(rule)); }
  bool operator==(const FunctionRole&) const = default;
};

// Other tools may write "libjvm.so`void Closure::do_oop<int>".
std::string_view without_library_and_type(std::string_view name) {
  const size_t last = name.substr(0, std::min(name.find_first_of("<("), name.find(" ("))).find_last_of("` ");
  return last == std::string_view::npos ? name : name.substr(last + 1);
}

// For frames that have only a name. All that the JVM calls counts as the JVM, so its entry points are enough.
Owner owner_by_name(std::string_view name) {
  constexpr std::array<std::string_view, 17> kWaysIn{
      "JVM_",       "jni_",        "JNI_CreateJavaVM",     "Unsafe_",          "MHN_",          "InterpreterRuntime::",
      "Runtime1::", "java_start",  "thread_native_entry",  "Thread::call_run", "OptoRuntime::", "SharedRuntime::",
      "VMThread::", "JavaCalls::", "SafepointSynchronize", "Deoptimization::", "libjvm.so`"};
  if (std::any_of(kWaysIn.begin(), kWaysIn.end(), [&](std::string_view way) { return name.starts_with(way); })) {
    return Owner::jvm;
  }
  if (name.starts_with("libjvm.so+") || name.ends_with("libjvm.so") || name == "[libjvm.so]")
    return Owner::nameless_jvm;
  if (name.starts_with('[')) return Owner::nobody;
  return Owner::library;
}

FunctionRole role_of(const Function& function, FrameKind kind) {
  if (kind == FrameKind::label || kind == FrameKind::thread || kind == FrameKind::marker) return {Owner::nobody};
  if (function.language == Function::Language::java) return {Owner::java};
  if (kind == FrameKind::kernel) return {Owner::library};
  if (kind == FrameKind::jvm || kind == FrameKind::inlined_jvm) {
    if (function.language == Function::Language::none) return {Owner::nameless_jvm};
    return {Owner::jvm, rule_for(without_library_and_type(function.name))};
  }
  if (!function.library.empty()) return {Owner::library};
  const Rule* rule = rule_for(without_library_and_type(function.name));
  if (kind == FrameKind::stub && !function.name.starts_with('[')) return {Owner::stub, rule};
  return {rule != nullptr && rule->scope >= kOutsideGc ? Owner::jvm : owner_by_name(function.name), rule};
}

// The state of a stack, from that of its callers.
Attributor::State enter(Attributor::State state, FunctionRole role) {
  Attribution& now = state.attribution;
  state.has_java |= role.owner == Owner::java;
  state.has_named |= role.owner == Owner::jvm;
  state.has_nameless |= role.owner == Owner::nameless_jvm;
  const Scope place = now.activity == Activity::gc ? within(static_cast<Phase>(now.gc_phase)) : kOutsideGc;
  if (role.rule != nullptr && (role.rule->scope & place) != 0) {
    now = {role.rule->activity, static_cast<uint8_t>(role.rule->activity == Activity::gc ? role.rule->phase : Phase{})};
    state.is_settled = true;
    return state;
  }
  // A compiler may be written in Java.
  if (role.owner == Owner::nobody || now.activity == Activity::jit) return state;
  if (role.owner == Owner::java) {
    now = {Activity::application};
    state.is_settled = true;
  } else if (now.activity == Activity::gc) {
    return state;
  } else if (role.owner == Owner::stub) {
    now = {Activity::application};
  } else if (role.owner != Owner::library) {
    now = {Activity::jvm};
  } else if (now.activity != Activity::jvm) {
    now = {Activity::native};
  }
  return state;
}

const ThreadRule* rule_for_thread(std::string_view name) {
  const std::span<const ThreadRule> all = thread_rules();
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const ThreadRule& rule) { return name.starts_with(rule.prefix); });
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

std::span<const Name> activity_names() {
  return kActivityNames;
}

std::span<const Name> gc_phase_names() {
  return kPhaseNames;
}

Attributor::Attributor(const View& view) {
  // There are few roles, so their numbers by frame stay in the processor's cache.
  Interner<FunctionRole> roles;
  std::vector<std::optional<uint16_t>> of_function(view.functions.size());
  std::vector<uint16_t> of_frame;
  of_frame.reserve(view.frames.size());
  for (const Frame& frame : view.frames) {
    std::optional<uint16_t>& role = of_function[frame.function];
    if (!role) role = roles.intern(role_of(view.functions[frame.function], frame.kind));
    of_frame.push_back(*role);
  }
  // There are few states too, so each step from one to another is worked out once.
  constexpr uint16_t kNotYet = UINT16_MAX;
  Interner<State> states;
  states.intern({});
  std::vector<uint16_t> steps(roles.size(), kNotYet);  // by state and role
  for (uint32_t node = 1; node < view.stacks.size(); ++node) {
    const uint16_t before = of_stack_[view.stacks.parent(node)];
    const uint16_t role = of_frame[view.stacks.key(node)];
    const size_t step = size_t{before} * roles.size() + role;
    if (steps[step] == kNotYet) {
      const State state = enter(states[before], roles[role]);
      const Rule* rule = roles[role].rule;
      if (rule != nullptr && state.attribution.activity == Activity::gc) collectors_ |= bit_of(rule->collector);
      steps[step] = states.intern(state);
      steps.resize(size_t{states.size()} * roles.size(), kNotYet);
    }
    of_stack_.push_back(steps[step]);
  }
  states_ = std::move(states).values();
  of_thread_.reserve(view.threads.size());
  for (const ViewThread& thread : view.threads) {
    const ThreadRule* rule = rule_for_thread(thread.name);
    of_thread_.push_back(rule != nullptr ? rule->activity : Activity::unknown);
    if (rule != nullptr) collectors_ |= bit_of(rule->collector);
  }
}

Attribution Attributor::of(uint32_t thread, uint32_t stack) const {
  const State& state = state_of(stack);
  const Activity by_name = thread < of_thread_.size() ? of_thread_[thread] : Activity::unknown;
  if (state.is_settled || by_name == Activity::unknown) return state.attribution;
  return {by_name, static_cast<uint8_t>(by_name == Activity::gc ? Phase::other : Phase{})};
}

std::string Attributor::collector() const {
  uint32_t seen = collectors_;
  for (const CollectorName& name : kCollectorNames) {
    if ((collectors_ & bit_of(name.collector)) != 0) seen &= ~bit_of(name.builds_on);
  }
  std::string text;
  for (const CollectorName& name : kCollectorNames) {
    if ((seen & bit_of(name.collector)) != 0) text.append(text.empty() ? "" : ", ").append(name.text);
  }
  return text;
}

}  // namespace hotseam::activity
