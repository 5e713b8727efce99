#pragma once

#include <string>
#include <vector>

#include "crash/hs_err/annotation.hpp"

namespace hotseam::hs_err {

// Every line of the log, with our additions at their ends and between them, and then the notes.
std::string render_text(const Log& log, const std::vector<Annotation>& annotations);

// The same for the banner and the stacks alone. The rest of a log has the application's memory and environment.
std::string render_stacks(const Log& log, const std::vector<Annotation>& annotations);

std::string render_json(const Log& log, const std::vector<Annotation>& annotations);

}  // namespace hotseam::hs_err
