#include "options/ported.hpp"

#include <array>

namespace hotseam {
namespace {

constexpr OptionSpec needless(std::string_view name, std::string_view value = "", char letter = 0) {
  return {name, letter, value, OptionSpec::Use::output, ""};
}

constexpr OptionSpec lacking(std::string_view name, std::string_view value = "",
                             std::string_view remedy = "remove it") {
  return {name, 0, value, OptionSpec::Use::output, remedy};
}

constexpr auto kPorted = std::to_array<OptionSpec>({
    needless("chunksize", "BYTES"),
    needless("chunktime", "TIME"),
    needless("clock", "SOURCE"),
    needless("cstack", "MODE"),
    needless("fdtransfer"),
    needless("features", "LIST", 'F'),
    needless("height", "N"),
    needless("jfropts", "LIST"),
    needless("libpath", "PATH"),
    needless("log", "TEXT"),
    needless("loglevel", "LEVEL", 'L'),
    needless("mcache"),
    needless("memlimit", "BYTES"),
    needless("minwidth", "PERCENT"),
    needless("nobatch"),
    needless("norm", "", 'n'),
    needless("safemode", "N"),
    needless("signal", "N"),
    needless("tlab"),
    needless("width", "N"),
    lacking("all", "", "name the events, as in 'event=cpu,wall,alloc,lock,nativemem,live'"),
    lacking("begin", "FUNCTION"),
    lacking("end", "FUNCTION"),
    lacking("filter", "TIDS", "'thread=' picks threads"),
    lacking("jfrsync", "CONFIG", "'jfr' writes hotseam's own events in that format"),
    lacking("list", "", "hotseam run --help names the events"),
    lacking("metrics", "", "'status' tells whether a run goes on"),
    lacking("nostop"),
    lacking("proc", "TIME"),
    lacking("record-cpu"),
    lacking("resume", "", "'start' begins a new recording, and hotseam convert merges several"),
    lacking("sched"),
    lacking("server", "ADDRESS"),
    lacking("target-cpu", "N"),
    lacking("traces", "", "'collapsed' lists the stacks, and 'summary' the hottest functions"),
    lacking("version", "", "run hotseam --version"),
});

}  // namespace

std::span<const OptionSpec> ported_options() {
  return kPorted;
}

Status apply_ported_option(Options& options, const OptionSpec& spec, const GivenOption& option) {
  if (!spec.help.empty()) {
    return Error{"async-profiler's option " + option.quoted() + " is not available in hotseam; " +
                 std::string(spec.help)};
  }
  options.notes.push_back("option " + option.quoted() + " has no effect in hotseam");
  return kOk;
}

}  // namespace hotseam
