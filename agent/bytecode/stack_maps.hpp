// A method's StackMapTable, with each frame written out in full.
#pragma once

#include <optional>
#include <vector>

#include "agent/bytecode/class_file.hpp"

namespace hotseam::agent {

struct VerifierType {
  enum Tag : uint8_t {
    top,
    integer,
    single,
    wide_float,
    wide_integer,
    null,
    uninitialized_this,
    object,
    uninitialized
  };

  Tag tag = top;
  uint32_t operand = 0;  // an object's class in the pool, or where an uninitialized one was made

  size_t slots() const { return tag == wide_float || tag == wide_integer ? 2 : 1; }
};

struct StackMap {
  uint32_t bci = 0;
  std::vector<VerifierType> locals;
  std::vector<VerifierType> stack;
};

// The locals at a method's entry, but for `this`. The classes among them are added to `constants`.
std::vector<VerifierType> parameter_types(std::string_view signature, NewConstants& constants);

// Nothing if the attribute is malformed, or its frames would be too large in full.
std::optional<std::vector<StackMap>> read_stack_maps(std::string_view attribute, std::vector<VerifierType> locals);

std::string write_stack_maps(const std::vector<StackMap>& maps);

}  // namespace hotseam::agent
