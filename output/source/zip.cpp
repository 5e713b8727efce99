#include "output/source/zip.hpp"

#include <zip.h>

#include "base/lazy_library.hpp"

namespace hotseam::output::source {
namespace {

constexpr LazyLibrary kLibzip{HOTSEAM_LIBZIP};
HOTSEAM_LAZY(kLibzip, zip_discard);
HOTSEAM_LAZY(kLibzip, zip_fclose);
HOTSEAM_LAZY(kLibzip, zip_fopen_index);
HOTSEAM_LAZY(kLibzip, zip_fread);
HOTSEAM_LAZY(kLibzip, zip_get_num_entries);
HOTSEAM_LAZY(kLibzip, zip_open_from_source);
HOTSEAM_LAZY(kLibzip, zip_source_buffer_create);
HOTSEAM_LAZY(kLibzip, zip_source_free);
HOTSEAM_LAZY(kLibzip, zip_stat_index);
HOTSEAM_LAZY(kLibzip, zip_strerror);

}  // namespace

ZipArchive::ZipArchive(zip* archive) : archive_(archive, zip_discard) {}

Result<ZipArchive> ZipArchive::open(std::string_view bytes) {
  if (!kLibzip.is_installed())
    return Error{"cannot be read without " HOTSEAM_LIBZIP ", so install libzip or unpack it"};
  zip_source_t* source = bytes.empty() ? nullptr : zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  zip_t* archive = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr;
  if (archive != nullptr) return ZipArchive(archive);
  zip_source_free(source);
  return Error{bytes.starts_with("PK\3\4") ? "is cut short or damaged" : "is not a jar or zip"};
}

uint64_t ZipArchive::entry_count() const {
  return zip_get_num_entries(archive_.get(), 0);
}

ZipArchive::Entry ZipArchive::entry(uint64_t index) const {
  zip_stat_t status{};
  return zip_stat_index(archive_.get(), index, ZIP_FL_ENC_RAW, &status) == 0 ? Entry{status.name, status.size}
                                                                             : Entry{};
}

Result<std::string> ZipArchive::extract(uint64_t index) const {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive_.get(), index, 0), zip_fclose);
  if (!file) return Error{"cannot be unpacked: " + std::string(zip_strerror(archive_.get()))};
  std::string bytes(entry(index).size, '\0');
  // The second read must find the end, which is where libzip compares the checksum.
  char extra = 0;
  if (zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) || zip_fread(file.get(), &extra, 1) != 0)
    return Error{"is damaged"};
  return bytes;
}

}  // namespace hotseam::output::source
