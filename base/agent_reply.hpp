// How the command line talks to the agent. It writes a command into a file in the JVM's /tmp and loads the agent with
// "request=PATH"; the agent puts its reply in the command's place. The JVM's own channel takes only short options, and
// gives back no text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/int_codec.hpp"

namespace hotseam {

constexpr std::string_view kRequestOption = "request=";
// As status, but first waits for a run that is writing its output.
constexpr std::string_view kAwaitCommand = "await";
// In the error of a stop or a dump that did all but the conversion.
constexpr std::string_view kNotConverted = " was not written; run hotseam convert on ";
constexpr size_t kLongestRequest = 1 << 20;

// The command line's own files in the JVM's /tmp. It makes the output of a recording there by itself.
constexpr std::string_view kExchangePrefix = "/tmp/.hotseam-exchange-";

inline bool is_exchange_file(std::string_view path) {
  return path.starts_with(kExchangePrefix) && path.find('/', kExchangePrefix.size()) == std::string_view::npos;
}

struct RunFacts {
  uint64_t number = 0;  // counts the JVM's runs from 1; 0 if none is on, and then the paths are the last one's
  std::string recording_path;
  std::string output_path;
  std::vector<std::string> view_flags;

  bool operator==(const RunFacts&) const = default;
};

struct AgentReply {
  static constexpr std::string_view kMagic{"\0hotseam reply 1", 16};

  bool succeeded = false;
  std::string text;  // the answer or the error
  RunFacts run;      // after the command

  bool operator==(const AgentReply&) const = default;

  std::string encode() const {
    IntWriter out;
    out.put(succeeded ? 1 : 0);
    out.put_bytes(text);
    out.put(run.number);
    out.put_bytes(run.recording_path);
    out.put_bytes(run.output_path);
    out.put(run.view_flags.size());
    for (const std::string& flag : run.view_flags) out.put_bytes(flag);
    out.put_bytes(kMagic);
    return std::string(kMagic) + out.take();
  }

  static std::optional<AgentReply> decode(std::string_view bytes) {
    if (!bytes.starts_with(kMagic)) return std::nullopt;
    IntReader in(bytes.substr(kMagic.size()));
    AgentReply reply;
    reply.succeeded = in.get() != 0;
    reply.text = in.get_bytes();
    reply.run.number = in.get();
    reply.run.recording_path = in.get_bytes();
    reply.run.output_path = in.get_bytes();
    reply.run.view_flags.resize(in.get_count());
    for (std::string& flag : reply.run.view_flags) flag = in.get_bytes();
    if (in.get_bytes() != kMagic) return std::nullopt;
    return reply;
  }
};

}  // namespace hotseam
