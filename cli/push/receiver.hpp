// An OTLP/HTTP receiver, reached through libcurl.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace hotseam::cli {

struct Answer {
  enum class Kind : uint8_t {
    taken,
    refused,  // in whole or in part, and for good
    try_later,
  };

  Kind kind = Kind::taken;
  std::string reason;  // printable, and with no header's value in it
  uint64_t status = 0;
  uint64_t asked_wait_ms = 0;
};

class Receiver {
 public:
  // Takes the rest from the OTEL_EXPORTER_OTLP_ variables.
  static Result<Receiver> open(const std::string& url);

  Answer post(std::string_view gzipped_request);

 private:
  std::string without_secrets(std::string text) const;

  std::shared_ptr<void> headers_;
  std::shared_ptr<void> handle_;
  std::vector<std::string> secrets_;
};

// Doubles from a second up to a minute, less a random part, so that a fleet does not come back all at once.
uint64_t wait_before_retry_ms(uint64_t failures, const Answer& answer);

}  // namespace hotseam::cli
