// Copies generated code out of the code cache, with its scopes and the names of what it calls.
#pragma once

#include <functional>

#include "base/machine_code.hpp"
#include "hotspot/jit/jit_view.hpp"

namespace hotseam::hotspot {

// Names the stub at a pc, given the name of its blob.
using StubNamer = std::function<std::string(Address, std::string_view)>;

// These leave the key to the caller, and give nothing if the code is gone.
std::optional<MachineCode> copy_nmethod(const JitView& view, const SiteOrigin& site, const StubNamer& name_stub);
std::optional<MachineCode> copy_stub(const JitView& view, AddressRange stub, const StubNamer& name_stub);

// The code of the blob that holds `pc`, which is empty if none does.
AddressRange code_of_blob_at(const JitView& view, Address pc);

}  // namespace hotseam::hotspot
