// The labels of samples, as fields of Flight Recorder events.
#pragma once

#include "output/formats/jfr_chunk.hpp"
#include "profile/profile.hpp"

namespace hotseam::output {

class JfrLabels {
 public:
  // Each event has room for all of them, so only so many keys get a field.
  static constexpr size_t kMostKeys = 32;

  explicit JfrLabels(const Profile& profile);

  const std::vector<std::string>& keys() const { return keys_; }
  size_t keys_left_out() const { return keys_left_out_; }
  JfrFields fields_of(uint32_t set, Event event) const;

 private:
  const Profile& profile_;
  std::vector<recording::Word> words_;
  std::vector<std::string> keys_;
  size_t keys_left_out_ = 0;
};

}  // namespace hotseam::output
