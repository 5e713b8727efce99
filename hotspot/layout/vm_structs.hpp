// HotSpot's description of its own types, which it exports for the serviceability agent.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace hotseam::hotspot {

class VmStructs {
 public:
  enum class Kind : uint8_t { offset, address, size, constant };

  struct Entry {
    Kind kind;
    std::string_view type;  // for a constant, its whole name
    std::string_view field;
    int64_t value;
  };

  // A libjvm, in this process or another.
  class Library {
   public:
    // 0 if it exports no such symbol.
    virtual uint64_t address_of(const std::string& symbol) = 0;
    virtual bool copy(uint64_t address, void* buffer, size_t size) = 0;
    // The text must last as long as the VmStructs.
    virtual std::optional<std::string_view> c_string(uint64_t address) = 0;

   protected:
    ~Library() = default;
  };

  static Result<VmStructs> of(Library& libjvm);
  // Reads the tables of a libjvm in this process, given its dlopen handle.
  static Result<VmStructs> of(void* libjvm);
  explicit VmStructs(std::vector<Entry> entries) : entries_(std::move(entries)) {}

  // `name` is "Type::_field", a type's name for a size, or a constant's.
  std::optional<int64_t> find(Kind kind, std::string_view name) const;
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace hotseam::hotspot
