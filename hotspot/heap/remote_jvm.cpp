#include "hotspot/heap/remote_jvm.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "unwind/common/dynamic_symbols.hpp"

namespace hotseam::hotspot {
namespace {

using unwind::RemoteMemory;

class RemoteLibrary final : public VmStructs::Library {
 public:
  RemoteLibrary(const RemoteMemory& memory, const unwind::ModuleImage& image)
      : memory_(memory), symbols_(memory, image) {}

  uint64_t address_of(const std::string& symbol) override { return symbols_.find(symbol); }
  bool copy(uint64_t address, void* buffer, size_t size) override { return memory_.copy(address, buffer, size); }
  std::optional<std::string_view> c_string(uint64_t address) override {
    std::optional<std::string> text = memory_.c_string(address);
    if (!text) return std::nullopt;
    return texts_.emplace_back(std::move(*text));
  }

 private:
  const RemoteMemory& memory_;
  unwind::DynamicSymbols<RemoteMemory> symbols_;
  std::deque<std::string> texts_;
};

Result<ClassMetadata> metadata_in(const RemoteMemory& memory, const unwind::ModuleImage& libjvm) {
  RemoteLibrary library(memory, libjvm);
  const Result<VmStructs> structs = VmStructs::of(library);
  return structs ? read_class_metadata(*structs) : structs.error();
}

// Fields lie between the header and the end, and do not overlap.
bool fields_fit(const ClassLayout& layout, uint64_t header_size) {
  uint64_t end = header_size;
  for (const ClassLayout::Member& field : layout.fields) {
    if (field.offset < end || field.size == 0) return false;
    end = uint64_t{field.offset} + field.size;
  }
  return end <= layout.instance_size;
}

}  // namespace

Result<RemoteJvm> RemoteJvm::open(pid_t pid) {
  const RemoteMemory memory(pid);
  const auto libraries = memory.libraries_named("libjvm.so");
  if (!libraries) return libraries.error();

  const std::string process = "process " + std::to_string(pid);
  Error problem{process + " is not a JVM: it has not loaded libjvm.so; jps or ps lists the JVMs"};
  // The file may also be mapped as mere data.
  for (const unwind::ModuleImage& libjvm : *libraries) {
    const Result<ClassMetadata> metadata = metadata_in(memory, libjvm);
    if (!metadata) {
      problem = Error{process + ": " + metadata.error().message};
      continue;
    }
    // The flags are settled by the time the first class is loaded.
    const bool has_classes = unwind::read_word(memory, metadata->object_class).value_or(0) != 0;
    const std::optional<ObjectFormat> format = has_classes ? read_object_format(memory, metadata->flags) : std::nullopt;
    if (format) return RemoteJvm(memory, *metadata, *format);
    return Error{"the JVM in " + process + " has not started yet, or has just ended; try again"};
  }
  return problem;
}

std::optional<bool> RemoteJvm::flag(std::string_view name) const {
  const VmLayout::Flags& flags = metadata_.flags;
  Reads in(memory_);
  const uint64_t count = std::min<uint64_t>(in.word(flags.count), 1 << 14);
  const Address table = in.word(flags.table);
  for (uint64_t i = 0; i < count && in.ok(); ++i) {
    const Address entry = table + i * flags.size;
    if (memory_.c_string(in.word(entry + flags.name)) != name) continue;
    const bool value = in.u8(in.word(entry + flags.value)) != 0;
    if (in.ok()) return value;
  }
  return std::nullopt;
}

std::string RemoteJvm::text(Reads<RemoteMemory>& in, TextRef text) const {
  std::optional<std::string> bytes = memory_.text(text);
  if (!bytes || bytes->empty()) in.fail();
  return std::move(bytes).value_or("");
}

std::optional<std::vector<LoadedClass>> RemoteJvm::classes() const {
  Reads in(memory_);
  std::vector<LoadedClass> classes;
  std::unordered_set<Address> seen;
  for_each_class(in, metadata_, [&](Address address) {
    if (!seen.insert(address).second) in.fail();
    classes.push_back({address, text(in, ClassView(in, metadata_, address).name())});
  });
  return in.ok() && !classes.empty() ? std::optional(std::move(classes)) : std::nullopt;
}

std::optional<ClassLayout> RemoteJvm::read_layout(Address address) const {
  constexpr size_t kMostParts = 1 << 20;  // superclasses and fields
  Reads in(memory_);
  const ClassView view(in, metadata_, address);
  ClassLayout layout{
      .name = text(in, view.name()), .is_interface = view.is_interface(), .instance_size = view.instance_size()};
  if (const Address super = view.super()) layout.super = text(in, ClassView(in, metadata_, super).name());
  view.for_each_oop_map([&](OopMap map) {
    const uint64_t end = map.offset + uint64_t{map.count} * format_.reference_size;
    if (map.count == 0 || end > layout.instance_size) in.fail();
    layout.oop_maps.emplace_back(map.offset, end - format_.reference_size);
  });

  for (size_t parts = 0; address != 0 && in.ok(); ++parts) {
    if (parts > kMostParts) return std::nullopt;
    const ClassView holder(in, metadata_, address);
    const std::string holder_name = text(in, holder.name());
    holder.for_each_field([&](const Field& field) {
      ++parts;
      if (field.is_static) return;
      const std::string descriptor = text(in, field.descriptor);
      layout.fields.push_back({holder_name, text(in, field.name), descriptor, field.offset,
                               format_.size_of(descriptor[0]), field.is_injected});
    });
    address = holder.super();
  }
  std::sort(layout.fields.begin(), layout.fields.end(), [](auto& a, auto& b) { return a.offset < b.offset; });
  return in.ok() && fields_fit(layout, format_.header_size()) ? std::optional(std::move(layout)) : std::nullopt;
}

std::optional<ClassLayout> RemoteJvm::layout_of(const LoadedClass& loaded) const {
  // Memory that changed under the reader does not read the same twice.
  std::optional<ClassLayout> layout = read_layout(loaded.address);
  if (!layout || layout->name != loaded.name || layout != read_layout(loaded.address)) return std::nullopt;
  return layout;
}

}  // namespace hotseam::hotspot
