// A loop would print the same warnings for every period. So the agent keeps a mark of each for its later conversions.
#pragma once

#include <string_view>

namespace hotseam {

// Its value is "N;MARK;MARK;...". The converter writes "MARK;" to the descriptor N for each warning that is new.
constexpr const char* kEarlierWarningsVariable = "HOTSEAM_EARLIER_WARNINGS";

// False if the variable has it. Figures count only by their number of digits, so a loss that grows tenfold is new.
bool is_new_warning(std::string_view text);

}  // namespace hotseam
