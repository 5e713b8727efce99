// Lists the virtual threads from the JDK's own sets of them, which it keeps for thread dumps. It reads as WaiterReader
// does, so it may miss some. Those of a StructuredTaskScope are in no such set.
#pragma once

#include <functional>

#include "hotspot/heap/jdk_classes.hpp"
#include "hotspot/threads/waiter_reader.hpp"

namespace hotseam::hotspot {

class VirtualThreadList {
 public:
  // `mirror` is where a class keeps the handle of its java.lang.Class.
  VirtualThreadList(WaiterReader& reader, const JdkClasses& classes, Offset mirror)
      : reader_(reader), classes_(classes), mirror_(mirror) {}

  // The first java.lang.Thread that matches, or 0. It gives up after some thousands.
  Address find(const std::function<bool(Address)>& matches);

 private:
  Address static_reference(Address holder, std::string_view name) const;
  Address find_in_set(Address set, const std::function<bool(Address)>& matches);

  WaiterReader& reader_;
  JdkClasses classes_;
  Offset mirror_;
  Address containers_class_ = 0;
  int steps_left_ = 0;
};

}  // namespace hotseam::hotspot
