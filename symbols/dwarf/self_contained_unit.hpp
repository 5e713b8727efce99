#pragma once

#include <string_view>

namespace hotseam::symbols {

// Whether a unit of .debug_info can be read without the others: none of the forms that its abbreviations use can point
// to another unit, as those of LTO, dwz and type units do.
bool is_self_contained(std::string_view unit, std::string_view abbreviations);

}  // namespace hotseam::symbols
