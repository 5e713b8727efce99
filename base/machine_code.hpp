// The code of one compilation, stub or native function, with all that a listing needs on any machine.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "base/stack.hpp"

namespace hotseam {

// Generated code is known by its process and its compile id, which is 0 for a stub.
constexpr uint64_t code_key(uint32_t process, uint32_t compile_id) {
  return uint64_t{process} << 32 | compile_id;
}
constexpr uint32_t compile_id_in(uint64_t key) {
  return static_cast<uint32_t>(key);
}

struct MachineCode {
  enum class Kind : uint8_t { java, stub, native };

  // A native function or a stub has no class and no signature.
  struct Function {
    std::string class_name;
    std::string name;
    std::string signature;
    std::string file;

    auto fields() const { return std::tie(class_name, name, signature, file); }
    bool operator==(const Function&) const = default;
  };

  // Scopes are numbered from 1, and 0 is none. A caller comes before its callees.
  struct Scope {
    uint32_t caller = 0;
    uint32_t function = 0;
    int32_t bci = -1;
    uint32_t line = 0;

    auto fields() const { return std::tie(caller, function, bci, line); }
    bool operator==(const Scope&) const = default;
  };

  // It begins where the one before it ends. Offsets count from `start`.
  struct Stretch {
    uint32_t end = 0;
    uint32_t scope = 0;
  };

  // Where the call or the jump at an offset leads. One that is not at the start of such an instruction means nothing.
  struct Target {
    uint32_t offset = 0;
    uint64_t native_address = 0;  // not 0 if it leads to native code; then finishing finds its name
    std::string name;             // for a trap, its reason if that is known
    bool is_trap = false;
  };

  Kind kind = Kind::java;
  uint64_t key = 0;    // the sites in it have the same; for native code, recording::key_of its module
  uint64_t start = 0;  // at run time; for native code, a file address
  Tier tier = Tier::interpreted;
  bool osr = false;
  std::string bytes;
  std::vector<Function> functions;  // the first is its own
  std::vector<Scope> scopes;
  std::vector<Stretch> stretches;
  std::vector<Target> targets;  // in order
};

}  // namespace hotseam
