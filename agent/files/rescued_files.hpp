#pragma once

#include <vector>

#include "base/file.hpp"

namespace hotseam::agent {

// The files of the loaded libraries that have been deleted or replaced, as long as this lives. Netty, SQLite and others
// delete their JNI library as soon as it is loaded, and a package upgrade replaces libjvm.
class RescuedFiles {
 public:
  RescuedFiles();

  // The entry of the environment by which a child process finds them.
  std::string variable() const;

 private:
  std::vector<UniqueFd> files_;
};

}  // namespace hotseam::agent
