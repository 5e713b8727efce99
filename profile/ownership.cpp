#include "profile/ownership.hpp"

#include <algorithm>
#include <array>

namespace hotseam {
namespace {

struct PackageRank {
  std::string_view prefix;
  Rank rank;
};

// The longest prefix decides.
constexpr auto kPackageRanks = std::to_array<PackageRank>({
    {"java/", Rank::jdk},
    {"javax/", Rank::jdk},
    {"jdk/", Rank::jdk},
    {"sun/", Rank::jdk},
    {"com/sun/crypto/", Rank::jdk},
    {"com/sun/jmx/", Rank::jdk},
    {"com/sun/jndi/", Rank::jdk},
    {"com/sun/management/", Rank::jdk},
    {"com/sun/net/", Rank::jdk},
    {"com/sun/org/apache/", Rank::jdk},
    {"com/sun/proxy/", Rank::jdk},
    {"clojure/", Rank::language_runtime},
    {"com/headius/", Rank::language_runtime},
    {"com/oracle/truffle/", Rank::language_runtime},
    {"groovy/", Rank::language_runtime},
    {"groovyjarjar", Rank::language_runtime},
    {"jdk/nashorn/", Rank::language_runtime},
    {"kotlin/", Rank::language_runtime},
    {"kotlinx/coroutines/", Rank::language_runtime},
    {"org/apache/groovy/", Rank::language_runtime},
    {"org/codehaus/groovy/", Rank::language_runtime},
    {"org/jcodings/", Rank::language_runtime},
    {"org/joni/", Rank::language_runtime},
    {"org/jruby/", Rank::language_runtime},
    {"org/mozilla/javascript/", Rank::language_runtime},
    {"org/openjdk/nashorn/", Rank::language_runtime},
    {"org/python/", Rank::language_runtime},
    {"scala/", Rank::language_runtime},
    // Where runtimes put the classes that they compile from the user's scripts.
    {"jdk/nashorn/internal/scripts/", Rank::application},
    {"org/mozilla/javascript/gen/", Rank::application},
    {"org/openjdk/nashorn/internal/scripts/", Rank::application},
    {"org/python/pycode/", Rank::application},
});

// Other tools may write a package with dots.
bool is_in_package(std::string_view class_name, std::string_view prefix) {
  return std::ranges::equal(class_name.substr(0, prefix.size()), prefix,
                            [](char own, char wanted) { return (own == '.' ? '/' : own) == wanted; });
}

bool is_system_library(std::string_view library) {
  constexpr std::array<std::string_view, 10> kPrefixes{"libc.",    "libc-",     "libm.", "libm-",  "libpthread",
                                                       "libgcc_s", "libstdc++", "ld-",   "[vdso]", "libjli."};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return library.starts_with(prefix); });
}

}  // namespace

Rank rank_of_class(std::string_view class_name) {
  PackageRank best{"", Rank::application};
  for (const PackageRank& row : kPackageRanks) {
    if (row.prefix.size() > best.prefix.size() && is_in_package(class_name, row.prefix)) best = row;
  }
  return best.rank;
}

bool is_adapter(const Function& function) {
  // JRuby gives each call in a script a method of its own, such as invokeOther3:price.
  if (function.name.starts_with("invokeOther") && function.name.find(':') != std::string::npos) return true;
  return std::ranges::any_of(
      std::array{"$$Lambda", "/$Proxy", "invoke/LambdaForm$", "Handle$Holder", "Invokers$Holder"},
      [&](const char* part) { return function.class_name.find(part) != std::string::npos; });
}

Rank rank_of(const Frame& frame, const Function& function) {
  if (frame.kind == FrameKind::label || frame.kind == FrameKind::thread || frame.kind == FrameKind::marker) {
    return Rank::no_code;
  }
  if (frame.kind == FrameKind::kernel) return Rank::kernel;
  if (function.language == Function::Language::java) {
    const bool passes_on = frame.kind == FrameKind::native_method || is_adapter(function);
    return passes_on ? Rank::system : rank_of_class(function.class_name);
  }
  const bool is_native = frame.kind == FrameKind::native || frame.kind == FrameKind::inlined_native;
  return is_native && !is_system_library(function.library) ? Rank::native_library : Rank::system;
}

Charges::Charges(const View& view) : stacks_(view.stacks), highest_(stacks_.size(), Rank::kernel) {
  ranks_.reserve(view.frames.size());
  for (const Frame& frame : view.frames) ranks_.push_back(rank_of(frame, view.functions[frame.function]));
  for (uint32_t stack = 1; stack < highest_.size(); ++stack) {
    highest_[stack] = std::max(highest_[stacks_.parent(stack)], ranks_[stacks_.key(stack)]);
  }
}

}  // namespace hotseam
