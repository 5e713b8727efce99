#pragma once

#include "unwind/common/frame.hpp"

namespace hotseam::hotspot {

// Where a Java site was in the JVM, so that another thread can look at it later, if it is still there.
struct SiteOrigin {
  unwind::Address address = 0;  // a pc in compiled code, or else the Method; 0 if it is not known
  uint32_t check = 0;           // the compile id, or else the low bits of the method's fingerprint
  bool is_compiled = false;
  bool is_return_address = false;

  unwind::CodeAddress pc() const {
    return is_return_address ? unwind::CodeAddress::returning_to(address)
                             : unwind::CodeAddress::interrupted_at(address);
  }
};

}  // namespace hotseam::hotspot
