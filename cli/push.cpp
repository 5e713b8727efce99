#include <memory>
#include <thread>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "cli/convert/conversion.hpp"
#include "cli/flags/commands.hpp"
#include "cli/push/receiver.hpp"
#include "cli/push/requests.hpp"
#include "log/log.hpp"
#include "options/push_url.hpp"

namespace hotseam::cli {
namespace {

struct PushArguments {
  std::string url;
  std::vector<std::string> inputs;
  std::vector<Command::GivenOption> options;
  std::string retry = "30s";
};

Status post_with_retries(Receiver& receiver, const std::string& request, std::chrono::nanoseconds longest) {
  const auto deadline = std::chrono::steady_clock::now() + longest;
  for (uint64_t failures = 1;; ++failures) {
    const Answer answer = receiver.post(request);
    if (answer.kind == Answer::Kind::taken) return kOk;
    if (answer.kind == Answer::Kind::refused) return Error{"the receiver refused it: " + answer.reason};
    const std::chrono::milliseconds wait(wait_before_retry_ms(failures, answer));
    if (std::chrono::steady_clock::now() + wait > deadline) return Error{answer.reason};
    if (failures == 1) log::warning(answer.reason + ". Trying again");
    std::this_thread::sleep_for(wait);
  }
}

Result<int> push(const PushArguments& arguments) {
  if (arguments.inputs.empty()) return Error{"nothing to send; write hotseam push URL RECORDING.hsr"};
  const Result<std::string> url = parse_push_url(arguments.url);
  if (!url) return url.error();
  const Result<uint64_t> retry_ns = parse_duration(arguments.retry, kSecond);
  if (!retry_ns) return Error{"bad --retry: " + retry_ns.error().message};
  const Result<Options> options = options_from(arguments.options, Purpose::show);
  if (!options) return options.error();
  if (const Status there = check_debug_dirs(options->view); !there) return there.error();
  Result<Receiver> receiver = Receiver::open(*url);
  if (!receiver) return receiver.error();

  // A store counts twice what it gets twice, so it stops at the first failure and says where.
  for (size_t i = 0; i < arguments.inputs.size(); ++i) {
    const std::string& input = arguments.inputs[i];
    const size_t later = arguments.inputs.size() - i - 1;
    const std::string rest = later == 0 ? "" : ". Not sent either: the " + format_count(later, "later input");
    const Result<std::vector<std::string>> requests = requests_for(input, options->view);
    if (!requests) return Error{requests.error().message + rest};
    for (size_t part = 0; part < requests->size(); ++part) {
      const Status sent = post_with_retries(*receiver, (*requests)[part], std::chrono::nanoseconds(*retry_ns));
      if (sent) continue;
      std::string message = "cannot send " + quote(input);
      if (part != 0) message += " beyond the first " + std::to_string(part) + " of its parts";
      return Error{message.append(" to ").append(*url).append(": ").append(sent.error().message).append(rest)};
    }
    log::note(requests->empty() ? quote(input) + " has no samples to send" : "sent " + printable(input));
  }
  return 0;
}

}  // namespace

Action define_push(Command command) {
  const auto arguments = std::make_shared<PushArguments>();
  command.add_operand("URL", arguments->url, "an OTLP/HTTP receiver, such as http://localhost:4318");
  command.add_operands("INPUT", arguments->inputs, "recordings, JFR files, collapsed stacks or .otlp files");
  command.add_table_options(OptionSpec::Use::input, arguments->options);
  command.add_table_options({"event", "blame", "live", "include", "require", "exclude", "from", "to", "thread", "label",
                             "span", "latency", "debug-dir", "debuginfod", "quiet"},
                            arguments->options);
  command.add_value("--retry", arguments->retry, "TIME",
                    "how long to try a receiver that is down or busy (default 30s)");
  return [arguments] { return push(*arguments); };
}

}  // namespace hotseam::cli
