#include "output/source/source_text.hpp"

#include <algorithm>
#include <cctype>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace hotseam::output::source {
namespace {

std::string shown_line(std::string_view line) {
  std::string shown;
  for (size_t at = 0; (at = line.find_first_of("\t\f")) != std::string_view::npos; line.remove_prefix(at + 1)) {
    shown += printable(line.substr(0, at));
    shown += line[at] == '\t' ? '\t' : ' ';
  }
  return shown + printable(line);
}

bool is_in_word(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

// The words and signs at the top of a file, without its comments.
class Tokens {
 public:
  Tokens(const std::vector<std::string>& lines, bool nests_comments)
      : next_line_(lines.begin()), end_(lines.end()), nests_comments_(nests_comments) {}

  // Empty at the end.
  std::string_view next() {
    if (!skip_to_token()) return {};
    size_t size = std::find_if_not(rest_.begin(), rest_.end(), is_in_word) - rest_.begin();
    if (rest_[0] == '"' || rest_[0] == '`') size = std::min(rest_.find(rest_[0], 1), rest_.size() - 1) + 1;
    const std::string_view token = rest_.substr(0, std::max<size_t>(size, 1));
    rest_.remove_prefix(token.size());
    return token.size() > 2 && token[0] == '`' ? token.substr(1, token.size() - 2) : token;
  }

 private:
  bool skip_to_token() {
    for (int depth = 0;;) {
      if (rest_.empty() || (depth == 0 && (rest_.starts_with("//") || rest_.starts_with("#!")))) {
        if (next_line_ == end_) return false;
        rest_ = *next_line_++;
      } else if (rest_.starts_with("/*") && (depth == 0 || nests_comments_)) {
        ++depth;
        rest_.remove_prefix(2);
      } else if (depth > 0 && rest_.starts_with("*/")) {
        --depth;
        rest_.remove_prefix(2);
      } else if (depth > 0 || rest_[0] == ' ' || rest_[0] == '\t') {
        rest_.remove_prefix(1);
      } else {
        return true;
      }
    }
  }

  std::vector<std::string>::const_iterator next_line_;
  std::vector<std::string>::const_iterator end_;
  bool nests_comments_;
  std::string_view rest_;
};

// "visit" for "Heap<a::b>::visit::{lambda#1}::operator()".
std::string_view last_plain_name(std::string_view function) {
  std::string_view name;
  int depth = 0;
  while (!function.empty()) {
    const size_t size = std::find_if_not(function.begin(), function.end(), is_in_word) - function.begin();
    const std::string_view token = function.substr(0, std::max<size_t>(size, 1));
    // After a dot comes the compiler's suffix, as in "parse.cold".
    if (depth == 0 && (token == "operator" || token == ".")) break;
    if (size != 0 && depth == 0) name = token;
    if (token.find_first_of("<({[") == 0) ++depth;
    if (token.find_first_of(">)}]") == 0) --depth;
    function.remove_prefix(token.size());
  }
  return name;
}

}  // namespace

Result<std::vector<std::string>> lines_of(std::string_view bytes) {
  Result<std::string> text = decode_text(std::string(bytes));
  if (!text) return text.error();
  if (text->find('\0') != std::string::npos) return Error{"is not text in UTF-8, or in UTF-16 with a BOM"};
  // Text that is neither UTF-8 nor Windows-1252 is shown with U+FFFD for the bytes that are not UTF-8.
  const bool is_utf8 = bytes.starts_with("\xef\xbb\xbf") || to_utf8(*text, "UTF-8") == *text;
  if (!is_utf8) *text = to_utf8(*text, "WINDOWS-1252").value_or(*text);
  std::vector<std::string> lines;
  for (std::string_view rest = *text; !rest.empty();) lines.push_back(shown_line(take_line(rest)));
  return lines;
}

std::string declared_package(const std::vector<std::string>& lines, bool nests_comments) {
  Tokens tokens(lines, nests_comments);
  std::string_view token = tokens.next();
  // Annotations may come first, such as Kotlin's @file:JvmName("Strings").
  if (token == "@") {
    while (!token.empty() && token != "package" && token != "import" && token != "{") token = tokens.next();
  }
  // Scala may build the name from several clauses, the last of which may be `package object NAME`.
  std::string package;
  while (token == "package") {
    token = tokens.next();
    if (token == "object") token = tokens.next();
    package.append(package.empty() ? "" : "/").append(token);
    while ((token = tokens.next()) == ".") package.append("/").append(tokens.next());
    if (token == ";" || token == "{" || token == ":") token = tokens.next();
  }
  return package;
}

bool mentions(const std::vector<std::string>& lines, std::string_view function) {
  const std::string_view name = last_plain_name(function);
  return !name.empty() && std::any_of(lines.begin(), lines.end(), [&](const std::string& line) {
    for (size_t at = 0; (at = line.find(name, at)) != std::string::npos; at += name.size()) {
      if ((at == 0 || !is_in_word(line[at - 1])) && !is_in_word(line[at + name.size()])) return true;
    }
    return false;
  });
}

}  // namespace hotseam::output::source
