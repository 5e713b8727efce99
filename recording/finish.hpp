// What finishing appends to a recording, so that it opens on another machine with nothing else.
#pragma once

#include <functional>

#include "base/int_codec.hpp"
#include "recording/packing.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

using NativeAddress = std::pair<uint32_t, uint64_t>;  // an index into the modules, and a file address

// The frames that libunwind found in a copied stack.
struct UnwoundFrames {
  WalkEnd end = WalkEnd::whole;
  std::vector<NativeAddress> innermost_first;
};

struct Finish {
  std::vector<UnwoundFrames> unwound;  // one for each of the recording's copied stacks
  std::map<NativeAddress, std::vector<SourceFrame>> symbols;
  std::vector<Degradation> degradations;
  std::vector<MachineCode> native_code;
};

// Empty if no module was loaded there.
std::optional<NativeAddress> native_address_of(const Recording& recording, uint64_t run_time_address);

// Calls visit(site, the functions at its address or null) for each native site. It goes by address, which is several
// times as fast as a search for each.
void for_each_native_site(const SiteTable& sites, const std::map<NativeAddress, std::vector<SourceFrame>>& symbols,
                          const std::function<void(uint32_t, const std::vector<SourceFrame>*)>& visit);

// Names the functions that generated code calls, where the recording's symbols have them.
void name_native_targets(Recording& recording);

// The chunk to append to a file of that version.
std::string encode_finish(const Finish& finish, uint32_t format_version = kFormatVersion);

// Reads what follows the record's type, and fails `in` unless it fits the recording.
Finish decode_finish(IntReader& in, const Recording& recording, TextBudget& budget);

void apply_finish(Finish finish, Recording& recording);

}  // namespace hotseam::recording
