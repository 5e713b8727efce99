#include "hotspot/vm_flags.hpp"

namespace hotseam::hotspot {
namespace {

template <class T>
T at(Address address) {
  return *reinterpret_cast<const T*>(address);
}

}  // namespace

std::optional<BoolFlag> find_bool_flag(const VmLayout& layout, std::string_view name) {
  constexpr int kOriginMask = 15;
  const VmLayout::Flags& flags = layout.flags;
  for (size_t i = 0; i < at<size_t>(flags.count); ++i) {
    const Address flag = at<Address>(flags.table) + i * flags.size;
    const auto* flag_name = at<const char*>(flag + flags.name);
    if (flag_name == nullptr || name != flag_name) continue;
    return BoolFlag{at<bool*>(flag + flags.value), (at<int>(flag + flags.origin) & kOriginMask) == 0};
  }
  return std::nullopt;
}

}  // namespace hotseam::hotspot
