#pragma once

#include <cstdlib>

namespace hotseam::test {

// While it lives, files act as on that kind of server. The program must link tests/mock_file_server.cpp.
class FileServer {
 public:
  explicit FileServer(const char* kind) { setenv("FILE_SERVER", kind, 1); }
  FileServer(const FileServer&) = delete;
  FileServer& operator=(const FileServer&) = delete;
  ~FileServer() { unsetenv("FILE_SERVER"); }
};

}  // namespace hotseam::test
