// async-profiler's options that hotseam has no use for or lacks, so that a ported launch line gets a true answer.
#pragma once

#include <span>

#include "options/table.hpp"

namespace hotseam {

// They are spelled as asprof's flags are. `help` is empty if the option is accepted, and else what to do without it.
std::span<const OptionSpec> ported_options();

// Adds a note that the option has no effect, or refuses it.
Status apply_ported_option(Options& options, const OptionSpec& spec, const GivenOption& option);

}  // namespace hotseam
