// Which methods one run traces, and what has come of its patterns. Any thread may use it.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "agent/bytecode/timed_class.hpp"
#include "agent/events/span/span_names.hpp"
#include "agent/record/degradations.hpp"
#include "options/trace.hpp"

namespace hotseam::agent {

class TracePlan {
 public:
  TracePlan(std::vector<Trace> traces, SpanNames& names);

  bool matches_class(std::string_view name) const;
  // Also notes the method as a near miss, if it is one.
  bool matches_method(const DeclaredMethod& method);
  bool has_changed(std::string_view class_name);
  bool has_synchronized();
  std::optional<uint16_t> name_of_synchronized(const MethodName& method);

  // Nothing if the class stays as it is.
  std::optional<std::string> rewrite(std::string_view class_name, std::string_view class_file);
  void refuse(std::string what, const std::string& why);
  // From now on nothing is rewritten, and what was no longer counts its calls.
  void close();

  // With `is_final`, also the patterns that have matched nothing or seen no call.
  void report(Degradations& degradations, bool is_final);

 private:
  struct Pattern {
    Trace trace;
    std::set<uint16_t> names;
    std::set<std::string> other_methods;  // in the classes that match
    bool matches_bodiless = false;
  };

  std::optional<uint16_t> choose(const DeclaredMethod& method);
  bool matches(Pattern& pattern, const DeclaredMethod& method);
  void note(const recording::Degradation& degradation);
  static std::string why_unmatched(const Pattern& pattern);

  SpanNames& names_;
  std::mutex mutex_;
  std::vector<Pattern> patterns_;
  std::set<uint16_t> traced_;
  std::map<std::string, uint16_t> synchronized_;  // by name and signature
  std::set<std::string, std::less<>> changed_classes_;
  std::map<recording::Degradation::Identity, recording::Degradation> notes_;
  uint64_t left_out_ = 0;
  bool is_closed_ = false;
};

}  // namespace hotseam::agent
