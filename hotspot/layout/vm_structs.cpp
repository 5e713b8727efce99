#include "hotspot/layout/vm_structs.hpp"

#include <dlfcn.h>

#include <cstring>
#include <string>

namespace hotseam::hotspot {
namespace {

class OwnLibrary final : public VmStructs::Library {
 public:
  explicit OwnLibrary(void* handle) : handle_(handle) {}

  uint64_t address_of(const std::string& symbol) override {
    return reinterpret_cast<uint64_t>(dlsym(handle_, symbol.c_str()));
  }
  bool copy(uint64_t address, void* buffer, size_t size) override {
    std::memcpy(buffer, reinterpret_cast<const void*>(address), size);
    return true;
  }
  std::optional<std::string_view> c_string(uint64_t address) override { return reinterpret_cast<const char*>(address); }

 private:
  void* handle_;
};

// One exported table. Further exports give its stride and the offset of each column.
class Table {
 public:
  Table(VmStructs::Library& libjvm, std::string name, std::string& problem)
      : libjvm_(libjvm), prefix_("gHotSpotVM" + std::move(name)), problem_(problem) {}

  uint64_t column(const std::string& name) { return exported("Entry" + name + "Offset"); }

  // Rows end at one whose `name_column` is null.
  template <class Visitor>
  void for_each_row(uint64_t name_column, Visitor visit) {
    constexpr int kMostRows = 1 << 14;
    const uint64_t stride = exported("EntryArrayStride");
    uint64_t row = exported("s");
    if (row == 0) return;
    for (int i = 0; problem_.empty() && cell<uint64_t>(row, name_column) != 0; ++i, row += stride) {
      if (i == kMostRows) return fail();
      visit(row, text(row, name_column));
    }
  }

  template <class T>
  T cell(uint64_t row, uint64_t column) {
    T value{};
    if (!libjvm_.copy(row + column, &value, sizeof value)) fail();
    return value;
  }

  std::string_view text(uint64_t row, uint64_t column) {
    const std::optional<std::string_view> text = libjvm_.c_string(cell<uint64_t>(row, column));
    if (!text) fail();
    return text.value_or("");
  }

 private:
  void fail() {
    if (problem_.empty()) problem_ = "this JVM's table " + prefix_ + "s cannot be read";
  }

  uint64_t exported(const std::string& suffix) {
    const uint64_t address = libjvm_.address_of(prefix_ + suffix);
    if (address == 0 && problem_.empty()) problem_ = "this JVM does not export " + prefix_ + suffix;
    return address != 0 ? cell<uint64_t>(address, 0) : 0;
  }

  VmStructs::Library& libjvm_;
  std::string prefix_;
  std::string& problem_;
};

}  // namespace

Result<VmStructs> VmStructs::of(void* libjvm) {
  OwnLibrary library(libjvm);
  return of(library);
}

Result<VmStructs> VmStructs::of(Library& libjvm) {
  std::vector<Entry> entries;
  std::string problem;

  Table fields(libjvm, "Struct", problem);
  const uint64_t field_name = fields.column("FieldName");
  const uint64_t is_static = fields.column("IsStatic");
  const uint64_t offset = fields.column("Offset");
  const uint64_t address = fields.column("Address");
  fields.for_each_row(fields.column("TypeName"), [&](uint64_t row, std::string_view type) {
    const bool has_address = fields.cell<int32_t>(row, is_static) != 0;
    entries.push_back({has_address ? Kind::address : Kind::offset, type, fields.text(row, field_name),
                       fields.cell<int64_t>(row, has_address ? address : offset)});
  });

  Table types(libjvm, "Type", problem);
  const uint64_t size = types.column("Size");
  types.for_each_row(types.column("TypeName"), [&](uint64_t row, std::string_view type) {
    entries.push_back({Kind::size, type, {}, types.cell<int64_t>(row, size)});
  });

  Table constants(libjvm, "IntConstant", problem);
  const uint64_t value = constants.column("Value");
  constants.for_each_row(constants.column("Name"), [&](uint64_t row, std::string_view name) {
    entries.push_back({Kind::constant, name, {}, constants.cell<int32_t>(row, value)});
  });

  if (!problem.empty()) return Error{problem + "; hotseam needs HotSpot"};
  return VmStructs(std::move(entries));
}

std::optional<int64_t> VmStructs::find(Kind kind, std::string_view name) const {
  // The subscript in "Type::_field[Other::index]" is part of the field's name.
  const bool is_field = kind == Kind::offset || kind == Kind::address;
  const size_t split = is_field ? name.rfind("::", name.find('[')) : std::string_view::npos;
  const std::string_view type = name.substr(0, split);
  const std::string_view field = split == std::string_view::npos ? std::string_view() : name.substr(split + 2);
  for (const Entry& entry : entries_) {
    if (entry.kind == kind && entry.field == field && entry.type == type) return entry.value;
  }
  return std::nullopt;
}

}  // namespace hotseam::hotspot
