// Puts hooks in the place of the process's allocator.
#pragma once

#include <link.h>

#include <span>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "unwind/common/memory.hpp"

namespace hotseam::agent {

// It changes each function's entry in the symbol table of the module that defines it, so whatever the loader binds from
// then on gets the hook: a lazy import, or a new library before its constructors run. What was bound before is patched.
// A library that is bound to another allocator is left alone either way.
class Interposer {
 public:
  struct Function {
    std::string_view name;
    unwind::Address hook;
    bool only_beside_malloc;  // hooked only if malloc's module defines it; elsewhere it just calls malloc
    // Null and 0 if the process has no such function.
    const Elf64_Sym* definition = nullptr;
    unwind::Address original = 0;
  };

  // Finds the definitions that the loader would. The first function is malloc.
  explicit Interposer(std::vector<Function> functions);

  std::span<const Function> functions() const { return functions_; }

  // It waits for a library that is being loaded. After an error, nothing is hooked.
  Status install();
  // Neither waits for the loader. `catch_up` patches the imports that were being bound lazily during `install`.
  void catch_up();
  void remove();

  struct Misses {
    uint64_t unwritable = 0;  // references that could not be patched
    uint64_t foreign = 0;     // imports of malloc that are bound to another function
  };
  const Misses& misses() const { return misses_; }

 private:
  enum class Target : uint8_t { hook, original };

  bool point_definitions_at(Target target) const;
  Misses point_references_at(Target target, bool loads_are_complete) const;
  void bind_within_allocator() const;

  std::vector<Function> functions_;
  Misses misses_;
};

}  // namespace hotseam::agent
