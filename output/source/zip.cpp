#include "output/source/zip.hpp"

#include <dlfcn.h>
#include <zip.h>

namespace hotseam::output::source {
namespace {

// Loaded at its first use. It brings in OpenSSL, which would add over a millisecond to the start of every command.
void* libzip() {
  static void* const library = dlopen(HOTSEAM_LIBZIP, RTLD_LAZY);
  return library;
}

#define LIBZIP(function) reinterpret_cast<decltype(&(function))>(dlsym(libzip(), #function))

}  // namespace

ZipArchive::ZipArchive(zip* archive) : archive_(archive, LIBZIP(zip_discard)) {}

Result<ZipArchive> ZipArchive::open(std::string_view bytes) {
  if (libzip() == nullptr) return Error{"cannot be read without " HOTSEAM_LIBZIP ", so install libzip or unpack it"};
  zip_source_t* source =
      bytes.empty() ? nullptr : LIBZIP(zip_source_buffer_create)(bytes.data(), bytes.size(), 0, nullptr);
  zip_t* archive = source != nullptr ? LIBZIP(zip_open_from_source)(source, ZIP_RDONLY, nullptr) : nullptr;
  if (archive != nullptr) return ZipArchive(archive);
  LIBZIP(zip_source_free)(source);
  return Error{bytes.starts_with("PK\3\4") ? "is cut short or damaged" : "is not a jar or zip"};
}

uint64_t ZipArchive::entry_count() const {
  return LIBZIP(zip_get_num_entries)(archive_.get(), 0);
}

ZipArchive::Entry ZipArchive::entry(uint64_t index) const {
  static const auto stat_index = LIBZIP(zip_stat_index);
  zip_stat_t status{};
  return stat_index(archive_.get(), index, ZIP_FL_ENC_RAW, &status) == 0 ? Entry{status.name, status.size} : Entry{};
}

Result<std::string> ZipArchive::extract(uint64_t index) const {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(LIBZIP(zip_fopen_index)(archive_.get(), index, 0),
                                                               LIBZIP(zip_fclose));
  if (!file) return Error{"cannot be unpacked: " + std::string(LIBZIP(zip_strerror)(archive_.get()))};
  std::string bytes(entry(index).size, '\0');
  const auto read = LIBZIP(zip_fread);
  // The second read must find the end, which is where libzip compares the checksum.
  char extra = 0;
  if (read(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) || read(file.get(), &extra, 1) != 0)
    return Error{"is damaged"};
  return bytes;
}

}  // namespace hotseam::output::source
