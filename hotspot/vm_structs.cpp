#include "hotspot/vm_structs.hpp"

#include <dlfcn.h>

#include <cstring>
#include <string>

namespace hotseam::hotspot {
namespace {

// One exported table. Further exports give its stride and the offset of each column.
class Table {
 public:
  Table(void* libjvm, std::string name, std::string& missing)
      : libjvm_(libjvm), prefix_("gHotSpotVM" + std::move(name)), missing_(missing) {}

  uint64_t column(const std::string& name) { return exported("Entry" + name + "Offset"); }

  // Rows end at one whose `name_column` is null.
  template <class Visitor>
  void for_each_row(uint64_t name_column, Visitor visit) {
    const uint64_t stride = exported("EntryArrayStride");
    const auto* row = reinterpret_cast<const char*>(exported("s"));
    if (!missing_.empty() || row == nullptr) return;
    for (; cell<const char*>(row, name_column) != nullptr; row += stride)
      visit(row, cell<const char*>(row, name_column));
  }

  template <class T>
  static T cell(const char* row, uint64_t column) {
    T value;
    std::memcpy(&value, row + column, sizeof value);
    return value;
  }

 private:
  uint64_t exported(const std::string& suffix) {
    const auto* value = static_cast<const uint64_t*>(dlsym(libjvm_, (prefix_ + suffix).c_str()));
    if (value == nullptr && missing_.empty()) missing_ = prefix_ + suffix;
    return value != nullptr ? *value : 0;
  }

  void* libjvm_;
  std::string prefix_;
  std::string& missing_;
};

}  // namespace

Result<VmStructs> VmStructs::of(void* libjvm) {
  std::vector<Entry> entries;
  std::string missing;

  Table fields(libjvm, "Struct", missing);
  const uint64_t field_name = fields.column("FieldName");
  const uint64_t is_static = fields.column("IsStatic");
  const uint64_t offset = fields.column("Offset");
  const uint64_t address = fields.column("Address");
  fields.for_each_row(fields.column("TypeName"), [&](const char* row, const char* type) {
    const bool has_address = Table::cell<int32_t>(row, is_static) != 0;
    entries.push_back({has_address ? Kind::address : Kind::offset, type, Table::cell<const char*>(row, field_name),
                       Table::cell<int64_t>(row, has_address ? address : offset)});
  });

  Table types(libjvm, "Type", missing);
  const uint64_t size = types.column("Size");
  types.for_each_row(types.column("TypeName"), [&](const char* row, const char* type) {
    entries.push_back({Kind::size, type, {}, Table::cell<int64_t>(row, size)});
  });

  Table constants(libjvm, "IntConstant", missing);
  const uint64_t value = constants.column("Value");
  constants.for_each_row(constants.column("Name"), [&](const char* row, const char* name) {
    entries.push_back({Kind::constant, name, {}, Table::cell<int32_t>(row, value)});
  });

  if (!missing.empty()) return Error{"this JVM does not export " + missing + "; hotseam needs HotSpot"};
  return VmStructs(std::move(entries));
}

std::optional<int64_t> VmStructs::find(Kind kind, std::string_view name) const {
  const size_t split = kind == Kind::offset || kind == Kind::address ? name.rfind("::") : std::string_view::npos;
  const std::string_view type = name.substr(0, split);
  const std::string_view field = split == std::string_view::npos ? std::string_view() : name.substr(split + 2);
  for (const Entry& entry : entries_) {
    if (entry.kind == kind && entry.field == field && entry.type == type) return entry.value;
  }
  return std::nullopt;
}

}  // namespace hotseam::hotspot
