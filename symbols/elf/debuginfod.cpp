#include "symbols/elf/debuginfod.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>
#include <memory>

#include "base/file.hpp"
#include "base/text.hpp"

namespace hotseam::symbols {
namespace {

using Clock = std::chrono::steady_clock;

// The part of libdebuginfod's interface that elfutils has had since 0.179.
struct Library {
  void* (*begin)();
  void (*end)(void* client);
  int (*find_debuginfo)(void* client, const char* build_id, int size, char** path);
  void (*set_progressfn)(void* client, int (*is_cancelled)(void* client, long done, long total));
  const char* (*get_url)(void* client);
};

Result<Library> load(const char* name) {
  void* handle = dlopen(name, RTLD_LAZY);  // never closed: libcurl does not survive that
  Library library{};
  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(handle, symbol));
    return function != nullptr;
  };
  if (handle != nullptr && find(library.begin, "debuginfod_begin") && find(library.end, "debuginfod_end") &&
      find(library.find_debuginfo, "debuginfod_find_debuginfo") &&
      find(library.set_progressfn, "debuginfod_set_progressfn") && find(library.get_url, "debuginfod_get_url")) {
    return library;
  }
  const char* cause = dlerror();
  // The download brings its own glibc, which may be older than the one that the system's library was built for.
  if (cause != nullptr && std::string_view(cause).find("GLIBC_") != std::string_view::npos) {
    return Error{quote(name) + " needs a newer glibc than this hotseam runs on; fetch the file with debuginfod-find, " +
                 "and name its folder with --debug-dir"};
  }
  return Error{quote(name) + " is missing or too old; install libdebuginfod1"};
}

struct Download {
  const Library& library;
  const DebuginfodClient& limits;
  Clock::time_point started = Clock::now();
  Clock::time_point last_heard = started;
  long received = 0;
  bool is_late = false;
};

thread_local Download* t_download = nullptr;

// libdebuginfod calls this at least once a second.
int is_cancelled(void* client, long done, long /*total*/) {
  Download& download = *t_download;
  const Clock::time_point now = Clock::now();
  // Until a server has answered, `done` counts these calls and not bytes.
  if (download.library.get_url(client) != nullptr && std::exchange(download.received, done) != done) {
    download.last_heard = now;
  }
  download.is_late |= now - download.last_heard > download.limits.longest_silence ||
                      now - download.started > download.limits.longest_download;
  return download.is_late ? 1 : 0;
}

}  // namespace

Result<std::string> DebuginfodClient::fetch(std::string_view build_id) {
  const Error late{"the server took too long; check DEBUGINFOD_URLS"};
  if (has_given_up) return late;
  const char* servers = std::getenv("DEBUGINFOD_URLS");
  if (servers == nullptr || trim(servers).empty()) return Error{"no server is named; set DEBUGINFOD_URLS"};
  if (build_id.empty()) return Error{"it has no build-id to ask for; link it with --build-id"};
  const auto loaded = load(library);
  if (!loaded) return loaded.error();
  const std::unique_ptr<void, void (*)(void*)> client(loaded->begin(), loaded->end);
  if (!client) return Error{"libdebuginfod could not start"};

  Download download{*loaded, *this};
  loaded->set_progressfn(client.get(), &is_cancelled);
  char* found = nullptr;
  t_download = &download;
  const int result = loaded->find_debuginfo(client.get(), build_id.data(), static_cast<int>(build_id.size()), &found);
  t_download = nullptr;
  const std::unique_ptr<char, decltype(&std::free)> path(found, &std::free);
  if (result >= 0) {
    const UniqueFd file(result);
    return std::string(path.get());
  }
  has_given_up = download.is_late;
  if (has_given_up) return late;
  if (result == -ENOENT) return Error{"no server in DEBUGINFOD_URLS has it (a miss is remembered for ten minutes)"};
  errno = -result;
  return Error{system_error("the request failed").message + "; check DEBUGINFOD_URLS"};
}

}  // namespace hotseam::symbols
