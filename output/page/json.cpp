#include "output/page/json.hpp"

#include <cstring>

namespace hotseam::output::page {
namespace {

// The texts of put_number are most of a page and need no escapes, so they go straight to the sink. The library would
// look at each character and copy them three times.
class ScriptWriter {
 public:
  explicit ScriptWriter(const std::function<bool(std::string_view)>& sink) : sink_(sink) {}

  bool write(const Json& json) && {
    add(json);
    flush();
    return ok_;
  }

 private:
  static bool is_long_and_plain(const std::string& text) {
    constexpr size_t kShortest = 1024;
    if (text.size() < kShortest) return false;
    return std::strspn(text.c_str(), kDigits) == text.size();
  }

  void add(const Json& json) {
    if (json.is_string() && is_long_and_plain(json.get_ref<const std::string&>())) {
      pending_ += '"';
      flush();
      ok_ = ok_ && sink_(json.get_ref<const std::string&>());
      pending_ += '"';
    } else if (json.is_object() || (json.is_array() && !json.empty() && json.front().is_object())) {
      add_members(json);
    } else {
      add_dumped(json);
    }
  }

  void add_members(const Json& json) {
    pending_ += json.is_object() ? '{' : '[';
    for (auto member = json.begin(); member != json.end(); ++member) {
      if (member != json.begin()) pending_ += ',';
      if (json.is_object()) {
        add_dumped(member.key());
        pending_ += ':';
      }
      add(*member);
    }
    pending_ += json.is_object() ? '}' : ']';
  }

  void add_dumped(const Json& json) {
    const std::string plain = json.dump();
    size_t start = 0;
    for (size_t at = 0; (at = plain.find('<', start)) != std::string::npos; start = at + 1) {
      pending_.append(plain, start, at - start).append("\\u003c");
    }
    pending_.append(plain, start);
  }

  void flush() {
    ok_ = ok_ && sink_(pending_);
    pending_.clear();
  }

  const std::function<bool(std::string_view)>& sink_;
  std::string pending_;
  bool ok_ = true;
};

}  // namespace

bool write_for_script_element(const Json& json, const std::function<bool(std::string_view)>& sink) {
  return ScriptWriter(sink).write(json);
}

Json measure_json(const Measure& measure) {
  return {{"one", measure.one},
          {"many", measure.many},
          {"unit", measure.unit},
          {"unitsPerCount", measure.units_per_count},
          {"byAmount", measure.is_by_amount},
          {"decimals", measure.decimals},
          {"labelsTitle", measure.labels_title},
          {"kindsTitle", measure.kinds_title}};
}

Json overview_json(const Overview& overview) {
  const auto fact_json = [](const Overview::Fact& fact) { return Json{{"name", fact.name}, {"value", fact.value}}; };
  return {{"title", overview.title}, {"facts", json_array(overview.facts, fact_json)}, {"caveats", overview.caveats}};
}

}  // namespace hotseam::output::page
