#include "hotspot/threads/vm_operations.hpp"

#include "hotspot/layout/local_symbols.hpp"

namespace hotseam::hotspot {

VmOperations::VmOperations(const void* address_in_libjvm) {
  constexpr std::string_view kTable = "_ZTV", kOperation = "VM_";
  const LocalSymbols symbols(address_in_libjvm);
  current_ = symbols.address_of("_ZN8VMThread17_cur_vm_operationE");
  symbols.for_each([&](std::string_view name, Address address) {
    if (!name.starts_with(kTable)) return;
    name.remove_prefix(std::min(name.find_first_not_of("0123456789", kTable.size()), name.size()));
    if (name.starts_with(kOperation)) names_[address + 2 * kWord] = name.substr(kOperation.size());
  });
}

std::string VmOperations::current(const unwind::ProcessMemory& memory) const {
  Reads in(memory);
  const Address operation = in.word(current_);
  // Older JDKs also stop for housekeeping, which is no operation.
  if (operation == 0 && in.ok()) return "Cleanup";
  const auto found = names_.find(in.word(operation));
  return found != names_.end() ? found->second : "unknown operation";
}

}  // namespace hotseam::hotspot
