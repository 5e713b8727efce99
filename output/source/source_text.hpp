#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace hotseam::output::source {

// The lines of a source file, ready to be shown. An error completes the sentence "FILE ...".
Result<std::vector<std::string>> lines_of(std::string_view bytes);

// "java/util" for a file in Java, Kotlin, Scala or Groovy that says `package java.util`; empty if it names none.
// Comments nest in Kotlin and Scala.
std::string declared_package(const std::vector<std::string>& lines, bool nests_comments);

// Whether the text has the name of this native function as a word, or for an operator or a lambda that of its owner.
bool mentions(const std::vector<std::string>& lines, std::string_view function);

}  // namespace hotseam::output::source
