#pragma once

#include <functional>
#include <set>

#include "options/options.hpp"
#include "recording/finish.hpp"
#include "symbols/symbolizer.hpp"

namespace hotseam::cli {

// Unwinds a recording's copied stacks and looks up its native addresses, from the binaries on this machine and in the
// view's symbol store. What an earlier finish had found is kept where nothing as good is found now.
class Finisher {
 public:
  enum class Scope : uint8_t {
    everything,
    // Only the binaries for which the earlier finish has no lines.
    missing,
    // The same, by build-id alone: no path that the recording names is opened.
    missing_by_build_id,
  };

  // Unwinds. `recording` is as the agent wrote it, and holds the results as they come.
  Finisher(recording::Recording& recording, std::optional<recording::Finish> earlier, const ViewOptions& view,
           Scope scope = Scope::everything);

  // Looks up the frames of the samples that are wanted. Any that an earlier call looked up are passed over.
  void symbolize(const std::function<bool(const recording::Sample&)>& is_wanted);

  // Looks up all the rest, and gives the chunk to append.
  std::string finish();

  const std::vector<symbols::TimedStep>& steps() const { return steps_; }

 private:
  using Chain = std::vector<recording::SourceFrame>;

  // A binary that was loaded several times is several modules, and is opened once.
  struct Binary {
    std::string file;
    std::unique_ptr<symbols::Symbolizer> symbolizer;
    std::set<std::string> problems;
    bool has_lines = false;
    uint64_t unnamed = 0;
  };

  std::string file_of(const symbols::BinaryId& recorded) const;
  void unwind_copied_stacks();
  const Chain& earlier_chain(const recording::NativeAddress& address) const;
  void open(const symbols::BinaryId& id, Binary& binary, bool was_named);
  std::vector<Chain> find(const symbols::BinaryId& id, Binary& binary, std::span<const uint64_t> addresses);
  void look_up(const symbols::BinaryId& id, const std::vector<recording::NativeAddress>& addresses);
  void name_targets_of_generated_code();
  std::vector<MachineCode> native_code();
  std::vector<recording::Degradation> degradations() const;

  recording::Recording& recording_;
  std::optional<recording::Finish> earlier_;
  Scope scope_;
  symbols::Settings settings_;
  std::vector<recording::UnwoundFrames> unwound_;
  size_t agent_degradations_;
  std::vector<bool> visited_nodes_;
  std::set<recording::NativeAddress> looked_up_;
  std::map<std::pair<std::string, std::string>, Binary> binaries_;
  std::vector<symbols::TimedStep> steps_;
};

// Whether `hotseam index` has kept more of one of the recording's binaries than the finish has.
bool index_knows_more(const recording::Recording& recording, const recording::Finish& finish);

// Runs `work`, and notes how long it took.
void timed(std::vector<symbols::TimedStep>& steps, std::string name, const std::function<void()>& work);

}  // namespace hotseam::cli
