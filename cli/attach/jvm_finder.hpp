#pragma once

#include "cli/attach/target.hpp"

namespace hotseam::cli {

// By its pid, or by a main class or jar that only one JVM of those within our reach has.
Result<Target> find_jvm(const std::string& pid_or_name);

// The class, MODULE/CLASS or jar in the words of a java command; empty if they show none.
std::string main_of(const std::vector<std::string_view>& words);

// "com.shop.Main" is also "Main", and "/opt/shop.jar" also "shop.jar".
bool goes_by(std::string_view main, std::string_view name);

}  // namespace hotseam::cli
