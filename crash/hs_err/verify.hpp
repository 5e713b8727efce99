// A log has no build-id, so a binary is compared with whatever else the log says of it.
#pragma once

#include <string>
#include <vector>

#include "crash/hs_err/binary.hpp"
#include "crash/hs_err/code.hpp"
#include "crash/hs_err/log.hpp"

namespace hotseam::hs_err {

constexpr std::string_view kMappingSizes = "mapping sizes";

struct Verdict {
  std::vector<std::string> agrees_in;  // "vm_info", "3 symbols"
  std::string contradiction;           // empty if there is none
};

// `module` is null if the log does not say where the library was. `frames` are those in it, and have offsets.
Verdict verify(Binary& binary, const Crash& crash, const Module* module, const std::vector<NativeFrame>& frames);

// The part of verify() that compares the JVM's version, which only libjvm.so contains.
Verdict verify_vm_version(const Binary& libjvm, const Crash& crash);

}  // namespace hotseam::hs_err
