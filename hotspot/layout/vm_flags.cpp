#include "hotspot/layout/vm_flags.hpp"

namespace hotseam::hotspot {
namespace {

template <class T>
T at(Address address) {
  return *reinterpret_cast<const T*>(address);
}

Address find_flag(const VmLayout::Flags& flags, std::string_view name) {
  for (size_t i = 0; flags.count != 0 && i < at<size_t>(flags.count); ++i) {
    const Address flag = at<Address>(flags.table) + i * flags.size;
    const auto* flag_name = at<const char*>(flag + flags.name);
    if (flag_name != nullptr && name == flag_name) return flag;
  }
  return 0;
}

}  // namespace

std::optional<BoolFlag> find_bool_flag(const VmLayout& layout, std::string_view name) {
  constexpr int kOriginMask = 15;
  const Address flag = find_flag(layout.flags, name);
  if (flag == 0) return std::nullopt;
  return BoolFlag{at<bool*>(flag + layout.flags.value), (at<int>(flag + layout.flags.origin) & kOriginMask) == 0};
}

Address address_of_flag(const VmLayout& layout, std::string_view name) {
  const Address flag = find_flag(layout.flags, name);
  return flag != 0 ? at<Address>(flag + layout.flags.value) : 0;
}

std::string text_flag(const VmLayout& layout, std::string_view name) {
  const Address value = address_of_flag(layout, name);
  const char* text = value != 0 ? at<const char*>(value) : nullptr;
  return text != nullptr ? text : "";
}

}  // namespace hotseam::hotspot
