#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <memory>

#include "base/file.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/finishing.hpp"
#include "output/render.hpp"
#include "recording/reader.hpp"

namespace hotseam::cli {
namespace {

struct Arguments {
  std::vector<Command::GivenOption> options;
  std::string input;
  bool finish = false;
};

Status append_finish(const std::string& path, size_t size_read, size_t whole_size, std::string_view chunk) {
  const UniqueFd fd(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK));
  const std::string failure = "cannot add the symbols to " + quote(path);
  if (!fd) return system_error(failure);
  const bool is_locked = flock(fd.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (is_locked || lseek(fd.get(), 0, SEEK_END) != static_cast<off_t>(size_read)) {
    return Error{failure + ": it is still being written"};
  }
  // They could not be read behind the damage, and cutting that off would lose what may yet be rescued.
  if (whole_size != size_read) return Error{failure + ": its end is damaged; convert it to another .hsr file"};
  if (write_all(fd.get(), chunk)) return kOk;
  const Error error = system_error(failure);
  return ftruncate(fd.get(), static_cast<off_t>(size_read)) == 0 ? error : system_error(failure);
}

// As input and as output, "-" is two different streams.
bool is_same_file(const std::string& output, const std::string& input) {
  return output != "-" && input != "-" && through_links(output) == through_links(input);
}

// With no name given, the output goes beside the recording.
Result<Format> settle_output(Options& options, const std::string& input) {
  if (options.file == "-") return options.format.value_or(Format::text);
  if (options.file.empty()) {
    const std::string pattern = default_file(options.format);
    const std::string recording = recording_path_for(input == "-" ? "hotseam" : input);
    options.file = recording.substr(0, recording.rfind('.')) + pattern.substr(pattern.rfind('.'));
  }
  Result<Format> format = output_format(options);
  if (!format) return format;
  if (*format != Format::recording && is_same_file(options.file, input)) {
    return Error{"the output would replace the recording " + quote(input) + "; name another with -f"};
  }
  if (const Status writable = check_writable(options.file); !writable) return writable.error();
  return format;
}

Status write_output(const std::string& path, std::string_view bytes) {
  if (path != "-") return replace_file(path, bytes);
  if (!write_all(STDOUT_FILENO, bytes)) return system_error("cannot write to standard output");
  return kOk;
}

Result<int> convert(const Arguments& arguments) {
  std::signal(SIGXFSZ, SIG_IGN);
  Result<Options> options = options_from(arguments.options);
  if (!options) return options.error();
  const std::string& input = arguments.input;
  if (input.empty()) return Error{"nothing to convert; write hotseam convert RECORDING.hsr -f OUTPUT"};
  if (input == "-" && arguments.finish) return Error{"--finish cannot add to standard input; name the recording"};
  const Result<Format> format = settle_output(*options, input);
  if (!format) return format.error();

  const Result<std::string> bytes = read_file(input == "-" ? "/dev/stdin" : input);
  if (!bytes) return bytes.error();
  Result<recording::RecordingFile> file = recording::read_recording(*bytes);
  if (!file) return Error{quote(input) + " " + file.error().message};

  std::string finish_chunk;
  if (!file->finish || arguments.finish) {
    file->finish = finish_recording(file->recording, file->finish ? &*file->finish : nullptr);
    finish_chunk = recording::encode_finish(*file->finish);
  }
  recording::apply_finish(std::move(*file->finish), file->recording);
  for (const std::string& caveat : output::caveats(file->recording)) log::warning(caveat);

  const bool is_in_place = is_same_file(options->file, input);
  if (!is_in_place) {
    const Status written = write_output(options->file, *format == Format::recording
                                                           ? bytes->substr(0, file->whole_size) + finish_chunk
                                                           : output::render(file->recording, options->view, *format));
    if (!written) return written.error();
  }
  if ((arguments.finish || is_in_place) && !finish_chunk.empty()) {
    const Status appended = append_finish(input, bytes->size(), file->whole_size, finish_chunk);
    if (!appended && is_in_place) return appended.error();
    if (!appended) log::warning(appended.error().message);
  }
  if (options->file != "-") log::note("wrote " + options->file);
  return 0;
}

}  // namespace

Action define_convert(Command command) {
  const auto arguments = std::make_shared<Arguments>();
  command.add_operand("RECORDING", arguments->input, "a .hsr file, or - for standard input");
  command.add_table_options(OptionSpec::Use::output, arguments->options);
  command.add_switch("--finish", arguments->finish,
                     "look the symbols up afresh and add them to the recording, so that it opens anywhere");
  return [arguments] { return convert(*arguments); };
}

}  // namespace hotseam::cli
