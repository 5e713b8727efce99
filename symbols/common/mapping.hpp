#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/file.hpp"
#include "base/result.hpp"

namespace hotseam::symbols {

// Refuses a FIFO or a device without opening it: opening one can block, or have effects.
Result<UniqueFd> open_regular_file(const std::string& path);

// Memory from mmap.
class Mapping {
 public:
  Mapping() = default;
  static Result<Mapping> of_file(int fd);
  static Result<Mapping> of_zeros(size_t size);

  char* data() const { return memory_.get(); }
  std::string_view bytes() const { return {memory_.get(), memory_.get_deleter().size}; }

  // Takes the whole pages of `part` out of this process's memory. A file's are read again when they are touched.
  void release(std::string_view part) const;

 private:
  struct Unmap {
    size_t size;
    void operator()(char* memory) const;
  };

  static Result<Mapping> map(size_t size, int protection, int flags, int fd);

  std::unique_ptr<char, Unmap> memory_{nullptr, Unmap{0}};
};

}  // namespace hotseam::symbols
