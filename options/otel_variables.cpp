#include "options/otel_variables.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/text.hpp"
#include "log/log.hpp"

namespace hotseam {
namespace {

OtelSetting setting_named(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  return {variable, std::string(trim(value != nullptr ? value : ""))};
}

// A % that no two hex digits follow stands for itself, as people mean it.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = text[at];
    if (byte == '%' && at + 2 < text.size()) {
      const char* end = text.data() + at + 3;
      uint8_t coded = 0;
      if (std::from_chars(end - 2, end, coded, 16).ptr == end) {
        byte = coded;
        at += 2;
      }
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

}  // namespace

OtelSetting otel_exporter_setting(const std::string& name) {
  OtelSetting own = setting_named("OTEL_EXPORTER_OTLP_PROFILES_" + name);
  return own.value.empty() ? setting_named("OTEL_EXPORTER_OTLP_" + name) : own;
}

Result<OtelPairs> parse_otel_pairs(const OtelSetting& setting) {
  std::string_view list = setting.value;
  // An env file of Docker's or a ConfigMap keeps the quotes that a shell would take off.
  if (list.size() >= 2 && (list.front() == '"' || list.front() == '\'') && list.back() == list.front()) {
    list = list.substr(1, list.size() - 2);
  }
  OtelPairs pairs;
  for (const std::string_view item : split(list, ',')) {
    if (trim(item).empty()) continue;
    const size_t equals = item.find('=');
    if (equals == std::string_view::npos || trim(item.substr(0, equals)).empty()) {
      return Error{"item " + std::to_string(pairs.size() + 1) + " of " + setting.variable +
                   " is not KEY=VALUE; separate the items with commas, and write a comma in a value as %2C"};
    }
    pairs.emplace_back(trim(item.substr(0, equals)), percent_decoded(trim(item.substr(equals + 1))));
  }
  return pairs;
}

OtelPairs otel_resource_attributes() {
  const Result<OtelPairs> listed = parse_otel_pairs(setting_named("OTEL_RESOURCE_ATTRIBUTES"));
  if (!listed) log::warning(listed.error().message + ". The profile has none of these attributes");
  OtelPairs pairs = listed ? *listed : OtelPairs{};
  pairs.emplace_back("service.name", setting_named("OTEL_SERVICE_NAME").value);
  return pairs;
}

}  // namespace hotseam
