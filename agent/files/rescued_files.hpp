#pragma once

#include <vector>

#include "base/file.hpp"

namespace hotseam::agent {

// Holds open the files of loaded libraries that were deleted or replaced. Netty, SQLite and others delete their JNI
// library as soon as it is loaded, and a package upgrade replaces libjvm.
class RescuedFiles {
 public:
  RescuedFiles();

  // The entry of the environment by which a child process finds them.
  std::string variable() const;

 private:
  std::vector<UniqueFd> files_;
};

}  // namespace hotseam::agent
