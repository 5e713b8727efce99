// Two copies of the library, loaded by different paths, share no variable, but would patch the same code.
#pragma once

#include "base/result.hpp"

namespace hotseam::agent {

// Fails if another copy has claimed the process.
Status check_no_other_copy();
// The same, and on success this copy claims the process for good.
Status claim_process();

// Null until this copy has claimed the process. Other copies ask through Agent_HotseamClaim.
const void* own_claim();

}  // namespace hotseam::agent
