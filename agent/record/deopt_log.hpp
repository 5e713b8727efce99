#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "log/xlog.hpp"
#include "recording/writer.hpp"

namespace hotseam::agent {

// A deoptimization, as the writer thread has it.
struct DeoptEvent {
  DeoptKind kind;
  uint64_t site;
  uint32_t compile_id;
  std::string_view reason;
  std::string_view detail;
  std::string_view values;  // as RebuiltFrames writes them
};

// Writes the lines of the tag `deoptimization`. It remembers methods and sites only if an output wants those lines.
class DeoptLog {
 public:
  bool is_wanted() const { return is_wanted_; }

  void define_method(uint64_t id, std::string_view class_name, std::string_view name, std::string_view signature,
                     std::string_view source_file);
  void define_site(uint64_t id, Tier tier, bool osr, std::span<const recording::Writer::Frame> frames);

  void forget_all_but(const recording::Definitions& kept) {
    std::erase_if(methods_, [&](const auto& method) { return !kept.methods.contains(method.first); });
    std::erase_if(sites_, [&](const auto& site) { return !kept.sites.contains(site.first); });
  }

  // `thread` is empty if it is not known.
  void write(const DeoptEvent& event, const xlog::Origin& origin, std::string_view thread) const;

 private:
  struct Method {
    std::string name;
    std::string source_file;
  };
  struct Site {
    Tier tier;
    bool osr;
    std::vector<recording::Writer::Frame> frames;
  };

  void append_place(std::string& line, const recording::Writer::Frame& frame, bool with_bci) const;
  std::string headline(const DeoptEvent& event, const Site& site, std::string_view thread) const;

  bool is_wanted_ =
      xlog::enabled(xlog::Level::info, "deoptimization") || xlog::enabled(xlog::Level::trace, "deoptimization+oops");
  std::unordered_map<uint64_t, Method> methods_;
  std::unordered_map<uint64_t, Site> sites_;
};

}  // namespace hotseam::agent
