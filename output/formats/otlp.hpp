// OpenTelemetry's profiles, as in version 1.11 of its protocol.
#pragma once

#include "output/writer.hpp"

namespace hotseam::output {

// Gives the sink the profile as requests that each stand alone and are small enough for a store. It gives none for a
// profile with no samples. False once the sink has refused one.
bool write_otlp_requests(const Request& request, const TextSink& sink);

}  // namespace hotseam::output
