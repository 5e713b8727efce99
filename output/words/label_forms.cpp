#include "output/words/label_forms.hpp"

#include <algorithm>

#include "profile/names.hpp"

namespace hotseam::output {
namespace {

// The length of "operator<<" and the like at the start of `name`, whose < and > are not brackets; else 0.
size_t operator_length(std::string_view name) {
  constexpr std::string_view kWord = "operator";
  if (!name.starts_with(kWord)) return 0;
  for (const std::string_view sign : {"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "<", ">"}) {
    if (name.substr(kWord.size()).starts_with(sign)) return kWord.size() + sign.size();
  }
  return 0;
}

// "Queue::pop" of "Queue<Task<int>, 2>::pop".
std::string without_brackets(std::string_view name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  std::string plain;
  size_t open = 0;
  for (std::string_view rest = name; !rest.empty();) {
    const size_t length = rest.starts_with(kAnonymous) ? kAnonymous.size() : std::max<size_t>(operator_length(rest), 1);
    const std::string_view token = rest.substr(0, length);
    rest.remove_prefix(length);
    if (token == "<" || token == "(") {
      ++open;
    } else if (open == 0 && token != kAnonymous) {
      plain += token;
    } else if (token == ">" || token == ")") {
      --open;
    }
  }
  return plain.empty() ? std::string(name) : plain;
}

std::vector<std::string> shorter_names(const Function& function) {
  const std::string& name = function.name;
  const auto without_package = [](const std::string& type) { return type.substr(type.rfind('/') + 1); };
  if (function.language == Function::Language::type) return {without_package(name)};
  if (function.language == Function::Language::none) return {name};
  if (function.language == Function::Language::native) {
    const std::string plain = without_brackets(name);
    const size_t last = plain.rfind("::");
    if (last == std::string::npos || last == 0) return {name, plain};
    const size_t before = plain.rfind("::", last - 1);
    return {name, plain, plain.substr(before == std::string::npos ? 0 : before + 2), plain.substr(last + 2)};
  }
  const std::string simple = without_package(function.class_name);
  if (function.language == Function::Language::compile_task) {
    return {"[compiling " + simple + "." + name + "]", "[compiling " + name + "]", "[" + name + "]"};
  }
  std::string inner = simple.substr(simple.rfind('$') + 1);
  if (inner.empty() || inner[0] < 'A' || inner[0] > 'Z') inner = simple;
  // A constructor is known by its class.
  return {simple + "." + name, inner + "." + name, name == "<init>" ? "new " + inner : name};
}

}  // namespace

std::vector<std::string> label_forms(const View& view, const Frame& frame, const ViewOptions& options) {
  const std::vector<std::string> names = shorter_names(view.functions[frame.function]);
  const std::string line = options.lines && frame.line != 0 ? ":" + std::to_string(frame.line) : "";
  std::vector<std::string> forms{frame_label(view, frame, options)};
  for (const std::string& name : names) forms.push_back(name + line);
  forms.push_back(names.back());
  return forms;
}

}  // namespace hotseam::output
