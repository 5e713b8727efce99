// Finds the text of a frame's source file in the folders, jars and zips that the user named, and nowhere else.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "profile/view.hpp"

namespace hotseam::output::source {

struct SourceFile {
  std::string path;                // within its folder or archive
  std::vector<std::string> lines;  // valid UTF-8 with no line ends, and no control character but tab
};

struct Limits {
  size_t file_bytes = size_t{4} << 20;
  size_t text_bytes = size_t{256} << 20;  // of all the files that are read
  size_t names = 2'000'000;               // of files, folders and archive entries in all places
};

class SourceFinder {
 public:
  // `java_home` is the recorded JVM's, where the place "jdk" is looked for.
  static Result<SourceFinder> open(const std::vector<std::string>& places, std::string_view java_home,
                                   const Limits& limits = {});

  SourceFinder(SourceFinder&& other) noexcept;
  SourceFinder& operator=(SourceFinder&& other) noexcept;
  ~SourceFinder();

  // `file` is one of the profile's. The same file gives the same pointer; null if it is not found or cannot be told
  // from another.
  const SourceFile* find(const Function& function, std::string_view file);

  // About the files that were asked for and not given, one sentence each.
  std::vector<std::string> caveats() const;

 private:
  struct State;
  explicit SourceFinder(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace hotseam::output::source
