// The environment variables that OpenTelemetry defines.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/result.hpp"

namespace hotseam {

using OtelPairs = std::vector<std::pair<std::string, std::string>>;

struct OtelSetting {
  std::string variable;
  std::string value;  // empty if it is not set
};

// OTEL_EXPORTER_OTLP_PROFILES_NAME, or else OTEL_EXPORTER_OTLP_NAME.
OtelSetting otel_exporter_setting(const std::string& name);

// Reads "key=value,..." with %XX in the values. An error quotes none of it, since it may hold a credential.
Result<OtelPairs> parse_otel_pairs(const OtelSetting& setting);

// From OTEL_RESOURCE_ATTRIBUTES and then OTEL_SERVICE_NAME; a later pair overrides an earlier one. A list that cannot
// be read is left out with a warning.
OtelPairs otel_resource_attributes();

}  // namespace hotseam
