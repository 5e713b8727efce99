#include "crash/hs_err/verify.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <set>

#include "base/text.hpp"
#include "crash/hs_err/lines.hpp"

namespace hotseam::hs_err {
namespace {

std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

// The string that libjvm prints as vm_info. Empty in any other file.
std::string vm_info_of(const Binary& binary) {
  constexpr std::string_view kMiddle = ") for linux-";
  const std::string_view data = binary.file().section(".rodata").bytes;
  const void* found = data.empty() ? nullptr : memmem(data.data(), data.size(), kMiddle.data(), kMiddle.size());
  if (found == nullptr) return {};
  const size_t start = data.rfind('\0', static_cast<const char*>(found) - data.data()) + 1;
  return std::string(PlainLine(symbols::string_at(data, start)).text());
}

// People blank out the builder's name, and lines get cut.
bool is_same_vm_info(std::string_view logged, std::string_view own) {
  own = own.substr(0, own.find(" by \""));
  // The bytes before the string in the file need not end with a zero.
  const size_t name = own.find(logged.substr(0, 8));
  if (name == std::string_view::npos) return false;
  own.remove_prefix(name);
  return logged.starts_with(own) || own.starts_with(logged);
}

// HotSpot demangles only C++ names, so this does the same.
std::string demangled_as_cpp(std::string_view name) {
  const std::string mangled(name);
  const std::unique_ptr<char, decltype(&std::free)> text(
      name.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr, &std::free);
  return text ? text.get() : mangled;
}

// Demanglers differ in how they write arguments, and Markdown removes underscores.
std::string stem_of(std::string_view name) {
  std::string stem(name.substr(0, name.find_first_of("(<[")));
  std::erase_if(stem, [](char c) { return !is_alphanumeric(c); });
  return stem;
}

void check_symbols(Binary& binary, const std::vector<NativeFrame>& frames, Verdict& verdict) {
  constexpr size_t kMaxSearches = 100;
  std::set<uint64_t> confirmed;
  size_t searches = 0;
  for (const NativeFrame& frame : frames) {
    if (frame.symbol.empty()) continue;
    const uint64_t address = binary.image_start() + *frame.offset;
    const uint64_t start = address - frame.symbol_offset;
    const std::vector<std::string_view> names = binary.names_starting_at(start);
    const auto is_it = [&](std::string_view name) {
      return name == frame.symbol || stem_of(demangled_as_cpp(name)) == stem_of(frame.symbol);
    };
    if (std::any_of(names.begin(), names.end(), is_it)) {
      confirmed.insert(start);
      continue;
    }
    // A stripped copy of the right binary has no name here, and HotSpot names data too when its stack walk goes wrong.
    const Binary::Function* other = binary.function_at(address);
    if (other == nullptr &&
        (++searches > kMaxSearches || !binary.is_code(address) || !binary.has_function_named(frame.symbol))) {
      continue;
    }
    verdict.contradiction = "the log has " + printable(frame.symbol) + "+0x" + hex(frame.symbol_offset) + " at 0x" +
                            hex(*frame.offset) + ", where the file has ";
    verdict.contradiction += other == nullptr ? "no function"
                                              : printable(demangled_as_cpp(symbols::string_at(other->value, 0))) +
                                                    "+0x" + hex(address - other->begin);
    return;
  }
  if (!confirmed.empty()) verdict.agrees_in.push_back(counted(confirmed.size(), "symbol"));
}

Verdict compare_mappings(const Binary& binary, const Module& module, uint64_t page) {
  const auto page_end = [&](uint64_t address) { return (address + page - 1) / page * page; };
  Verdict verdict;
  uint64_t logged_code = 0;
  uint64_t logged_data_end = 0;
  for (const auto& [start, range] : module.ranges) {
    if (range.is_code) logged_code += range.size;
    if (range.is_writable) logged_data_end = std::max(logged_data_end, range.file_offset + range.size);
  }
  uint64_t code = 0;
  bool has_data_end = logged_data_end == 0 || !binary.has_code();
  for (const Elf64_Phdr& segment : binary.segments()) {
    if ((segment.p_flags & PF_X) != 0) code += page_end(segment.p_vaddr % page + segment.p_memsz);
    has_data_end = has_data_end || page_end(segment.p_offset + segment.p_filesz) == logged_data_end;
  }
  // With an executable stack, old kernels make every mapping executable.
  const auto is_both = [](const auto& entry) { return entry.second.is_code && entry.second.is_writable; };
  if (logged_code == 0 || std::any_of(module.ranges.begin(), module.ranges.end(), is_both)) return verdict;
  if (logged_code != code) {
    verdict.contradiction =
        "the log maps " + std::to_string(logged_code) + " bytes of code, and the file has " + std::to_string(code);
  } else if (!has_data_end) {
    verdict.contradiction =
        "the log maps data up to offset 0x" + hex(logged_data_end) + ", where none ends in the file";
  } else {
    verdict.agrees_in.emplace_back(kMappingSizes);
  }
  return verdict;
}

// The log does not say how large its pages were, and on aarch64 they come in three sizes.
void check_mappings(const Binary& binary, const Module& module, Verdict& verdict) {
  Verdict found = compare_mappings(binary, module, kPageBytes);
  for (const uint64_t page : {4 * kPageBytes, 16 * kPageBytes}) {
    if (!binary.is_aarch64() || found.contradiction.empty()) break;
    if (const Verdict other = compare_mappings(binary, module, page); other.contradiction.empty()) found = other;
  }
  verdict.contradiction = found.contradiction;
  verdict.agrees_in.insert(verdict.agrees_in.end(), found.agrees_in.begin(), found.agrees_in.end());
}

void check_instructions(const Binary& binary, const Crash& crash, uint64_t base, Verdict& verdict) {
  constexpr uint8_t kBreakpoint = 0xcc;
  size_t equal = 0;
  for (const auto& [address, logged] : crash.code_bytes) {
    const std::string_view own = binary.code_at(address - base + binary.image_start(), 1);
    if (own.empty() || logged == kBreakpoint) continue;
    if (static_cast<uint8_t>(own[0]) != logged) {
      verdict.contradiction = "the log's instructions differ from the file's at 0x" + hex(address - base);
      return;
    }
    ++equal;
  }
  if (equal >= 16) verdict.agrees_in.emplace_back("the instructions at the pc");
}

// The only check left for a stripped library such as libc, whose updates keep their size. HotSpot's walk can be wrong,
// so a file is refused only if most return addresses disagree.
void check_calls(const Binary& binary, const std::vector<NativeFrame>& frames, Verdict& verdict) {
  std::set<uint64_t> after_call;
  std::set<uint64_t> elsewhere;
  for (const NativeFrame& frame : frames) {
    const uint64_t address = binary.image_start() + *frame.offset;
    if (!binary.has_code() || frame.pc_kind != PcKind::return_address || is_signal_return(binary, address)) continue;
    (follows_call(binary, address) ? after_call : elsewhere).insert(*frame.offset);
  }
  if (elsewhere.size() > after_call.size()) {
    verdict.contradiction =
        "the log returns to 0x" + hex(*elsewhere.begin()) + ", and the file has no call before that";
  } else if (!after_call.empty()) {
    verdict.agrees_in.push_back(counted(after_call.size(), "call site"));
  }
}

}  // namespace

Verdict verify_vm_version(const Binary& libjvm, const Crash& crash) {
  const std::string own = vm_info_of(libjvm);
  if (own.empty()) return {};
  const auto differs = [&](const std::string& logged) {
    return Verdict{.contradiction = "the log is of " + quote(logged) + ", and the file is " + quote(own)};
  };
  if (contains(crash.vm_info, ") for ")) {
    return is_same_vm_info(crash.vm_info, own) ? Verdict{{"vm_info"}} : differs(crash.vm_info);
  }
  if (crash.vm_release.empty()) return {};
  return contains(own, crash.vm_release + ")") ? Verdict{{"the VM's version"}} : differs(crash.vm_release);
}

Verdict verify(Binary& binary, const Crash& crash, const Module* module, const std::vector<NativeFrame>& frames) {
  Verdict verdict;
  if (!crash.platform.empty() && crash.platform.starts_with("linux-aarch64") != binary.is_aarch64()) {
    return {.contradiction = "the log is of " + printable(crash.platform) + ", and the file is for another processor"};
  }
  if (base_name(binary.file().path()).starts_with("libjvm.")) verdict = verify_vm_version(binary, crash);
  if (verdict.contradiction.empty()) check_symbols(binary, frames, verdict);
  if (verdict.contradiction.empty() && module != nullptr) check_mappings(binary, *module, verdict);

  if (!verdict.contradiction.empty()) return verdict;
  const auto at_pc = std::find_if(frames.begin(), frames.end(), [](const NativeFrame& f) { return f.address; });
  if (module != nullptr && module->base) {
    check_instructions(binary, crash, *module->base, verdict);
  } else if (at_pc != frames.end()) {
    check_instructions(binary, crash, *at_pc->address - *at_pc->offset, verdict);
  }
  const bool is_in_doubt = verdict.agrees_in.empty() || verdict.agrees_in == std::vector{std::string(kMappingSizes)};
  if (verdict.contradiction.empty() && is_in_doubt) check_calls(binary, frames, verdict);
  return verdict;
}

}  // namespace hotseam::hs_err
