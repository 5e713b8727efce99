#include "agent/files/earlier_recording.hpp"

#include <unistd.h>

#include <array>

#include "base/agent_reply.hpp"
#include "base/text.hpp"
#include "log/log.hpp"
#include "recording/format.hpp"

namespace hotseam::agent {
namespace {

// An empty chunk follows the last one of a run that ended normally. Only the chunks' sizes are read.
bool is_unfinished_recording(int fd) {
  constexpr uint32_t kEmptyChunkSize = 2;
  std::array<char, recording::kMagic.size()> magic{};
  if (pread(fd, magic.data(), magic.size(), 0) <= 0) return false;
  if (std::string_view(magic.data(), magic.size()) != recording::kMagic) return false;
  uint32_t size = 0;
  // A power cut may leave zeros.
  for (off_t at = recording::kFileHeaderSize; pread(fd, &size, sizeof size, at) == sizeof size && size != 0;
       at += static_cast<off_t>(recording::kChunkHeaderSize + size)) {
    if (size <= kEmptyChunkSize) return false;
  }
  return true;
}

}  // namespace

Result<bool> set_aside_if_unfinished(const HeldFile& file, const std::string& path) {
  if (is_exchange_file(path) || !is_unfinished_recording(file.fd())) return false;
  const Result<std::string> aside = set_aside(through_links(path), "unfinished");
  if (!aside) return aside.error();
  log::warning(quote(path) + " was left by a run that may have been killed or crashed. It is kept as " + quote(*aside) +
               ", which hotseam convert reads");
  return true;
}

}  // namespace hotseam::agent
