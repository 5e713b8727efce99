// Diagnostics: one line each on standard error, and in any log that selects the tag `hotseam`.
// Not for signal handlers.
#pragma once

#include <string_view>

namespace hotseam::log {

void note(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

// Silences notes. Warnings and errors always show.
void set_quiet(bool quiet);

}  // namespace hotseam::log
