#pragma once

#include <elf.h>

#include <memory>
#include <string>
#include <vector>

#include "unwind/common/memory.hpp"

namespace hotseam::unwind {

// An ELF file as a Memory, by file address: what the loader would have mapped with a bias of 0.
class ElfImage {
 public:
  // Null if the file is missing, is no ELF file, or has another build-id or digest.
  static std::unique_ptr<ElfImage> open(const std::string& path, const std::string& build_id);
  ElfImage(const ElfImage&) = delete;
  ElfImage& operator=(const ElfImage&) = delete;
  ~ElfImage();

  Address eh_frame_hdr() const { return eh_frame_hdr_; }

  bool copy(Address address, void* buffer, size_t size) const;
  template <class T>
  bool read(Address address, T& value) const {
    return copy(address, &value, sizeof value);
  }

 private:
  ElfImage(std::string_view file, bool is_mapped) : file_(file), is_mapped_(is_mapped) {}
  bool load(const std::string& build_id);

  std::string_view file_;
  bool is_mapped_;
  std::vector<Elf64_Phdr> segments_;
  Address eh_frame_hdr_ = 0;
};

}  // namespace hotseam::unwind
