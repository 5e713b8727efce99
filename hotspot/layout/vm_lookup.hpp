#pragma once

#include <initializer_list>
#include <string>

#include "hotspot/layout/vm_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"

namespace hotseam::hotspot {

// Fills a layout from VMStructs, and remembers the first thing that was missing.
class VmLookup {
 public:
  using Kind = VmStructs::Kind;
  // The names that one thing has had, the latest first.
  using Names = std::initializer_list<std::string_view>;

  explicit VmLookup(const VmStructs& structs) : structs_(structs) {}

  template <class Layout>
  Result<Layout> if_complete(Layout layout) const {
    if (missing_.empty()) return layout;
    return Error{"this JVM does not describe " + missing_ + "; hotseam knows HotSpot of JDK 8 to 27"};
  }

  // Empty if nothing was.
  const std::string& missing() const { return missing_; }

  bool has(std::string_view field) const {
    return structs_.find(Kind::offset, field) || structs_.find(Kind::address, field);
  }

  std::optional<int64_t> optional(Kind kind, Names names) const {
    for (const std::string_view name : names) {
      if (const std::optional<int64_t> value = structs_.find(kind, name)) return value;
    }
    return std::nullopt;
  }

  Offset offset(Names names) { return static_cast<Offset>(required(Kind::offset, names)); }
  Offset size(Names names) { return static_cast<Offset>(required(Kind::size, names)); }
  Address address(Names names) { return required(Kind::address, names); }
  int64_t constant(Names names) { return required(Kind::constant, names); }

  BlobPart part(std::string_view pointer, Names offsets) {
    return has(pointer) ? BlobPart{.pointer = offset({pointer})} : BlobPart{.offset = offset(offsets)};
  }

 private:
  int64_t required(Kind kind, Names names) {
    const std::optional<int64_t> value = optional(kind, names);
    if (!value && missing_.empty()) missing_ = *names.begin();
    return value.value_or(0);
  }

  const VmStructs& structs_;
  std::string missing_;
};

}  // namespace hotseam::hotspot
