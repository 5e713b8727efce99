#include "tests/symbols/support.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <numeric>
#include <random>
#include <stdexcept>

#include "base/file.hpp"
#include "base/text.hpp"
#include "symbols/elf/elf_file.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::test {
namespace {

Elf64_Shdr header_of(const std::string& path, const std::string& section) {
  const auto file = symbols::ElfFile::open(path);
  if (!file) throw std::runtime_error(file.error().message);
  const Elf64_Shdr header = file->section(section).header;
  if (header.sh_size == 0) throw std::runtime_error(path + " has no " + section);
  return header;
}

}  // namespace

std::string subject(const std::string& name) {
  return HOTSEAM_SUBJECTS "/" + name + ".so";
}

std::string run(const std::vector<std::string>& words, const std::string& input) {
  const ScratchDir scratch;
  std::ofstream(scratch / "in") << input;
  std::string command = "DEBUGINFOD_URLS= ";
  for (const std::string& word : words) command += shell_word(word) + " ";
  command += "<" + shell_word(scratch / "in") + " >" + shell_word(scratch / "out");
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
  return contents_of(scratch / "out");
}

Addresses addresses_in(const std::string& path, const std::string& section) {
  const Elf64_Shdr header = header_of(path, section);
  Addresses addresses(header.sh_size);
  std::iota(addresses.begin(), addresses.end(), header.sh_addr);
  return addresses;
}

Addresses sample_of_text(const std::string& path, size_t count) {
  const Elf64_Shdr text = header_of(path, ".text");
  std::mt19937_64 random(3);
  Addresses addresses(count);
  for (uint64_t& address : addresses) address = text.sh_addr + random() % text.sh_size;
  return addresses;
}

std::map<std::string, symbols::AddressSpan> functions_of(const std::string& path) {
  std::map<std::string, symbols::AddressSpan> functions;
  std::istringstream lines(run({HOTSEAM_NM, "--print-size", "--size-sort", path}));
  uint64_t begin = 0;
  uint64_t size = 0;
  char type = 0;
  for (std::string name; std::getline(lines >> std::hex >> begin >> size >> type >> std::ws, name);) {
    if (type == 't' || type == 'T') functions[name] = {begin, begin + size};
  }
  return functions;
}

std::vector<Chain> reference_frames(const std::string& path, const Addresses& addresses) {
  std::string input;
  for (const uint64_t address : addresses) input += "0x" + hex(address) + "\n";
  std::istringstream output(run({HOTSEAM_LLVM_SYMBOLIZER, "--no-demangle", "--obj=" + path}, input));

  // Each frame is a line with the function and one with FILE:LINE:COLUMN. An empty line ends a chain.
  std::vector<Chain> chains;
  Chain chain;
  for (std::string function, place; std::getline(output, function);) {
    if (function.empty()) {
      if (chain.back().function == "??") chain.clear();
      chains.push_back(std::exchange(chain, {}));
      continue;
    }
    std::getline(output, place);
    place.resize(place.rfind(':'));
    const size_t colon = place.rfind(':');
    chain.push_back({function, place.substr(0, colon), static_cast<uint32_t>(std::stoul(place.substr(colon + 1)))});
  }
  if (chains.size() != addresses.size()) throw std::runtime_error("llvm-symbolizer left out addresses of " + path);
  return chains;
}

Loaded locate(const std::string& library, const std::string& function) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY);
  const void* address = handle != nullptr ? dlsym(handle, function.c_str()) : nullptr;
  Dl_info info{};
  if (address == nullptr || dladdr(address, &info) == 0) throw std::runtime_error(library + " has no " + function);
  return {info.dli_fname, reinterpret_cast<uint64_t>(address) - reinterpret_cast<uint64_t>(info.dli_fbase)};
}

std::string places_of(const Chain& chain) {
  std::string text;
  for (const symbols::Frame& frame : chain) {
    if (!text.empty()) text += ' ';
    text += frame.line == 0 ? "?" : std::string(base_name(frame.file)) + ":" + std::to_string(frame.line);
  }
  return text;
}

}  // namespace hotseam::test
