#pragma once

#include "agent/child_command.hpp"
#include "agent/output_files.hpp"

namespace hotseam::agent {

// The runs of `hotseam` that may be needed at the end. They are made ready at the start, and never freed, because after
// a crash nothing may be allocated and the loader's lock may be held.
struct ConverterCommands {
  ChildCommand convert;
  ChildCommand report_crash;
  ChildCommand annotate_log;  // for a crash after the profile was written
};

// `error_file` is the JVM's -XX:ErrorFile, or empty.
ConverterCommands prepare_converter_commands(const OutputFiles& files, const Options& options,
                                             const std::string& error_file);

}  // namespace hotseam::agent
