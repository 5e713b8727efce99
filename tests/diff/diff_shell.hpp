#pragma once

#include <sys/wait.h>

#include "base/file.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::test {

struct DiffShell {
  int run(const std::string& arguments) {
    const std::string command =
        "cd '" + dir.path() + "' && HOTSEAM_CACHE=cache '" HOTSEAM_PROGRAM "' >out 2>err " + arguments;
    const int status = std::system(command.c_str());
    out = test::contents_of(dir / "out");
    err = test::contents_of(dir / "err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  test::ScratchDir dir;
  std::string out, err;
};

}  // namespace hotseam::test
