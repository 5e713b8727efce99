#include "agent/events/nativemem/interposer.hpp"

#include <dlfcn.h>
#include <linux/futex.h>

#include <cerrno>

#include "agent/patch/loaded_module.hpp"
#include "unwind/arch.hpp"
#include "unwind/fault_guard.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using Function = Interposer::Function;
using Reference = LoadedModule::Reference;

bool is_libc(const LoadedModule& module) {
  return module.contains(unwind::address_in_c_library());
}

// True for a library such as jemalloc. Not for the C library, whose own calls of malloc, as in strdup, must be hooked.
bool is_allocator(const LoadedModule& module, std::span<const Function> functions) {
  return !is_libc(module) && std::any_of(functions.begin(), functions.end(), [&](const Function& function) {
    return module.contains(function.definition);
  });
}

// Has the kernel add 0 to the word, which fails if the page is read-only.
bool is_read_only(Address word) {
  uint32_t unwatched = 0;
  return unwind::system_call(SYS_futex, &unwatched, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                             FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) == -EFAULT;
}

}  // namespace

Interposer::Interposer(std::vector<Function> functions) : functions_(std::move(functions)) {
  for_each_module([&](const dl_phdr_info& info) {
    const LoadedModule module(info);
    module.for_each_definition([&](const Elf64_Sym& symbol, std::string_view name) {
      for (Function& function : functions_) {
        if (function.definition != nullptr || function.name != name) continue;
        function.definition = &symbol;
        function.original = module.bias() + symbol.st_value;
      }
    });
    // The modules up to the C library are searched in this order, and stay loaded.
    return !is_libc(module);
  });
  const unwind::AddressRange allocator = extent_of(functions_.front().definition).whole;
  for (Function& function : functions_) {
    if (!function.only_beside_malloc || allocator.contains(function.original)) continue;
    function.definition = nullptr;
    function.original = 0;
  }
}

Status Interposer::install() {
  if (functions_.front().definition == nullptr) return Error{"no library exports malloc"};
  for (const Function& function : functions_) {
    if (function.definition != nullptr && ELF64_ST_TYPE(function.definition->st_info) != STT_FUNC)
      return Error{"the allocator's " + std::string(function.name) + " is not a plain function; use another allocator"};
  }
  bind_within_allocator();
  if (!point_definitions_at(Target::hook)) {
    remove();
    return Error{"the allocator's symbol table cannot be made writable; allow the JVM mprotect on its libraries"};
  }
  // dladdr takes the lock that dlopen holds throughout. A load that begins after it has no reference to patch.
  Dl_info unused{};
  dladdr(functions_.front().definition, &unused);
  misses_ = point_references_at(Target::hook, true);
  return kOk;
}

void Interposer::catch_up() {
  misses_.foreign = point_references_at(Target::hook, false).foreign;
}

void Interposer::remove() {
  point_definitions_at(Target::original);
  point_references_at(Target::original, false);
}

bool Interposer::point_definitions_at(Target target) const {
  bool all = true;
  for_each_module([&](const dl_phdr_info& info) {
    const LoadedModule module(info);
    for (const Function& function : functions_) {
      if (function.definition == nullptr || !module.contains(function.definition)) continue;
      Address from = function.original - module.bias();
      Address to = function.hook - module.bias();
      if (target == Target::original) std::swap(from, to);
      all &= module.replace(reinterpret_cast<Address>(&function.definition->st_value), from, to);
    }
    return !is_libc(module);
  });
  return all;
}

Interposer::Misses Interposer::point_references_at(Target target, bool loads_are_complete) const {
  Misses misses;
  const Function& first = functions_.front();
  for_each_module([&](const dl_phdr_info& info) {
    const LoadedModule module(info);
    if (module.contains(first.hook) || is_allocator(module, functions_)) return true;
    module.for_each_reference([&](const Reference& reference) {
      const Address value = reference.value();
      for (const Function& function : functions_) {
        const Address from = target == Target::hook ? function.original : function.hook;
        if (value != from || function.definition == nullptr || function.name != reference.name) continue;
        // The loader may still be writing to that page.
        if (!loads_are_complete && module.becomes_constant(reference.slot) && !is_read_only(reference.slot)) return;
        const Address to = target == Target::hook ? function.hook : function.original;
        misses.unwritable += module.replace(reference.slot, from, to) ? 0 : 1;
      }
      // An import that is not bound yet points into its own module.
      const bool is_foreign = value != first.original && value != first.hook && value != 0 && !module.contains(value);
      if (is_foreign && reference.type != unwind::kDataRelocation && first.name == reference.name) ++misses.foreign;
    });
    return true;
  });
  return misses;
}

// An allocator whose calloc calls malloc through a lazy import would be counted twice.
void Interposer::bind_within_allocator() const {
  for_each_module([&](const dl_phdr_info& info) {
    const LoadedModule module(info);
    if (!is_allocator(module, functions_)) return !is_libc(module);
    module.for_each_reference([&](const Reference& reference) {
      if (reference.type != unwind::kFunctionRelocation || !module.contains(reference.value())) return;
      for (const Function& function : functions_) {
        if (function.definition != nullptr && function.name == reference.name)
          module.replace(reference.slot, reference.value(), function.original);
      }
    });
    return true;
  });
}

}  // namespace hotseam::agent
