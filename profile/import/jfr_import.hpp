// JFR files of the JDK and of async-profiler.
#pragma once

#include "profile/import/jfr_events.hpp"

namespace hotseam::input {

// What it leaves out is among the degradations, under `name`. An error completes the sentence "FILE ...".
Result<recording::Recording> import_jfr(JfrEvents file, std::string_view name);

}  // namespace hotseam::input
