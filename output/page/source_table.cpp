#include "output/page/source_table.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
#include "output/page/json.hpp"

namespace hotseam::output::page {
namespace {

// A page is passed around, so the folders of those who built or converted stay out of it.
std::string without_folders(std::string sentence) {
  for (size_t start = 0; (start = sentence.find("'/", start)) != std::string::npos; ++start) {
    const size_t last_slash = sentence.rfind('/', sentence.find('\'', start + 1));
    sentence.replace(start + 1, last_slash - start - 1, "...");
  }
  return sentence;
}

}  // namespace

uint32_t SourceTable::add(const Function& function, std::string_view file, uint32_t line) {
  if (file.empty() || line == 0) return 0;
  const std::string package = function.class_name.substr(0, function.class_name.rfind('/') + 1);
  const auto [entry, added] =
      numbers_.try_emplace(function.library + "`" + package + std::string(file), files_.size() + 1);
  if (added) files_.push_back({.name = package + std::string(base_name(file))});
  File& known = files_[entry->second - 1];
  if (finder_ == nullptr) return entry->second;
  // A native file may be recognized only by a later one of its functions.
  if (known.text == nullptr) known.text = finder_->find(function, file);
  known.lines.insert(line);
  return entry->second;
}

Json SourceTable::file_json(const File& file) const {
  if (file.text == nullptr) return {{"name", file.name}};
  Json::object_t text;
  uint64_t next = 1;
  for (const uint64_t line : file.lines) {
    const uint64_t last = std::min<uint64_t>(line + context_, file.text->lines.size());
    for (next = std::max(next, line - std::min<uint64_t>(line, context_)); next <= last; ++next) {
      text.emplace_back(std::to_string(next), file.text->lines[next - 1]);
    }
  }
  return {{"name", file.name}, {"length", file.text->lines.size()}, {"text", std::move(text)}};
}

Json SourceTable::json() const {
  const auto caveat_json = [](const std::string& caveat) { return without_folders(printable(caveat)); };
  return object_of(
      {{"files", json_array(files_, [&](const File& file) { return file_json(file); })},
       {"hasSourceText", finder_ != nullptr},
       {"sourceCaveats", finder_ == nullptr ? Json::array() : json_array(finder_->caveats(), caveat_json)}});
}

}  // namespace hotseam::output::page
