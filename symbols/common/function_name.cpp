#include "symbols/common/function_name.hpp"

// Without this, libiberty declares a basename that conflicts with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <optional>
#include <stdexcept>

// The Rust demangler tells digits and letters by this table. libiberty's own is under the LGPL with no linking
// exception, and defining it here keeps the linker from taking that one. The bits are those of
// <libiberty/safe-ctype.h>.
extern "C" const std::array<uint16_t, 256> _sch_istable;
constinit const std::array<uint16_t, 256> _sch_istable = [] {
  std::array<uint16_t, 256> classes{};
  for (size_t c = '0'; c <= '9'; ++c) classes[c] = 0x04;
  for (size_t c = 'a'; c <= 'z'; ++c) classes[c] = 0x08;
  for (size_t c = 'A'; c <= 'Z'; ++c) classes[c] = 0x80;
  return classes;
}();

namespace hotseam::symbols {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestName = size_t{256} << 10;
constexpr std::string_view kOperator = "operator";
constexpr std::string_view kAnonymous = "(anonymous namespace)";
constexpr std::string_view kPlt = "@plt";

// Longer ones come before those that they start with.
constexpr std::array<std::string_view, 39> kOperatorSigns{
    "<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "==", "!=", "&&",
    "||",  "++",  "--",  "->",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<",
    ">",   "+",   "-",   "*",   "/",  "%",  "&",  "|",  "^",  "~",  "!",  "=",  ","};
// Functions that the compiler makes for another name. They are not that function, so these words stay.
constexpr std::array<std::string_view, 6> kHelperPrefixes{"non-virtual thunk to ",      "virtual thunk to ",
                                                          "covariant return thunk to ", "TLS init function for ",
                                                          "TLS wrapper function for ",  "transaction clone for "};
constexpr std::array<std::string_view, 9> kCloneKinds{"cold", "part",       "isra",   "constprop", "lto_priv",
                                                      "llvm", "localalias", "__uniq", "__part"};
constexpr std::array<std::string_view, 5> kQualifiers{" const", " volatile", " restrict", " &&", " &"};

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}

// The length of the first of `prefixes` that `text` starts with, or 0.
template <size_t N>
size_t match(std::string_view text, const std::array<std::string_view, N>& prefixes) {
  const auto found = std::find_if(prefixes.begin(), prefixes.end(), [&](auto p) { return text.starts_with(p); });
  return found != prefixes.end() ? found->size() : 0;
}

size_t word_length(std::string_view text) {
  return std::find_if_not(text.begin(), text.end(), is_word_character) - text.begin();
}

// As in the middle of "void (*)(int)".
bool starts_with_declarator(std::string_view text) {
  return text.starts_with(" (") && !text.substr(1).starts_with(kAnonymous);
}

// The length of the (...) or {...} that `text` starts with; all of it if that is not closed.
size_t group_length(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == '{') ++depth;
    if ((text[at] == ')' || text[at] == '}') && --depth == 0) return at + 1;
  }
  return text.size();
}

// The same for <...>, inside which < and > may also be operators: "A<(1)<(2)>", "B<&C::operator> >".
size_t arguments_length(std::string_view text) {
  constexpr std::array<std::string_view, 4> kAfterOperand{"<<", "<", ">=", ">>("};
  int depth = 0;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (const size_t word = word_length(rest); word > 0) {
      at += word + (rest.substr(0, word) == kOperator ? match(rest.substr(word), kOperatorSigns) : 0);
    } else if (rest[0] == '(' || rest[0] == '{') {
      at += group_length(rest);
      at += std::min<size_t>(match(text.substr(at), kAfterOperand), 2);
    } else if (rest.starts_with("->")) {
      at += 2;
    } else if (rest.starts_with(" .>")) {  // the arrow, as Rust's older mangling keeps it
      at += 3;
    } else {
      ++at;
      if (rest[0] == '<') ++depth;
      if (rest[0] == '>' && --depth == 0) return at;
    }
  }
  return text.size();
}

// The length of what follows the word "operator" in a name: a sign, "new[]", a literal's suffix or a type.
size_t operator_length(std::string_view text) {
  if (const size_t sign = match(text, kOperatorSigns); sign > 0) {
    return text.substr(sign).starts_with(" <") ? sign + 1 : sign;  // "operator< <int>"
  }
  size_t at = 0;
  while (at < text.size() && (text[at] != '(' || text.substr(at).starts_with(kAnonymous))) {
    const std::string_view rest = text.substr(at);
    if (starts_with_declarator(rest)) {  // "operator void (*)(int)"
      at += group_length(rest);
      if (text.substr(at).starts_with('(')) at += group_length(text.substr(at));
    } else if (rest[0] == '(' || rest[0] == '{') {
      at += group_length(rest);
    } else {
      at += rest[0] == '<' ? arguments_length(rest) : 1;
    }
  }
  return at;
}

std::string without_tags(std::string_view name) {
  std::string text(name.substr(0, name.find(" [clone ")));
  for (size_t at = 0; (at = text.find("[abi:", at)) != kNone;) {
    const size_t end = text.find(']', at);
    if (end == kNone) break;
    text.erase(at, end + 1 - at);
  }
  // C names carry their clone suffixes bare: "read.part.0". Other dots stay, since Go's names have them.
  for (size_t dot = 0; (dot = text.find('.', dot + 1)) != kNone;) {
    const std::string_view rest = std::string_view(text).substr(dot + 1);
    const std::string_view kind = rest.substr(0, rest.find('.'));
    if (std::find(kCloneKinds.begin(), kCloneKinds.end(), kind) != kCloneKinds.end()) text.resize(dot);
  }
  return text;
}

// Leaves out the return type, and the parameters and qualifiers of the function and of those that enclose it.
std::string qualified_name_in(std::string_view text) {
  std::string name;
  while (!text.empty()) {
    size_t kept = 1;
    if (const size_t word = word_length(text); word > 0) {
      kept = word + (text.substr(0, word) == kOperator ? operator_length(text.substr(word)) : 0);
      if (text.starts_with("decltype (")) kept = group_length(text);
    } else if (text[0] == '<') {
      kept = arguments_length(text);
    } else if (text[0] == '{' || text.starts_with(kAnonymous) || (text[0] == '(' && name.ends_with('.'))) {
      // The last is Go's "main.(*T).method".
      kept = group_length(text);
    } else if (text[0] == ' ' || text[0] == '*' || text[0] == '&') {
      // All so far was the return type. A returned function pointer wraps the name: "void (*f<T>(int))(char)".
      name.clear();
      text.remove_prefix(starts_with_declarator(text) ? 2 : 1);
      continue;
    } else if (text[0] == '(') {
      text.remove_prefix(group_length(text));
      while (const size_t qualifier = match(text, kQualifiers)) text.remove_prefix(qualifier);
      if (!text.starts_with("::")) break;
    }
    name += text.substr(0, kept);
    text.remove_prefix(kept);
  }
  return name;
}

// With back references, a short mangled name can expand to any length. Only an exception can stop the demanglers.
void append_within_limit(const char* piece, size_t size, void* text) {
  auto& so_far = *static_cast<std::string*>(text);
  if (so_far.size() + size > kLongestName) throw std::length_error("demangled name");
  so_far.append(piece, size);
}

std::optional<std::string> demangle_with(decltype(&rust_demangle_callback) demangler, const std::string& name) {
  std::string text;
  try {
    if (demangler(name.c_str(), DMGL_PARAMS | DMGL_ANSI, &append_within_limit, &text) == 0) return std::nullopt;
  } catch (const std::length_error&) {
    return std::nullopt;
  }
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

}  // namespace

std::string demangle(std::string_view name) {
  if (!is_mangled(name)) return std::string(name);
  const std::string_view suffix = name.ends_with(kPlt) ? kPlt : "";
  const std::string core(name.substr(0, name.size() - suffix.size()));
  // Rust's older form is also a C++ name, whose last part is a hash: "17h0123456789abcdef".
  const bool may_be_rust = core.starts_with("_R") || core.find("17h") != kNone;
  auto text = may_be_rust ? demangle_with(&rust_demangle_callback, core) : std::nullopt;
  if (!text) text = demangle_with(&cplus_demangle_v3_callback, core);
  return text ? std::move(text->append(suffix)) : std::string(name);
}

std::string short_function_name(std::string_view demangled, std::string_view source_file) {
  if (source_file.ends_with(".go") || source_file.ends_with("<autogenerated>")) return std::string(demangled);
  const std::string_view suffix = demangled.ends_with(kPlt) ? kPlt : "";
  const std::string_view prefix = demangled.substr(0, match(demangled, kHelperPrefixes));
  const std::string_view core = demangled.substr(prefix.size(), demangled.size() - prefix.size() - suffix.size());
  const std::string name = qualified_name_in(without_tags(core));
  return name.empty() ? std::string(demangled) : std::string(prefix) + name + std::string(suffix);
}

}  // namespace hotseam::symbols
