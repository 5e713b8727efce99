#include "crash/hs_err/libraries.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "crash/hs_err/lines.hpp"
#include "crash/hs_err/verify.hpp"

namespace hotseam::hs_err {
namespace {

constexpr size_t kMaxCopies = 8;

// A frame has the name that was loaded, and the map that of the file: libz.so.1 is libz.so.1.2.13, and libc.so.6 may
// be libc-2.31.so.
std::string library_stem(std::string_view name) {
  name = name.substr(0, name.find(".so"));
  const size_t dash = name.find_last_not_of("0123456789.");
  return std::string(dash != std::string_view::npos && name[dash] == '-' ? name.substr(0, dash) : name);
}

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  for (const std::string& item : more) {
    if (std::find(to.begin(), to.end(), item) == to.end()) to.push_back(item);
  }
}

}  // namespace

std::vector<std::string> files_in_jdk(const std::string& home, const std::string& name) {
  std::vector<std::string> paths;
  if (home.empty() || contains(name, "/")) return paths;
  for (const char* folder :
       {"lib/server", "lib", "lib/jli", "bin", "lib/client", "lib/minimal", "jre/lib/amd64/server", "jre/lib/amd64",
        "jre/lib/amd64/jli", "lib/amd64/server", "lib/amd64", "lib/amd64/jli", "jre/lib/aarch64/server",
        "jre/lib/aarch64", "jre/lib/aarch64/jli", "lib/aarch64/server", "lib/aarch64", "lib/aarch64/jli"}) {
    std::string path = std::filesystem::path(home) / folder / name;
    if (access(path.c_str(), F_OK) == 0) paths.push_back(std::move(path));
  }
  return paths;
}

FileStore::FileStore(SearchPaths paths)
    : paths_(std::move(paths)),
      settings_(symbols::Settings::with_store(paths_.debug_folders, paths_.uses_debuginfod)) {}

Result<Binary>& FileStore::open(const std::string& path) {
  const auto known = binaries_.find(path);
  if (known != binaries_.end()) return known->second;
  return binaries_.emplace(path, Binary::open(path, settings_)).first->second;
}

LibraryFinder::LibraryFinder(const Crash& crash, FileStore& store) : crash_(crash), store_(store) {
  for (const Module& module : crash.modules) modules_by_stem_.emplace(library_stem(base_name(module.path)), &module);
}

std::vector<const Module*> LibraryFinder::modules_named(const std::string& name) const {
  std::vector<const Module*> exact;
  std::vector<const Module*> similar;
  auto [at, end] = modules_by_stem_.equal_range(library_stem(name));
  for (; at != end && exact.size() + similar.size() < 8 * kMaxCopies; ++at) {
    (base_name(at->second->path) == name ? exact : similar).push_back(at->second);
  }
  // A line outside the map may name a link to the mapped file, and has less to check against.
  const auto is_mapped = [](const Module* module) { return !module->ranges.empty(); };
  if (std::any_of(exact.begin(), exact.end(), is_mapped)) {
    std::erase_if(exact, std::not_fn(is_mapped));
    return exact;
  }
  std::erase_if(similar, std::not_fn(is_mapped));
  return similar.empty() ? exact : similar;
}

std::string LibraryFinder::matching_jdk() {
  if (matching_jdk_) return *matching_jdk_;
  for (const std::string& home : store_.paths().installed_jdks) {
    for (const std::string& path : files_in_jdk(home, "libjvm.so")) {
      const Result<Binary>& libjvm = store_.open(path);
      if (libjvm && !verify_vm_version(*libjvm, crash_).agrees_in.empty()) return matching_jdk_.emplace(home);
    }
  }
  return matching_jdk_.emplace();
}

// A small library of another release can pass every check of its own, and still have other lines.
bool LibraryFinder::is_of_another_jdk(const std::string& path) {
  for (const char* way : {"/server/libjvm.so", "/../server/libjvm.so", "/../lib/server/libjvm.so",
                          "/../jre/lib/amd64/server/libjvm.so", "/../../../jre/lib/amd64/server/libjvm.so",
                          "/../jre/lib/aarch64/server/libjvm.so", "/../../../jre/lib/aarch64/server/libjvm.so"}) {
    const Result<Binary>& libjvm = store_.open(folder_of(path) + way);
    if (!libjvm || path.ends_with("/libjvm.so")) continue;
    return !verify_vm_version(*libjvm, crash_).contradiction.empty();
  }
  return false;
}

std::vector<std::string> LibraryFinder::places_for(const std::string& name, const Module* module) {
  std::vector<std::string> names{name};
  if (module != nullptr) append(names, {std::string(base_name(module->path))});
  std::vector<std::string> places = files_in_jdk(store_.paths().jdk, name);
  const bool is_in_given_jdk = !places.empty();
  const auto search = [&](const char* ending) {
    for (const std::string& each : names) append(places, store_.settings().store->files_named(each + ending));
  };
  search("");
  if (!is_in_given_jdk && module != nullptr) append(places, {module->path});
  search(".debug");
  search(".debuginfo");
  return places;
}

Library LibraryFinder::find_one(const std::string& name, const Module* module, const std::vector<NativeFrame>& frames) {
  Library library{.name = name};
  const auto consider = [&](const std::string& path) {
    if (library.binary != nullptr && library.binary->has_code() && !library.agrees_in.empty()) return;
    Result<Binary>& binary = store_.open(path);
    if (!binary) return library.rejections.push_back(binary.error().message);
    Verdict verdict = verify(*binary, crash_, module, frames);
    if (verdict.contradiction.empty() && is_of_another_jdk(path)) verdict.contradiction = "it belongs to another JDK";
    if (!verdict.contradiction.empty()) {
      library.state = Library::State::refused;
      library.rejections.push_back(quote(path) + " is not the file that ran: " + verdict.contradiction);
    } else if (library.binary == nullptr || verdict.agrees_in.size() > library.agrees_in.size()) {
      library.binary = &*binary;
      library.agrees_in = std::move(verdict.agrees_in);
    }
  };
  const std::vector<std::string> places = places_for(name, module);
  std::for_each(places.begin(), places.end(), consider);
  if (library.binary == nullptr && store_.paths().jdk.empty()) {
    for (const std::string& path : files_in_jdk(matching_jdk(), name)) {
      if (std::find(places.begin(), places.end(), path) == places.end()) consider(path);
    }
  }
  if (library.binary != nullptr) {
    library.state = library.agrees_in.empty() ? Library::State::unverified : Library::State::verified;
  } else if (library.rejections.empty()) {
    library.rejections.emplace_back("the log does not say where it was");
  }
  return library;
}

Library LibraryFinder::find(const std::string& name, const std::vector<const Module*>& modules,
                            const std::vector<NativeFrame>& frames) {
  if (modules.empty()) return find_one(name, nullptr, frames);
  Library best = find_one(name, modules[0], frames);
  for (size_t i = 1; i < std::min(modules.size(), kMaxCopies); ++i) {
    Library other = find_one(name, modules[i], frames);
    if (other.binary == nullptr) {
      if (best.binary == nullptr) append(best.rejections, other.rejections);
    } else if (best.binary == nullptr) {
      best = std::move(other);
    } else if (best.binary->file().bytes() != other.binary->file().bytes()) {
      return {.name = name,
              .state = Library::State::refused,
              .rejections = {"the process had both " + quote(modules[0]->path) + " and " + quote(modules[i]->path) +
                             ", and the log does not tell which one its frames are in"}};
    }
  }
  return best;
}

}  // namespace hotseam::hs_err
