// Writes the JitData and the CodeData of viewer/data.js.
#pragma once

#include "analysis/jit/analysis.hpp"
#include "options/options.hpp"
#include "output/page/source_table.hpp"
#include "profile/profile.hpp"

namespace hotseam::output::page {

constexpr size_t kCallsInPage = 100;

// Each is null if there is nothing to show.
Json jit_choices_json(const jit::Analysis& all, const ViewOptions& options, SourceTable& sources);
Json machine_code_json(const Profile& profile, const ViewOptions& options, SourceTable& sources);

}  // namespace hotseam::output::page
