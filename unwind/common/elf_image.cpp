#include "unwind/common/elf_image.hpp"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstring>

#include "base/byte_reader.hpp"
#include "base/file.hpp"
#include "unwind/common/module_digest.hpp"

namespace hotseam::unwind {
namespace {

std::string_view own_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return {};
  return {reinterpret_cast<const char*>(header), header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
}

std::string_view map_file(const std::string& path) {
  const UniqueFd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!fd || fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  void* data = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fd.get(), 0);
  return data == MAP_FAILED ? std::string_view() : std::string_view(static_cast<const char*>(data), status.st_size);
}

}  // namespace

std::unique_ptr<ElfImage> ElfImage::open(const std::string& path, const std::string& build_id) {
  const bool is_vdso = path == "[vdso]";
  const std::string_view file = is_vdso ? own_vdso() : map_file(path);
  if (file.empty()) return nullptr;
  std::unique_ptr<ElfImage> image(new ElfImage(file, !is_vdso));
  return image->load(build_id) ? std::move(image) : nullptr;
}

ElfImage::~ElfImage() {
  if (is_mapped_) munmap(const_cast<char*>(file_.data()), file_.size());
}

bool ElfImage::load(const std::string& build_id) {
  const auto header = ByteReader(file_).fixed<Elf64_Ehdr>();
  ByteReader table(file_);
  table.bytes(header.e_phoff);
  for (int i = 0; i < header.e_phnum && table.ok(); ++i) {
    const auto segment = table.fixed<Elf64_Phdr>();
    const bool in_file = segment.p_offset <= file_.size() && segment.p_filesz <= file_.size() - segment.p_offset;
    if (segment.p_type == PT_LOAD && in_file) segments_.push_back(segment);
  }
  if (segments_.empty()) return false;

  Address table_address = 0;
  for (const Elf64_Phdr& segment : segments_) {
    const uint64_t within = header.e_phoff - segment.p_offset;
    if (within < segment.p_filesz) table_address = segment.p_vaddr + within;
  }
  const std::optional<ModuleImage> image =
      read_module_image(*this, segments_[0].p_vaddr - segments_[0].p_offset, 0, table_address);
  if (!image) return false;
  eh_frame_hdr_ = image->eh_frame_hdr;
  if (is_digest(build_id)) {
    const std::optional<ModuleDigest> digest = digest_of(*this, *image);
    return image->build_id.size == 0 && digest &&
           build_id == std::string_view(reinterpret_cast<const char*>(&*digest), sizeof *digest);
  }
  std::string actual(image->build_id.size, '\0');
  copy(image->build_id.address, actual.data(), actual.size());
  return actual == build_id;
}

bool ElfImage::copy(Address address, void* buffer, size_t size) const {
  for (const Elf64_Phdr& segment : segments_) {
    const Address offset = address - segment.p_vaddr;
    if (offset >= segment.p_filesz) continue;
    // libunwind reads whole words, also over the end of a segment.
    const size_t present = std::min<size_t>(size, segment.p_filesz - offset);
    if (size - present >= kWord) return false;
    std::memset(buffer, 0, size);
    std::memcpy(buffer, file_.data() + segment.p_offset + offset, present);
    return true;
  }
  return false;
}

}  // namespace hotseam::unwind
