#include "agent/events/span/trace_plan.hpp"

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"

namespace hotseam::agent {
namespace {

constexpr size_t kMostTraced = 1000;
constexpr size_t kMostNotes = 20;
constexpr size_t kMostNearMisses = 500;

std::string span_name_of(const MethodName& method) {
  std::string name(method.holder);
  std::ranges::replace(name, '/', '.');
  return name.append(".").append(method.name);
}

// The helper calls some of these, and the others run while a thread changes its identity.
bool must_stay_as_it_is(std::string_view class_name) {
  return class_name == kSpanHelperClass || class_name == "java/lang/Object" ||
         class_name == "java/lang/VirtualThread" || class_name.starts_with("jdk/internal/vm/Continuation");
}

}  // namespace

TracePlan::TracePlan(std::vector<Trace> traces, SpanNames& names) : names_(names) {
  for (Trace& trace : traces) patterns_.push_back({std::move(trace)});
}

bool TracePlan::matches_class(std::string_view name) const {
  return std::ranges::any_of(patterns_, [&](const Pattern& each) { return each.trace.matches_class(name); }) &&
         !must_stay_as_it_is(name);
}

bool TracePlan::matches(Pattern& pattern, const DeclaredMethod& method) {
  const auto& [holder, name, signature] = method.name;
  // A bridge only calls the method itself.
  if (!pattern.trace.matches_class(holder) || (method.access & DeclaredMethod::kBridge) != 0) return false;
  if (holder == "java/lang/Thread" && (name == "getId" || name == "threadId")) return false;
  if (!pattern.trace.matches_method(name, signature)) {
    if (pattern.other_methods.size() < kMostNearMisses) pattern.other_methods.emplace(name);
    return false;
  }
  const bool is_bodiless = (method.access & (DeclaredMethod::kAbstract | DeclaredMethod::kNative)) != 0;
  pattern.matches_bodiless |= is_bodiless;
  return !is_bodiless;
}

bool TracePlan::matches_method(const DeclaredMethod& method) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(patterns_, [&](Pattern& each) { return matches(each, method); });
}

bool TracePlan::has_changed(std::string_view class_name) {
  const std::lock_guard lock(mutex_);
  return changed_classes_.contains(class_name);
}

bool TracePlan::has_synchronized() {
  const std::lock_guard lock(mutex_);
  return !synchronized_.empty();
}

std::optional<uint16_t> TracePlan::name_of_synchronized(const MethodName& method) {
  const std::string key = span_name_of(method).append(method.signature);
  const std::lock_guard lock(mutex_);
  const auto found = synchronized_.find(key);
  return found != synchronized_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<uint16_t> TracePlan::choose(const DeclaredMethod& method) {
  const std::lock_guard lock(mutex_);
  std::optional<uint16_t> chosen;
  for (Pattern& pattern : patterns_) {
    if (is_closed_ || !matches(pattern, method)) continue;
    const std::string text = span_name_of(method.name);
    const bool has_room = traced_.size() < kMostTraced;
    const uint16_t name = has_room || changed_classes_.contains(method.name.holder)
                              ? names_.number_of(text, SpanNames::Origin::trace)
                              : SpanNames::kTooMany;
    if (name == SpanNames::kTooMany || (!has_room && !traced_.contains(name))) {
      ++left_out_;
      return std::nullopt;
    }
    // The first pattern that matches gives the time.
    if (traced_.insert(name).second) names_.tables().traced[name] = pattern.trace.shortest_ns + 1;
    pattern.names.insert(name);
    changed_classes_.emplace(method.name.holder);
    if ((method.access & DeclaredMethod::kSynchronized) != 0)
      synchronized_[text + std::string(method.name.signature)] = name;
    chosen = name;
  }
  return chosen;
}

std::optional<std::string> TracePlan::rewrite(std::string_view class_name, std::string_view class_file) {
  const MethodChooser chooser{
      [&](const DeclaredMethod& method) { return choose(method); },
      [&](const DeclaredMethod& method, const Error& why) { refuse(span_name_of(method.name), why.message); }};
  Result<std::optional<std::string>> timed = with_timed_methods(class_file, chooser);
  if (timed) return std::move(*timed);
  refuse(std::string(class_name), timed.error().message);
  return std::nullopt;
}

void TracePlan::refuse(std::string what, const std::string& why) {
  const std::lock_guard lock(mutex_);
  std::ranges::replace(what, '/', '.');
  note({"method-not-traced", {quote(what), why}});
}

void TracePlan::note(const recording::Degradation& degradation) {
  if (notes_.size() < kMostNotes) notes_.try_emplace(degradation.identity(), degradation);
}

void TracePlan::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  for (const uint16_t name : traced_) names_.tables().traced[name] = 0;
}

std::string TracePlan::why_unmatched(const Pattern& pattern) {
  if (pattern.matches_bodiless)
    return "an abstract or native one has no bytecode, so name a class that implements it, or a caller";
  if (pattern.other_methods.empty())
    return "no such class was loaded, so check its name, and write a nested one as Outer$Inner";
  if (pattern.other_methods.contains(pattern.trace.method_pattern)) {
    return "none has that signature, which is written as in (ILjava/lang/String;)";
  }
  const std::vector<std::string_view> names(pattern.other_methods.begin(), pattern.other_methods.end());
  return "the class has none of that name" +
         suggestion(pattern.trace.method_pattern, names, "for one that it inherits, name the class that declares it");
}

void TracePlan::report(Degradations& degradations, bool is_final) {
  const std::lock_guard lock(mutex_);
  for (const auto& [identity, degradation] : notes_) degradations.report(degradation);
  if (left_out_ != 0) degradations.report({"too-many-traced", {format_count(kMostTraced)}, left_out_});
  if (!is_final) return;
  for (const Pattern& pattern : patterns_) {
    const std::string text = printable(pattern.trace.text);
    if (pattern.names.empty() && left_out_ == 0) {
      degradations.report({"trace-matches-nothing", {text, why_unmatched(pattern)}});
    } else if (std::ranges::none_of(pattern.names,
                                    [&](uint16_t name) { return names_.tables().was_counted[name].load(); })) {
      if (!pattern.names.empty()) degradations.report({"trace-not-called", {text}});
    }
  }
}

}  // namespace hotseam::agent
