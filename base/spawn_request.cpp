#include "base/spawn_request.hpp"

#include <sys/socket.h>

#include <array>
#include <cstring>

#include "base/int_codec.hpp"
#include "base/units.hpp"

namespace hotseam {
namespace {

constexpr size_t kLongestSpawnRequest = 256 * kKibibyte;

struct Message {
  explicit Message(std::string& bytes) : data{bytes.data(), bytes.size()} {}

  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int) * (SpawnRequest::kMostDescriptors + 1))> rights{};
  iovec data;
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
};

std::string encode(const SpawnRequest& request) {
  IntWriter out;
  for (const auto* texts : {&request.arguments, &request.variables}) {
    out.put(texts->size());
    for (const std::string& text : *texts) out.put_bytes(text);
  }
  for (const int fd : request.descriptors) out.put(fd);
  out.put(request.blocks_stop_signals ? 1 : 0);
  out.put(request.is_private ? 1 : 0);
  return out.take();
}

std::optional<SpawnRequest> decode(std::string_view bytes, size_t descriptors) {
  IntReader in(bytes);
  SpawnRequest request;
  for (auto* texts : {&request.arguments, &request.variables}) {
    for (uint64_t left = in.get(); left > 0 && in.ok(); --left) texts->emplace_back(in.get_bytes());
  }
  while (request.descriptors.size() < descriptors) request.descriptors.push_back(static_cast<int>(in.get()));
  request.blocks_stop_signals = in.get() != 0;
  request.is_private = in.get() != 0;
  return in.ok() ? std::optional(std::move(request)) : std::nullopt;
}

}  // namespace

bool send_request(int socket, const SpawnRequest& request, int control) {
  if (request.descriptors.size() > SpawnRequest::kMostDescriptors) return false;
  std::vector<int> fds{control};
  fds.insert(fds.end(), request.descriptors.begin(), request.descriptors.end());
  std::string bytes = encode(request);
  Message message(bytes);
  const size_t size = fds.size() * sizeof(int);
  const cmsghdr rights{.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(message.rights.data(), &rights, sizeof rights);
  std::memcpy(message.rights.data() + CMSG_LEN(0), fds.data(), size);
  message.header.msg_controllen = CMSG_SPACE(size);
  return bytes.size() <= kLongestSpawnRequest && sendmsg(socket, &message.header, MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

std::optional<ReceivedRequest> receive_request(int socket) {
  std::string bytes(kLongestSpawnRequest, '\0');
  Message message(bytes);
  const ssize_t size = recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC);
  const cmsghdr* rights = size > 0 ? CMSG_FIRSTHDR(&message.header) : nullptr;
  if (rights == nullptr || rights->cmsg_len <= CMSG_LEN(0)) return std::nullopt;
  std::vector<int> fds((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  std::memcpy(fds.data(), CMSG_DATA(rights), fds.size() * sizeof(int));
  ReceivedRequest received{.control = UniqueFd(fds.front())};
  for (size_t i = 1; i < fds.size(); ++i) received.files.emplace_back(fds[i]);
  std::optional<SpawnRequest> request = decode(std::string_view(bytes).substr(0, size), received.files.size());
  if (!request) return std::nullopt;
  received.request = std::move(*request);
  return received;
}

}  // namespace hotseam
