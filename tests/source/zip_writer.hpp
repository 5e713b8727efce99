// Writes the kinds of zip that no tool on the build machine writes on request.
#pragma once

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace hotseam::test {

struct Zipped {
  std::string name;
  std::string bytes;
  bool is_deflated = true;
  uint64_t stated_size = UINT64_MAX;  // for a lie
};

inline std::string deflated(std::string bytes) {
  std::string out(bytes.size() * 2 + 1024, '\0');
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->next_in = reinterpret_cast<uint8_t*>(bytes.data());
  stream->avail_in = bytes.size();
  stream->next_out = reinterpret_cast<uint8_t*>(out.data());
  stream->avail_out = out.size();
  stream->end_of_stream = 1;
  isal_deflate_stateless(stream.get());
  return out.substr(0, stream->total_out);
}

template <class... Fields>
void put_fields(std::string& out, Fields... fields) {
  (out.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
}

inline std::string zip_of(const std::vector<Zipped>& files, bool is_zip64 = false, const std::string& comment = "") {
  using U16 = uint16_t;
  using U32 = uint32_t;
  const auto narrow = [&](uint64_t value) { return is_zip64 ? UINT32_MAX : static_cast<U32>(value); };
  std::string out;
  std::string directory;
  for (const Zipped& file : files) {
    const std::string stored = file.is_deflated ? deflated(file.bytes) : file.bytes;
    const uint64_t size = file.stated_size != UINT64_MAX ? file.stated_size : file.bytes.size();
    std::string extra;
    put_fields(extra, U16{0xcafe}, U16{0});
    if (is_zip64) put_fields(extra, U16{1}, U16{24}, size, stored.size(), out.size());
    std::string common;
    put_fields(common, U16{45}, U16{0}, static_cast<U16>(file.is_deflated ? 8 : 0), U32{0},
               crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(file.bytes.data()), file.bytes.size()),
               narrow(stored.size()), narrow(size), static_cast<U16>(file.name.size()), static_cast<U16>(extra.size()));
    put_fields(directory, U32{0x02014b50}, U16{45});
    put_fields(directory += common, U16{0}, U32{0}, U32{0}, narrow(out.size()));
    directory.append(file.name).append(extra);
    out.append("PK\3\4").append(common).append(file.name).append(extra).append(stored);
  }
  const uint64_t offset = out.size();
  out += directory;
  if (is_zip64) {
    put_fields(out, U32{0x06064b50}, uint64_t{44}, U16{45}, U16{45}, U32{0}, U32{0}, files.size(), files.size(),
               directory.size(), offset, U32{0x07064b50}, U32{0}, out.size(), U32{1});
  }
  const auto count = static_cast<U16>(narrow(files.size()));
  put_fields(out, U32{0x06054b50}, U32{0}, count, count, narrow(directory.size()), narrow(offset),
             static_cast<U16>(comment.size()));
  return out + comment;
}

}  // namespace hotseam::test
