// Diagnostics: one line each on standard error, and in any log that selects the tag `hotseam`.
// Not for signal handlers.
#pragma once

#include <string_view>

namespace hotseam::log {

void note(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

// For a terminal: a line that the next one replaces, whatever its kind. An empty one takes it away.
void show_status(std::string_view message);

// Silences notes. Warnings and errors always show.
void set_quiet(bool quiet);

}  // namespace hotseam::log
