// Rewrites one method's code so that it reports each call. In Java:
//
//   long token = HotseamSpans.enter(name);
//   try { ... } finally { HotseamSpans.exit(token, name); }
//
// The verifier allows no handler around a constructor's call of super(), so there the timing begins after that.
#pragma once

#include "agent/bytecode/class_file.hpp"

namespace hotseam::agent {

// What the methods of one class share.
struct TimedClass {
  const ConstantPool& pool;
  NewConstants& added;
  size_t this_class, super_class;
  bool has_stack_maps;
  size_t enter, exit, throwable, stack_map_name;  // in `added`
};

struct TimedMethod {
  std::string_view name, signature;
  bool is_static;
  uint16_t span_name;
};

// Takes and gives the body of a Code attribute. An error completes the sentence "METHOD is not traced: ...".
Result<std::string> timed_code(const TimedClass& holder, const TimedMethod& method, std::string_view code);

}  // namespace hotseam::agent
