#include "options/push_url.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hotseam {

Result<std::string> parse_push_url(std::string_view text) {
  std::string url(trim(text));
  // It goes onto the sender's command line, which every user can read.
  if (url.find_first_of("@?#") != std::string::npos) {
    return Error{
        "the URL may have no user, password or query, since others can read it; put a credential into "
        "OTEL_EXPORTER_OTLP_HEADERS, as in Authorization=Bearer%20TOKEN"};
  }
  while (url.ends_with('/')) url.pop_back();
  const std::string scheme = lower_case(url.substr(0, url.find("://")));
  const size_t host = scheme.size() + 3;
  if ((scheme != "http" && scheme != "https") || url.size() <= host || url[host] == '/' ||
      std::ranges::any_of(url, [](unsigned char c) { return c <= ' '; })) {
    return Error{"the URL must be that of an OTLP/HTTP receiver, such as http://localhost:4318"};
  }
  const bool has_own_path = url.ends_with("/profiles") && url.rfind('/') >= host;
  return has_own_path ? url : url + "/v1development/profiles";
}

}  // namespace hotseam
