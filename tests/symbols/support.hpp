#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "symbols/symbolizer.hpp"

namespace hotseam::test {

using Addresses = std::vector<uint64_t>;
using Chain = std::vector<symbols::Frame>;

// The path of a library that the build made from subjects/.
std::string subject(const std::string& name);

// Standard output. Throws if the command fails.
std::string run(const std::vector<std::string>& words, const std::string& input = "");

// Every address of a section.
Addresses addresses_in(const std::string& path, const std::string& section = ".text");

// Random addresses of .text, the same each time.
Addresses sample_of_text(const std::string& path, size_t count);

// Those that have a size, by nm.
std::map<std::string, symbols::AddressSpan> functions_of(const std::string& path);

// llvm-symbolizer's answers, in our form.
std::vector<Chain> reference_frames(const std::string& path, const Addresses& addresses);

// Where the loader, which knows the exported names, has this function of a library.
struct Loaded {
  std::string path;
  uint64_t address;
};
Loaded locate(const std::string& library, const std::string& function);

// "a.cpp:3 b.cpp:7"
std::string places_of(const Chain& chain);

}  // namespace hotseam::test
