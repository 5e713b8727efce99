// The classes of a JVM in another process, which keeps running.
#pragma once

#include <string>
#include <vector>

#include "hotspot/heap/class_view.hpp"
#include "unwind/remote_memory.hpp"

namespace hotseam::hotspot {

// Names are the JVM's own bytes, as in "java/lang/String".
struct LoadedClass {
  Address address = 0;
  std::string name;
};

struct ClassLayout {
  struct Member {
    std::string holder;
    std::string name;
    std::string descriptor;
    uint32_t offset = 0;
    uint32_t size = 0;
    bool is_injected = false;

    bool operator==(const Member&) const = default;
  };

  std::string name;
  std::string super;  // empty for java.lang.Object
  bool is_interface = false;
  uint32_t instance_size = 0;
  std::vector<Member> fields;  // by offset; not static, and with inherited ones
  // The offsets of the first and last reference of each.
  std::vector<std::pair<uint32_t, uint32_t>> oop_maps;

  bool operator==(const ClassLayout&) const = default;
};

class RemoteJvm {
 public:
  static Result<RemoteJvm> open(pid_t pid);

  const ObjectFormat& format() const { return format_; }
  // The value of a boolean -XX flag.
  std::optional<bool> flag(std::string_view name) const;

  // These two fail if the JVM ends, or unloads or redefines a class, just then. Another try may succeed.
  std::optional<std::vector<LoadedClass>> classes() const;
  std::optional<ClassLayout> layout_of(const LoadedClass& loaded) const;

 private:
  RemoteJvm(unwind::RemoteMemory memory, const ClassMetadata& metadata, ObjectFormat format)
      : memory_(memory), metadata_(metadata), format_(format) {}

  std::optional<ClassLayout> read_layout(Address address) const;
  std::string text(Reads<unwind::RemoteMemory>& in, TextRef text) const;

  unwind::RemoteMemory memory_;
  ClassMetadata metadata_;
  ObjectFormat format_;
};

}  // namespace hotseam::hotspot
