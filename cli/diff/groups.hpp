#pragma once

#include "cli/diff/arguments.hpp"

namespace hotseam::cli {

// `hotseam diff --before A... --after B...`
Result<int> compare_groups(const DiffArguments& arguments, DiffRequest& request);

}  // namespace hotseam::cli
