#include "unwind/remote_memory.hpp"

#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <sstream>

#include <array>
#include <cerrno>

#include "base/file.hpp"
#include "base/text.hpp"

namespace hotseam::unwind {

bool RemoteMemory::copy(Address address, void* buffer, size_t size) const {
  const iovec to{buffer, size};
  const iovec from{reinterpret_cast<void*>(address), size};
  const ssize_t copied = process_vm_readv(pid_, &to, 1, &from, 1, 0);
  if (copied == static_cast<ssize_t>(size)) return true;
  if (copied >= 0) errno = EFAULT;
  return false;
}

std::optional<std::string> RemoteMemory::text(TextRef text) const {
  std::string bytes(text.size, '\0');
  return copy(text.address, bytes.data(), bytes.size()) ? std::optional(std::move(bytes)) : std::nullopt;
}

std::optional<std::string> RemoteMemory::c_string(Address address) const {
  constexpr size_t kLongest = 1023;
  // Aligned pieces never reach into a page that the text does not touch.
  std::array<char, 128> piece{};
  for (std::string bytes; bytes.size() <= kLongest;) {
    const size_t size = piece.size() - (address + bytes.size()) % piece.size();
    if (!copy(address + bytes.size(), piece.data(), size)) break;
    const std::string_view part(piece.data(), size);
    const size_t end = part.find('\0');
    bytes += part.substr(0, end);
    if (end != std::string_view::npos && bytes.size() <= kLongest) return bytes;
  }
  return std::nullopt;
}

Error RemoteMemory::refusal() const {
  const std::string start = "no permission to read process " + std::to_string(pid_) + ": ";
  struct stat status {};
  if (stat(("/proc/" + std::to_string(pid_)).c_str(), &status) == 0 && status.st_uid != geteuid() && geteuid() != 0) {
    return Error{start + "it belongs to user " + std::to_string(status.st_uid) + "; run hotseam as that user or root"};
  }
  const Result<std::string> setting = read_file("/proc/sys/kernel/yama/ptrace_scope");
  const std::string scope(setting ? trim(*setting) : "0");
  if (scope == "3") return Error{start + "kernel.yama.ptrace_scope is 3, which only a reboot can lower"};
  if (scope != "0" && geteuid() != 0) {
    return Error{start + "kernel.yama.ptrace_scope is " + scope +
                 "; run hotseam as root, or allow it with: sysctl kernel.yama.ptrace_scope=0"};
  }
  return Error{start + "that takes CAP_SYS_PTRACE; run hotseam as root, in a container with --cap-add=SYS_PTRACE"};
}

Result<std::vector<ModuleImage>> RemoteMemory::libraries_named(std::string_view file_name) const {
  const std::string pid = std::to_string(pid_);
  // The kernel checks the process and the permission before the address.
  if (uint8_t byte = 0; !read(0, byte) && errno != EFAULT) {
    if (errno == ESRCH) return Error{"no process " + pid + " is running; jps or ps lists the JVMs"};
    return errno == EPERM || errno == EACCES ? refusal() : system_error("cannot read process " + pid);
  }
  const Result<std::string> maps = read_file("/proc/" + pid + "/maps");
  if (!maps) return maps.error();

  constexpr std::string_view kDeleted = " (deleted)";
  std::vector<ModuleImage> images;
  Address header = 0;
  uint64_t table_offset = 0;
  for (std::string_view line : split(*maps, '\n')) {
    if (line.ends_with(kDeleted)) line.remove_suffix(kDeleted.size());
    if (base_name(line) != file_name) continue;
    Address start = 0;
    Address end = 0;
    uint64_t offset = 0;
    char may_read = 0;
    std::istringstream fields{std::string(line)};
    (fields >> std::hex >> start).ignore() >> end >> may_read;
    if (!(fields.ignore(3) >> offset) || may_read != 'r') continue;
    if (offset == 0 && read(start + offsetof(Elf64_Ehdr, e_phoff), table_offset)) header = start;
    // patchelf may have moved the program headers to a later mapping.
    if (header == 0 || table_offset - offset >= end - start) continue;
    const std::optional<ModuleImage> image = read_module_image(*this, header, header, start + table_offset - offset);
    if (image) images.push_back(*image);
    header = 0;
  }
  return images;
}

}  // namespace hotseam::unwind
