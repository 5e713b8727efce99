#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "output/source/source_finder.hpp"
#include "output/words/json.hpp"
#include "profile/view.hpp"

namespace hotseam::output::page {

// The source files that a page's frames lie in, with the text around their lines if there is a finder.
class SourceTable {
 public:
  // `context` is how many lines of text go with a frame's own, on either side.
  SourceTable(source::SourceFinder* finder, uint32_t context) : finder_(finder), context_(context) {}

  // The file's number in the page, counted from 1. It is 0 if the file or the line is not known.
  uint32_t add(const Function& function, std::string_view file, uint32_t line);

  // The members "files", "hasSourceText" and "sourceCaveats".
  Json json() const;

 private:
  struct File {
    std::string name;  // says nothing of the folders that it was built in
    const source::SourceFile* text = nullptr;
    std::set<uint32_t> lines;
  };

  Json file_json(const File& file) const;

  source::SourceFinder* finder_;
  uint32_t context_;
  std::map<std::string, uint32_t> numbers_;
  std::vector<File> files_;
};

}  // namespace hotseam::output::page
