// The names of Java classes, as the JVM gives them.
#pragma once

#include <string>
#include <string_view>

namespace hotseam {

// "Foo$$Lambda" of "Foo$$Lambda$12/0x00007f1c", so that two runs give the same name.
std::string_view stable_class_name(std::string_view name);

// "byte[]" of "[B", and "java/lang/String" of that or of "Ljava/lang/String;", with no run-specific number.
std::string type_name(std::string_view name);

}  // namespace hotseam
