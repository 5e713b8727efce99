// The JVM's sampler of allocations.
#pragma once

#include <jvmti.h>

#include "hotspot/vm_lookup.hpp"

namespace hotseam::hotspot {

// JDK 11 shortens the way to the next sample by what the last object overshot, which counts objects of about the
// interval's size a sixth too often. There, this is where a thread keeps the bytes left until its next sample: it is
// not exported, and follows the count of allocated bytes. Elsewhere it is kAbsent.
inline Offset biased_sampling_distance(const VmStructs& structs, jint jvmti_version) {
  constexpr jint kBiased = 11;
  const std::optional<int64_t> before = structs.find(VmStructs::Kind::offset, "Thread::_allocated_bytes");
  const jint major = (jvmti_version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  return before && major == kBiased ? static_cast<Offset>(*before + sizeof(jlong)) : kAbsent;
}

}  // namespace hotseam::hotspot
