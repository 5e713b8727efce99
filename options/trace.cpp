#include "options/trace.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam {

bool Trace::matches_class(std::string_view name) const {
  const bool has_package = class_pattern.find('/') != std::string::npos;
  return matches_pattern(class_pattern, has_package ? name : name.substr(name.rfind('/') + 1));
}

bool Trace::matches_method(std::string_view name, std::string_view signature) const {
  return matches_pattern(method_pattern, name) && matches_pattern(signature_pattern, signature);
}

Result<Trace> parse_trace(std::string_view text) {
  const Error malformed{"write a class and a method, as in Shop.checkout or com.acme.Shop.get*:10ms"};
  Trace trace;
  if (const size_t colon = text.rfind(':'); colon != std::string_view::npos) {
    if (text.find(':') != colon) return malformed;
    const Result<uint64_t> time = parse_duration(trim(text.substr(colon + 1)), 1);
    if (!time) return time.error();
    trace.shortest_ns = *time;
    text = text.substr(0, colon);
  }
  trace.text = text = trim(text);
  const size_t bracket = std::min(text.find('('), text.size());
  // The result's type may be left out.
  trace.signature_pattern = std::string(text.substr(bracket)) + "*";
  const size_t dot = text.substr(0, bracket).find_last_of(".#");
  if (dot == std::string_view::npos || dot == 0 || dot + 1 == bracket) return malformed;
  trace.class_pattern = text.substr(0, dot);
  std::ranges::replace(trace.class_pattern, '.', '/');
  trace.method_pattern = text.substr(dot + 1, bracket - dot - 1);
  if ((trace.class_pattern + trace.method_pattern).find_first_not_of("*/") == std::string::npos) {
    return Error{"tracing every method would stall the program; name a class or a method"};
  }
  return trace;
}

}  // namespace hotseam
