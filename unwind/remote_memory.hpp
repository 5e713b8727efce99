// Another process, read while it runs. Nothing here stops it, signals it or writes to it.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/result.hpp"
#include "unwind/common/module.hpp"

namespace hotseam::unwind {

class RemoteMemory {
 public:
  explicit RemoteMemory(pid_t pid) : pid_(pid) {}

  // False with errno set.
  bool copy(Address address, void* buffer, size_t size) const;
  template <class T>
  bool read(Address address, T& value) const {
    return copy(address, &value, sizeof value);
  }

  std::optional<std::string> text(TextRef text) const;
  // Null also if it is longer than 1023 bytes.
  std::optional<std::string> c_string(Address address) const;

  // The libraries that it has mapped under this file name, whether or not their files still exist.
  // Fails if there is no such process, or if it may not be read.
  Result<std::vector<ModuleImage>> libraries_named(std::string_view file_name) const;

 private:
  Error refusal() const;

  pid_t pid_;
};

}  // namespace hotseam::unwind
