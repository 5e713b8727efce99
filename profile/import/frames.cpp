#include "profile/import/frames.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/class_names.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"

namespace hotseam::input {
namespace {

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool is_capital(char letter) {
  return (letter >= 'A' && letter <= 'Z') || letter == '$';
}

// Whether a part between the separators begins as a class's name does.
bool has_class_part(std::string_view path) {
  const std::vector<std::string_view> parts = split(path, path.find('/') != std::string_view::npos ? '/' : '.');
  return std::any_of(parts.begin(), parts.end(),
                     [](std::string_view part) { return !part.empty() && is_capital(part.front()); });
}

// NAME (FILE:LINE)_[KIND]
struct FrameText {
  std::string_view name;
  std::string_view file;
  uint32_t line = 0;
  char kind = 0;

  bool is_marked_java() const { return kind == 'j' || kind == '0' || kind == '1'; }
};

FrameText parse_frame(std::string_view text) {
  FrameText frame{text};
  const std::string_view suffix = text.substr(text.size() - std::min<size_t>(text.size(), 4));
  for (const std::string_view known : {"_[j]", "_[i]", "_[k]", "_[0]", "_[1]"}) {
    if (suffix == known && text.size() > known.size()) frame = {text.substr(0, text.size() - 4), "", 0, known[2]};
  }
  // async-profiler also puts _[k] after the class of an object that was too large for its thread's buffer.
  if (frame.kind == 'k' &&
      (frame.name.ends_with("[]") || (frame.name.find('.') != std::string_view::npos && has_class_part(frame.name))))
    return {text};
  const size_t open = frame.name.rfind(" (");
  const size_t colon = frame.name.rfind(':');
  if (!frame.name.ends_with(')') || open == 0 || colon == std::string_view::npos || open > colon) return frame;
  const std::string_view file = frame.name.substr(open + 2, colon - open - 2);
  const uint32_t line = whole_number<uint32_t>(frame.name.substr(colon + 1, frame.name.size() - colon - 2)).value_or(0);
  // Outputs show a file without its folder, so a position with a folder, as py-spy writes it, stays in the name.
  if (line == 0 || file.empty() || file.find('/') != std::string_view::npos) return frame;
  return {frame.name.substr(0, open), file == "unknown" ? "" : file, line, frame.kind};
}

struct JavaName {
  std::string_view holder;  // the class
  std::string_view colons;  // perf's maps have "Lshop/Cart;::total" or "Lshop/Cart;.total", and scripts make : of the ;
  std::string_view method;  // with its signature
};

// The class is empty if the name has none.
JavaName split_java_name(std::string_view name) {
  const std::string_view head = name.substr(0, name.find('('));
  const size_t last = head.find_last_of(".:");
  if (last == std::string_view::npos || last == 0) return {.method = name};
  const std::string_view before = head.substr(0, head[last] == '.' ? last : last + 1);
  const std::string_view holder = before.substr(0, before.find_last_not_of(':') + 1);
  const size_t colons = before.size() - holder.size();
  const bool is_known = head[last] == '.' ? colons <= 1 : colons == 2 || colons == 3;
  if (holder.empty() || !is_known) return {.method = name};
  return {holder, before.substr(holder.size()), name.substr(last + 1)};
}

// java/util/HashMap.put, java.util.HashMap.put, Main.main or shop/Cart::total, but not libc.so.6, memcpy.part.0,
// net/http.serve or Thread::run.
bool looks_like_java(std::string_view name) {
  const auto [holder, colons, whole_method] = split_java_name(name);
  const std::string_view method = whole_method.substr(0, whole_method.find('('));
  if (holder.empty() || method.empty() || holder.front() == '/') return false;
  if (holder.find_first_of(" :[`<") != std::string_view::npos ||
      method.find_first_of(" [`") != std::string_view::npos || method.starts_with("so+") || method == "so" ||
      method == "cold" || (method.front() >= '0' && method.front() <= '9')) {
    return false;
  }
  return has_class_part(holder) && (colons != "::" || holder.find_first_of("/.") != std::string_view::npos);
}

// The JVM's own map for perf has "int shop.Cart.total(int, long)". Gives the name from the class on.
std::string_view without_return_type(std::string_view name) {
  constexpr auto kPrimitives =
      std::to_array<std::string_view>({"void", "boolean", "byte", "char", "short", "int", "long", "float", "double"});
  const size_t space = name.find(' ');
  if (space == std::string_view::npos || !looks_like_java(name.substr(space + 1))) return name;
  const std::string_view type = name.substr(0, std::min(space, name.find('[')));
  const bool is_type = std::find(kPrimitives.begin(), kPrimitives.end(), type) != kPrimitives.end() ||
                       (type.find_first_of("(:/") == std::string_view::npos && has_class_part(type));
  return is_type ? name.substr(space + 1) : name;
}

bool is_stub_name(std::string_view name) {
  return name.empty() || (name.front() == '[' && name.back() == ']') || name == "call_stub" || name == "Interpreter" ||
         name.ends_with("table stub") || name.ends_with("_arraycopy") || name.starts_with("I2C/C2I");
}

bool is_only_in_jvm(std::string_view name) {
  return name == "thread_native_entry" || name == "java_start" || name.starts_with("JavaCalls::") ||
         name == "Thread::call_run" || name == "call_stub";
}

class SiteImporter {
 public:
  SiteImporter(recording::Recording& recording, bool marks_java, bool is_of_jvm)
      : out_(recording), marks_java_(marks_java), is_of_jvm_(is_of_jvm) {}

  void add(std::string_view text) {
    std::vector<FrameText> frames{parse_frame(take_frame(text))};
    while (!text.empty()) frames.push_back(parse_frame(take_frame(text)));
    for (FrameText& frame : frames) {
      if (is_of_jvm_ || frame.is_marked_java()) frame.name = without_return_type(frame.name);
    }
    const FrameText holder = frames.front();
    std::reverse(frames.begin(), frames.end());
    const bool may_be_java = holder.kind == 'i' || (holder.kind == 0 && !marks_java_);
    if (holder.is_marked_java() || (may_be_java && looks_like_java(holder.name))) {
      add_java(holder, frames);
    } else if (frames.size() == 1 && holder.kind == 0 && holder.line == 0 && is_stub_name(holder.name)) {
      out_.sites.push_back({.kind = recording::Site::Kind::stub, .name = holder.name});
    } else {
      add_native(holder, frames);
    }
  }

 private:
  void add_java(const FrameText& holder, const std::vector<FrameText>& innermost_first) {
    const Tier compiled = holder.kind == '1' ? Tier::c1 : Tier::c2;
    std::vector<recording::JavaFrame> frames;
    for (const FrameText& frame : innermost_first) {
      const auto [method, is_new] = methods_.try_emplace({frame.name, frame.file}, out_.methods.size());
      frames.push_back({.method = method->second, .line = frame.line});
      if (!is_new) continue;
      JavaName name = split_java_name(frame.name);
      // async-profiler ends a stack with the class of an object or a lock, as java.lang.String_[i].
      if (!name.method.empty() && is_capital(name.method.front()) && !has_class_part(name.holder)) {
        name = {.method = frame.name};
      }
      out_.methods.push_back({std::string(stable_class_name(name.holder)).append(name.colons), std::string(name.method),
                              "", std::string(frame.file)});
    }
    out_.sites.push_back({.kind = recording::Site::Kind::java,
                          .tier = holder.kind == '0' ? Tier::interpreted : compiled,
                          .frames = frames});
  }

  void add_native(const FrameText& holder, const std::vector<FrameText>& innermost_first) {
    const bool is_jvm = is_of_jvm_ && (holder.name.find("::") != std::string_view::npos ||
                                       holder.name.starts_with("JVM_") || is_only_in_jvm(holder.name));
    const std::string_view library = holder.kind == 'k' ? kKernelModule : std::string_view(is_jvm ? "libjvm.so" : "");
    const auto [module, is_new] = modules_.try_emplace(library, out_.modules.size());
    if (is_new) out_.modules.push_back({std::string(library)});
    // Symbols are stored by address, so each site gets a made-up one.
    const uint64_t address = out_.sites.size() + 1;
    out_.sites.push_back({.module = module->second, .address = address});
    std::vector<recording::SourceFrame>& symbols = out_.symbols[{module->second, address}];
    for (const FrameText& frame : innermost_first) {
      symbols.push_back(
          {frame.name.empty() ? "[unnamed]" : std::string(frame.name), std::string(frame.file), frame.line});
    }
  }

  recording::Recording& out_;
  bool marks_java_;
  bool is_of_jvm_;
  std::map<std::pair<std::string_view, std::string_view>, uint32_t> methods_;
  std::map<std::string_view, uint32_t> modules_;
};

// Where the site that begins at `start` ends. A site is a frame and those inlined in it.
size_t end_of_site(std::string_view stack, size_t start) {
  size_t end = std::min(stack.find(';', start), stack.size());
  while (end < stack.size()) {
    const size_t next = std::min(stack.find(';', end + 1), stack.size());
    if (!stack.substr(0, next).ends_with("_[i]")) break;
    end = next;
  }
  return end;
}

}  // namespace

std::string_view take_frame(std::string_view& stack) {
  const std::string_view frame = stack.substr(0, stack.find(';'));
  stack.remove_prefix(std::min(frame.size() + 1, stack.size()));
  return trim(frame);
}

std::optional<ThreadRoot> parse_thread_root(std::string_view frame) {
  if (!frame.starts_with('[') || !frame.ends_with(']')) return std::nullopt;
  frame = frame.substr(1, frame.size() - 2);
  const size_t space = frame.rfind(' ');
  const std::string_view name = frame.substr(0, space == std::string_view::npos ? 0 : space);
  const std::string_view word = frame.substr(space + 1);
  if (word.starts_with("tid=")) {
    if (const auto tid = whole_number<uint32_t>(word.substr(4))) return ThreadRoot{name, *tid, false};
  } else if (word.starts_with("vthread=")) {
    if (const uint64_t id = whole_number<uint64_t>(word.substr(8)).value_or(0)) return ThreadRoot{name, id, true};
  }
  return std::nullopt;
}

uint32_t FrameImporter::add_stack(std::string_view stack) {
  const auto alike = static_cast<size_t>(
      std::mismatch(stack.begin(), stack.end(), last_stack_.begin(), last_stack_.end()).first - stack.begin());
  while (!last_steps_.empty() && last_steps_.back().end >= alike) last_steps_.pop_back();
  // The last site that the two stacks share may have more inlined frames in this one.
  if (!last_steps_.empty()) last_steps_.pop_back();
  last_stack_ = stack;

  uint32_t node = last_steps_.empty() ? StackTree::kRoot : last_steps_.back().node;
  for (size_t start = last_steps_.empty() ? 0 : last_steps_.back().end + 1; start < stack.size();) {
    const size_t end = end_of_site(stack, start);
    const auto [site, is_new] = site_numbers_.try_emplace(stack.substr(start, end - start), sites_.size());
    if (is_new) sites_.push_back(site->first);
    const uint32_t nodes_before = tree_.size();
    node = tree_.child(node, site->second);
    if (tree_.size() != nodes_before) distinct_frames_ += 1 + std::count(site->first.begin(), site->first.end(), ';');
    last_steps_.push_back({end, node});
    start = end + 1;
  }
  return node;
}

std::string_view FrameImporter::first_name_not_in_utf8() const {
  constexpr std::string_view kReplacement = "\xef\xbf\xbd";
  const auto found = std::find_if(sites_.begin(), sites_.end(), [&](std::string_view site) {
    return printable(site).find(kReplacement) != std::string::npos && site.find(kReplacement) == std::string_view::npos;
  });
  return found != sites_.end() ? *found : "";
}

void FrameImporter::finish(recording::Recording& recording) {
  bool marks_java = false;
  bool is_of_jvm = false;
  bool has_lines = false;
  for (std::string_view rest : sites_) {
    while (!rest.empty()) {
      const FrameText frame = parse_frame(take_frame(rest));
      marks_java |= frame.is_marked_java();
      is_of_jvm |= is_only_in_jvm(frame.name);
      has_lines |= frame.line != 0;
    }
  }
  SiteImporter importer(recording, marks_java, is_of_jvm);
  for (const std::string_view site : sites_) importer.add(site);
  recording.stacks = std::move(tree_);
  recording.stacks.forget_branches();

  recording.run.has_tiers = marks_java;
  recording.run.has_demangled_names = false;
  recording.run.spelled_lines = has_lines;
  recording.run.origin = "collapsed stacks, with no times; kinds of code go by the names";
}

}  // namespace hotseam::input
