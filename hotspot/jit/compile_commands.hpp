// The commands of -XX:CompileCommand and -XX:CompileCommandFile that keep a method from the JIT.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hotseam::hotspot {

class CompileCommands {
 public:
  struct Method {
    std::string class_name;  // java/util/HashMap
    std::string name;
    std::string signature;
  };

  // A command on each line. Those of other kinds, and those that make no sense, are passed over.
  void add(std::string_view lines);

  bool is_empty() const { return commands_.empty(); }
  bool excludes(const Method& method) const;
  bool forbids_inlining(const Method& method) const;

 private:
  struct Command {
    std::string kind;
    Method pattern;
  };

  bool any(std::string_view kind, const Method& method) const;

  std::vector<Command> commands_;
};

}  // namespace hotseam::hotspot
