// Everything in which format version 2 differs.
#pragma once

#include <map>

#include "recording/parser.hpp"

namespace hotseam::recording {

class Version2Parser final : public Parser {
 public:
  using Parser::Parser;

  void end_of_file() override;

 private:
  void parse_record(RecordType type) override;
  void get_duration_and_labels(Sample& /*sample*/) override {}
  uint64_t stored_registers(uint64_t known) const override;
  std::string get_stack_bytes(uint64_t /*copied_from*/) override { return bytes(); }
  void add_pause(GcPause pause) override { out_.gc_pauses.push_back(pause); }

  std::string property(const std::string& name) const;
  uint64_t number(const std::string& name) const;
  void read_events();

  std::map<std::string, std::string> properties_;
  uint64_t interval_ns_ = 0;
};

}  // namespace hotseam::recording
