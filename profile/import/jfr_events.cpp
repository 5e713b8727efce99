#include "profile/import/jfr_events.hpp"

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"

namespace hotseam::input {
namespace {

using recording::Site;

std::vector<std::string_view> fields_of(const JfrType& type) {
  return type.fields.empty() ? std::vector<std::string_view>{} : split(type.fields, ' ');
}

// JFR has no names of files. This is right for nearly all classes that were written in Java.
std::string likely_source_file(std::string_view class_name) {
  const std::string_view outer = class_name.substr(0, class_name.find('$', class_name.rfind('/') + 2));
  return outer.empty() ? "" : std::string(outer.substr(outer.rfind('/') + 1)) + ".java";
}

class ExportParser {
 public:
  explicit ExportParser(std::string_view bytes) : in_(bytes) {
    for (const JfrType& type : kJfrTypes) fields_.push_back(fields_of(type));
  }

  std::optional<JfrEvents> parse() && {
    enum class Tag : uint8_t { text, method, stack, thread, event, type, end };
    while (in_.ok()) {
      switch (in_.fixed<Tag>()) {
        case Tag::text:
          out_.texts.emplace_back(in_.bytes(in_.uleb128()));
          break;
        case Tag::method:
          add_method();
          break;
        case Tag::stack:
          add_stack();
          break;
        case Tag::thread:
          out_.threads.push_back({in_.uleb128(), index_in(out_.texts), in_.uleb128() != 0});
          break;
        case Tag::event:
          add_event();
          break;
        case Tag::type:
          out_.type_names.insert(std::pair{in_.uleb128(), index_in(out_.texts)});
          break;
        case Tag::end:
          return std::move(*this).finish();
        default:
          in_.fail();
      }
    }
    return std::nullopt;
  }

 private:
  template <class Table>
  uint32_t index_in(const Table& table) {
    const uint64_t index = in_.uleb128();
    if (index >= table.size()) in_.fail();
    return in_.ok() ? index : 0;
  }
  const std::string& text() { return out_.texts[index_in(out_.texts)]; }

  void add_method() {
    recording::Method method{text(), text(), text()};
    if (method.name.empty()) method.name = "[unknown]";
    method.source_file = likely_source_file(method.class_name);
    out_.methods.push_back(std::move(method));
  }

  uint32_t java_method(uint32_t number) {
    recording_methods_.resize(out_.methods.size(), UINT32_MAX);
    if (recording_methods_[number] == UINT32_MAX) recording_methods_[number] = methods_.intern(out_.methods[number]);
    return recording_methods_[number];
  }

  // The class of such a frame is its library.
  uint32_t native_site(const recording::Method& method, bool is_kernel) {
    out_.has_native_frames = true;
    const std::string library = is_kernel ? std::string(kKernelModule) : method.class_name;
    if (library.empty() || library == "stub") return sites_.intern({.kind = Site::Kind::stub, .name = method.name});
    // Symbols are stored by address. This one is the same in every file, so that they merge.
    const Site site{.module = modules_.intern(library), .address = hash_of(method.name) >> 17};
    out_.frames.symbols.try_emplace({site.module, site.address}, std::vector<recording::SourceFrame>{{method.name}});
    return sites_.intern(site);
  }

  void add_stack() {
    const bool is_truncated = in_.uleb128() != 0;
    std::vector<uint32_t> sites;
    std::vector<recording::JavaFrame> frames;
    const auto end_java_site = [&](Tier tier) {
      if (!frames.empty()) sites.push_back(sites_.intern({.kind = Site::Kind::java, .tier = tier, .frames = frames}));
      frames.clear();
    };
    for (uint64_t left = in_.uleb128(); left > 0 && in_.ok(); --left) {
      const uint32_t number = index_in(out_.methods);
      const std::string& type = text();
      const auto line = static_cast<uint32_t>(in_.uleb128());
      const auto bci = static_cast<int32_t>(in_.uleb128() - 1);
      // async-profiler gives C functions the type of a native method, and this descriptor.
      if (type == "C++" || type == "Kernel" || out_.methods[number].signature == "()L;") {
        end_java_site(Tier::c2);
        sites.push_back(native_site(out_.methods[number], type == "Kernel"));
        continue;
      }
      frames.push_back({java_method(number), std::max(bci, -1), line});
      if (type == "Inlined") continue;
      end_java_site(type == "Interpreted"   ? Tier::interpreted
                    : type == "Native"      ? Tier::native_method
                    : type == "C1 compiled" ? Tier::c1
                                            : Tier::c2);
    }
    end_java_site(Tier::c2);
    uint32_t node = StackTree::kRoot;
    for (auto site = sites.rbegin(); site != sites.rend(); ++site) node = out_.frames.stacks.child(node, *site);
    out_.stacks.push_back({node, is_truncated});
  }

  void add_event() {
    JfrEvent event{.type = index_in(kJfrTypes)};
    event.end_unix_ns = in_.uleb128();
    event.duration_ns = in_.uleb128();
    event.thread = index_in(out_.threads);
    event.stack = index_in(out_.stacks);
    for (size_t i = 0; i < fields_[event.type].size(); ++i) {
      const std::string_view name = fields_[event.type][i];
      event.fields[i] = name.ends_with('$')   ? index_in(out_.texts)
                        : name.ends_with(')') ? java_method(index_in(out_.methods))
                                              : in_.uleb128();
    }
    out_.events.push_back(event);
  }

  std::optional<JfrEvents> finish() && {
    out_.last_unix_ns = in_.uleb128();
    out_.failure = text();
    if (!in_.ok()) return std::nullopt;
    std::ranges::stable_sort(out_.events, {}, &JfrEvent::end_unix_ns);
    out_.frames.methods = std::move(methods_).values();
    out_.frames.sites = std::move(sites_).values();
    for (const std::string& library : modules_.values()) out_.frames.modules.push_back({library});
    return std::move(out_);
  }

  ByteReader in_;
  std::vector<std::vector<std::string_view>> fields_;  // by type
  JfrEvents out_;
  Interner<recording::Method> methods_;
  std::vector<uint32_t> recording_methods_;
  Interner<std::string> modules_;
  Interner<Site, recording::SiteTable> sites_;
};

}  // namespace

bool is_jfr(std::string_view bytes) {
  return bytes.starts_with(std::string_view("FLR", sizeof "FLR"));
}

std::vector<std::string> wanted_jfr_types() {
  std::vector<std::string> arguments;
  for (const JfrType& type : kJfrTypes) {
    std::string& words = arguments.emplace_back(type.name);
    for (const std::string_view field : fields_of(type))
      words.append(" ") += field.substr(0, field.find_first_of("$("));
  }
  return arguments;
}

std::optional<JfrEvents> parse_jfr_events(std::string_view exported) {
  return ExportParser(exported).parse();
}

}  // namespace hotseam::input
