// The views `tree` and `callers`.
#pragma once

#include <string>

#include "analysis/callers.hpp"
#include "profile/selection.hpp"

namespace hotseam::output {

std::string write_tree(const View& view, Selection selection, const ViewOptions& options, const std::string& title);

// Fails if `callers` matches no function of the profile.
Status check_callers(const Profile& profile, const ViewOptions& options);

Error no_such_function(const ViewOptions& options);

// A line that names the other functions that `callers` matches, or nothing.
std::string other_matches(const std::vector<NamedTotal>& matches, const ViewOptions& options);

}  // namespace hotseam::output
