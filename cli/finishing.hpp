#pragma once

#include <functional>
#include <set>

#include "recording/finish.hpp"
#include "symbols/symbolizer.hpp"

namespace hotseam::cli {

// Unwinds a recording's copied stacks and looks up its native addresses, from the binaries on this machine. What an
// earlier finish had found is kept where nothing as good is found now.
class Finisher {
 public:
  // Unwinds. `recording` is as the agent wrote it, and holds the results as they come.
  Finisher(recording::Recording& recording, std::optional<recording::Finish> earlier);

  // Looks up the frames of the samples that are wanted. Any that an earlier call looked up are passed over.
  void symbolize(const std::function<bool(const recording::Sample&)>& is_wanted);

  // Looks up all the rest, and gives the chunk to append.
  std::string finish();

  const std::vector<symbols::TimedStep>& steps() const { return steps_; }

 private:
  // A binary that was loaded several times is several modules, and is opened once.
  struct Binary {
    std::unique_ptr<symbols::Symbolizer> symbolizer;
    std::set<std::string> problems;
    bool has_lines = false;
    uint64_t unnamed = 0;
  };

  void look_up(const symbols::BinaryId& id, const std::vector<recording::NativeAddress>& addresses);
  std::vector<recording::Degradation> degradations() const;

  recording::Recording& recording_;
  std::optional<recording::Finish> earlier_;
  std::vector<recording::UnwoundFrames> unwound_;
  size_t agent_degradations_;
  std::vector<bool> visited_nodes_;
  std::set<recording::NativeAddress> looked_up_;
  std::map<std::pair<std::string, std::string>, Binary> binaries_;
  std::vector<symbols::TimedStep> steps_;
};

// Runs `work`, and notes how long it took.
void timed(std::vector<symbols::TimedStep>& steps, std::string name, const std::function<void()>& work);

}  // namespace hotseam::cli
