// Whose code a frame is, and which frame of a stack is charged with its cost.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/view.hpp"

namespace hotseam {

// A stack is charged to its innermost frame of the highest rank.
enum class Rank : uint8_t {
  no_code,  // labels, threads and markers
  kernel,
  system,  // the JVM, its stubs and libc; also native methods and adapters, which have no line to look at
  native_library,
  jdk,
  language_runtime,  // JRuby, Groovy, the Kotlin library and so on
  application,       // with the Java libraries that it uses
};

// One of the last three.
Rank rank_of_class(std::string_view class_name);

// Generated code that only passes a call on: a lambda's class, a proxy, a method handle's adapter or a script's call.
bool is_adapter(const Function& function);

Rank rank_of(const Frame& frame, const Function& function);

class Charges {
 public:
  explicit Charges(const View& view);

  // The stack that ends in the frame that is charged; the empty one if it has no code.
  uint32_t charged(uint32_t stack) const {
    const Rank highest = highest_[stack];
    while (stack != StackTree::kRoot && ranks_[stacks_.key(stack)] < highest) stack = stacks_.parent(stack);
    return stack;
  }
  Rank rank_of_frame(uint32_t frame) const { return ranks_[frame]; }

 private:
  const StackTree& stacks_;
  std::vector<Rank> ranks_;    // by frame
  std::vector<Rank> highest_;  // by stack
};

}  // namespace hotseam
