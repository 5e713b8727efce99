#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hotseam {

// The address that takes a receiver's profiles. An error does not quote the URL, which may hold a credential.
Result<std::string> parse_push_url(std::string_view text);

}  // namespace hotseam
