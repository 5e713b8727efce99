#include "base/class_names.hpp"

#include <array>

namespace hotseam {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool made_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// Takes off a hidden class's address (JDK 11 and later) or an anonymous class's hash code (JDK 8).
std::string_view without_identity(std::string_view name) {
  const size_t separator = name.find_last_of("/+.");
  if (separator == std::string_view::npos) return name;
  const std::string_view stem = name.substr(0, separator);
  const std::string_view tail = name.substr(separator + 1);
  const bool address = tail.starts_with("0x") && made_of(tail.substr(2), "0123456789abcdef");
  // An obfuscator may call a class "com/acme/1", but a package has no $ in its name.
  const bool hash = made_of(tail, kDigits) && (stem.find('$') != std::string_view::npos || stem.ends_with("Invoker"));
  return address || hash ? stem : name;
}

}  // namespace

std::string_view stable_class_name(std::string_view name) {
  name = without_identity(name);
  const size_t counter = name.rfind('$');
  const bool counted = counter != std::string_view::npos && made_of(name.substr(counter + 1), kDigits);
  return counted && name.substr(0, counter).ends_with("$$Lambda") ? name.substr(0, counter) : name;
}

std::string type_name(std::string_view name) {
  constexpr std::string_view kCodes = "ZBCSIJFD";
  constexpr std::array<std::string_view, kCodes.size()> kPrimitives{"boolean", "byte", "char",  "short",
                                                                    "int",     "long", "float", "double"};
  std::string brackets;
  for (; name.starts_with('['); name.remove_prefix(1)) brackets += "[]";
  if (name.starts_with('L') && name.ends_with(';')) {
    name = name.substr(1, name.size() - 2);
  } else if (!brackets.empty() && name.size() == 1 && kCodes.find(name) != std::string_view::npos) {
    name = kPrimitives[kCodes.find(name)];
  }
  for (; name.ends_with("[]"); name.remove_suffix(2)) brackets += "[]";
  return std::string(stable_class_name(name)) + brackets;
}

}  // namespace hotseam
