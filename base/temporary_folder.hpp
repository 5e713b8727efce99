// Where the agent's files go when their own place cannot be written: a folder in $TMPDIR, or else in /tmp. It has a
// random name and only its user may enter, so nobody else can read the files or plant a link among them.
#pragma once

#include <string>

#include "base/result.hpp"

namespace hotseam {

// Reads TMPDIR, which may be relative to `folder`.
void note_temporary_parent(const std::string& folder);

// Made when it is first asked for, and again if it has been removed.
Result<std::string> temporary_folder();

bool is_in_temporary_folder(const std::string& path);

// If it is empty.
void remove_temporary_folder();

}  // namespace hotseam
