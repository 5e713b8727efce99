// A web server on 127.0.0.1 that knows just enough to play debuginfod.
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>

#include <atomic>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "base/file.hpp"

namespace hotseam::test {

class LoopbackServer {
 public:
  // Serves one file; any other path gets a 404. With no contents, a request for the file is never answered.
  LoopbackServer(std::string path, std::string contents) : path_(std::move(path)), contents_(std::move(contents)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 8) != 0 ||
        getsockname(listener_.get(), generic, &size) != 0) {
      throw std::runtime_error(system_error("cannot listen on the loopback interface").message);
    }
    url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    thread_ = std::thread([this] { serve(); });
  }
  ~LoopbackServer() {
    shutdown(listener_.get(), SHUT_RDWR);
    thread_.join();
  }

  const std::string& url() const { return url_; }
  int connections() const { return connections_; }

 private:
  void serve() {
    std::vector<UniqueFd> kept_waiting;
    while (UniqueFd client{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      ++connections_;
      std::string request;
      for (char byte = 0; !request.ends_with("\r\n\r\n") && recv(client.get(), &byte, 1, 0) == 1;) request += byte;
      const bool is_known = request.starts_with("GET " + path_ + " ");
      if (is_known && contents_.empty()) {
        kept_waiting.push_back(std::move(client));
        continue;
      }
      const std::string body = is_known ? contents_ : "";
      const std::string response = std::string("HTTP/1.1 ") + (body.empty() ? "404 Not Found" : "200 OK") +
                                   "\r\nConnection: close\r\nContent-Length: " + std::to_string(body.size()) +
                                   "\r\n\r\n" + body;
      send(client.get(), response.data(), response.size(), MSG_NOSIGNAL);
    }
  }

  const std::string path_;
  const std::string contents_;
  UniqueFd listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::string url_;
  std::atomic<int> connections_ = 0;
  std::thread thread_;
};

}  // namespace hotseam::test
