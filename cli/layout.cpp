#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <memory>

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/flags/commands.hpp"
#include "hotspot/heap/remote_jvm.hpp"

namespace hotseam::cli {
namespace {

using hotspot::ClassLayout;
using hotspot::LoadedClass;
using hotspot::ObjectFormat;

struct LayoutArguments {
  std::string pid;
  std::string class_name;
};

std::string dotted(std::string_view class_name) {
  std::string name = printable(class_name);
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

// A hidden class is "Name+0x1234" to the JVM, and "Name/0x1234" to Class.getName().
bool is_named(const LoadedClass& loaded, const std::string& wanted) {
  std::string name = dotted(loaded.name);
  if (name == wanted) return true;
  if (const size_t plus = name.rfind("+0x"); plus != std::string::npos) name[plus] = '.';
  return name == wanted;
}

// The name without its package counts first, so that "HashMap" leads to java.util.HashMap.
std::string suggest_class(std::string_view wanted, const std::vector<LoadedClass>& classes) {
  const auto simple = [](std::string_view name) { return name.substr(name.rfind('.') + 1); };
  std::map<std::string, std::vector<std::string>, std::less<>> by_simple_name;
  for (const LoadedClass& loaded : classes) {
    const std::string name = dotted(loaded.name);
    by_simple_name[std::string(simple(name))].push_back(name);
  }
  auto found = by_simple_name.find(simple(wanted));
  if (found == by_simple_name.end()) {
    std::vector<std::string_view> simple_names;
    simple_names.reserve(by_simple_name.size());
    for (const auto& entry : by_simple_name) simple_names.emplace_back(entry.first);
    const std::optional<std::string_view> meant = near_match(simple(wanted), simple_names);
    if (!meant) return "";
    found = by_simple_name.find(*meant);
  }
  return "; did you mean " + quote(nearest(wanted, {found->second.begin(), found->second.end()})) + "?";
}

// "[[I" as "int[][]".
std::string java_type(std::string_view descriptor) {
  static const std::map<std::string_view, std::string_view> kPrimitives{
      {"Z", "boolean"}, {"B", "byte"},  {"C", "char"}, {"S", "short"},
      {"I", "int"},     {"F", "float"}, {"J", "long"}, {"D", "double"}};
  std::string brackets;
  for (; descriptor.starts_with('['); descriptor.remove_prefix(1)) brackets += "[]";
  if (descriptor.starts_with('L') && descriptor.ends_with(';')) {
    return dotted(descriptor.substr(1, descriptor.size() - 2)) + brackets;
  }
  const auto primitive = kPrimitives.find(descriptor);
  return printable(primitive != kPrimitives.end() ? primitive->second : descriptor) + brackets;
}

std::string field_text(const ClassLayout& layout, const ClassLayout::Member& field) {
  const bool is_reference = field.descriptor.starts_with('L') || field.descriptor.starts_with('[');
  const bool is_mapped = std::any_of(layout.oop_maps.begin(), layout.oop_maps.end(), [&](const auto& map) {
    return field.offset >= map.first && field.offset <= map.second;
  });
  return java_type(field.descriptor) + " " + printable(field.name) +
         (field.holder != layout.name ? "  (from " + dotted(field.holder) + ")" : "") +
         (field.is_injected ? "  (injected by the JVM)" : "") +
         (is_reference && !is_mapped ? "  (not in the oop maps)" : "");
}

std::string layout_text(const ClassLayout& layout, const ObjectFormat& format) {
  if (layout.is_interface) return "interface " + dotted(layout.name) + "\nit has no instances of its own\n";

  std::string table = "offset  size  contents\n";
  uint32_t end = 0;
  uint32_t padding = 0;
  const auto add_row = [&](uint32_t size, const std::string& contents) {
    const auto column = [](uint32_t number, size_t width) {
      const std::string digits = std::to_string(number);
      return std::string(width - std::min(width, digits.size()), ' ') + digits + "  ";
    };
    if (size != 0) table += column(end, 6) + column(size, 4) + contents + "\n";
    end += size;
  };
  const auto pad_to = [&](uint32_t offset) {
    padding += offset - end;
    add_row(offset - end, "(padding)");
  };
  add_row(ObjectFormat::kMarkSize,
          format.class_pointer_size == 0 ? "(header: mark word with class pointer)" : "(header: mark word)");
  add_row(format.class_pointer_size, "(header: class pointer)");
  for (const ClassLayout::Member& field : layout.fields) {
    pad_to(field.offset);
    add_row(field.size, field_text(layout, field));
  }
  pad_to(layout.instance_size);

  std::string text = "class " + dotted(layout.name) + "\n";
  text += "superclass: " + (layout.super.empty() ? "none" : dotted(layout.super)) + "\n";
  text += "instance size: " + std::to_string(layout.instance_size) + " bytes (header " +
          std::to_string(format.header_size()) + ", fields " + std::to_string(end - format.header_size() - padding) +
          ", padding " + std::to_string(padding) + ")\n";
  if (layout.name == "java/lang/Class") text += "each instance is followed by the static fields of its class\n";
  if (layout.name == "jdk/internal/vm/StackChunk") text += "each instance is followed by the frames that it holds\n";
  text += table + "non-static oop maps:";
  for (const auto& [first, last] : layout.oop_maps) text += " " + std::to_string(first) + "-" + std::to_string(last);
  return text + (layout.oop_maps.empty() ? " none\n" : "\n");
}

// Each distinct layout, with the number of classes that have it. Null if one could not be read.
std::optional<std::map<std::string, size_t>> layouts_named(const hotspot::RemoteJvm& jvm, const std::string& wanted,
                                                           const std::vector<LoadedClass>& classes) {
  std::map<std::string, size_t> layouts;
  for (const LoadedClass& loaded : classes) {
    if (!is_named(loaded, wanted)) continue;
    const std::optional<ClassLayout> layout = jvm.layout_of(loaded);
    if (!layout) return std::nullopt;
    ++layouts[layout_text(*layout, jvm.format())];
  }
  return layouts;
}

Result<int> print_layouts(const std::map<std::string, size_t>& layouts) {
  size_t total = 0;
  for (const auto& entry : layouts) total += entry.second;
  std::string text;
  for (const auto& [layout, count] : layouts) {
    if (!text.empty()) text += "\n";
    if (total > 1) text += std::to_string(count) + " of " + std::to_string(total) + " loaded classes of this name:\n";
    text += layout;
  }
  if (!write_all(STDOUT_FILENO, text)) return system_error("cannot write to standard output");
  return 0;
}

Result<int> show_layout(const LayoutArguments& arguments) {
  if (arguments.class_name.empty()) return Error{"name a process and a class: hotseam layout PID CLASS"};
  pid_t pid = 0;
  const char* end = arguments.pid.data() + arguments.pid.size();
  if (std::from_chars(arguments.pid.data(), end, pid).ptr != end || pid <= 0) {
    return Error{quote(arguments.pid) + " is no process id; jps or ps lists the JVMs"};
  }
  const std::string wanted = dotted(arguments.class_name);
  if (wanted.find('[') != std::string::npos) {
    return Error{quote(arguments.class_name) + " is an array, which has no fields; name the class of its elements"};
  }
  const Result<hotspot::RemoteJvm> jvm = hotspot::RemoteJvm::open(pid);
  if (!jvm) return jvm.error();

  // The JVM keeps running, and a walk that meets a class being unloaded can fail, or miss its neighbours.
  constexpr int kTries = 5;
  bool was_missed = false;
  for (int i = 0; i < kTries; ++i) {
    const auto classes = jvm->classes();
    const auto layouts = classes ? layouts_named(*jvm, wanted, *classes) : std::nullopt;
    if (!layouts) continue;
    if (!layouts->empty()) return print_layouts(*layouts);
    if (!std::exchange(was_missed, true)) continue;
    return Error{"process " + std::to_string(pid) + " has not loaded " + quote(arguments.class_name) +
                 ", and loads a class only at its first use" + suggest_class(wanted, *classes)};
  }
  return Error{"cannot read the classes of process " + std::to_string(pid) +
               ": it has ended, keeps unloading them, or is not JDK 8, 11, 17, 21 or 25; try again"};
}

}  // namespace

Action define_layout(Command command) {
  const auto arguments = std::make_shared<LayoutArguments>();
  command.add_operand("PID", arguments->pid, "A running JVM, which needs no agent");
  command.add_operand("CLASS", arguments->class_name, "A class that it has loaded, such as 'java.util.HashMap$Node'");
  return [arguments] { return show_layout(*arguments); };
}

}  // namespace hotseam::cli
