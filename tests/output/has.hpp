#pragma once

#include <boost/test/unit_test.hpp>
#include <string>

namespace hotseam::test {

inline boost::test_tools::predicate_result has(const std::string& text, const std::string& part) {
  boost::test_tools::predicate_result found(text.find(part) != std::string::npos);
  found.message() << "looked for '" << part << "' in:\n" << text;
  return found;
}

}  // namespace hotseam::test
