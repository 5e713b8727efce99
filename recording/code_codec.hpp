// The fields of a MachineCode, which a `code` record and a `finish` store with texts of their own kinds.
#pragma once

#include <functional>

#include "base/int_codec.hpp"
#include "base/machine_code.hpp"

namespace hotseam::recording {

constexpr size_t kLargestCode = size_t{4} << 20;

void put_code(IntWriter& out, const MachineCode& code, const std::function<void(std::string_view)>& put_text);

// Fails `in` unless every index and offset fits.
MachineCode get_code(IntReader& in, const std::function<std::string()>& get_text);

}  // namespace hotseam::recording
