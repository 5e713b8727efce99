#pragma once

#include "analysis/findings/findings.hpp"

namespace hotseam::findings {

// At most so many, the costliest first. They are the application's, and any other that is charged a twentieth of
// `whole`. A profile with no frame of the application has those of the highest rank that it has.
std::vector<HotFunction> hot_functions(const View& view, const Selection::Entries& entries, uint64_t whole,
                                       size_t most);

}  // namespace hotseam::findings
