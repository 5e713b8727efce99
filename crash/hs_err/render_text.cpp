#include "crash/hs_err/lines.hpp"
#include "crash/hs_err/render.hpp"
#include "crash/lines.hpp"

namespace hotseam::hs_err {
namespace {

// `start` begins each line.
std::string inlined_lines(const Location& location, const std::string& start, bool is_guess) {
  std::string text;
  for (size_t i = 0; i + 1 < location.functions.size(); ++i) {
    const symbols::Frame& inlined = location.functions[i];
    const std::string line = crash::inlined_frame_line(inlined.function, inlined.file, inlined.line);
    text += start;
    text += is_guess ? trim(line) : line;
    text += '\n';
  }
  return text;
}

// What the frame's line does not say yet.
std::string additions(std::string_view line, const NativeFrame& frame, const Location& location) {
  std::string text;
  const PlainLine plain(line.substr(frame.prefix_length));
  const auto add = [&](const std::string& part) {
    if (!contains(plain.text(), PlainLine(part).text()) && !contains(line, part)) text += part;
  };
  if (!location.functions.empty()) {
    const symbols::Frame& outermost = location.functions.back();
    // The last line's symbol is not trusted as evidence, but it is there.
    const bool is_named = !frame.symbol.empty() || contains(after(plain.text(), "]").value_or(""), "+0x");
    const bool is_mangled = frame.symbol.starts_with("_R") || frame.symbol.starts_with("_Z");
    if (!is_named || is_mangled || location.is_misnamed) add("  " + printable(outermost.function));
    add(crash::position_suffix(outermost.file, outermost.line));
  }
  if (!location.unresolved.empty() && location.unresolved != kOtherPlatform && frame.position.empty()) {
    text += std::string(kUnresolvedMark) + location.unresolved + "]";
  }
  return text;
}

std::string guess_lines(const Location& location, const std::string& prefix) {
  const std::string start = prefix + "   " + std::string(kGuessMark) + "  ";
  std::string text = inlined_lines(location, start, true);
  text += start + "[" + printable(base_name(location.library)) + "+0x" + hex(*location.offset) + "]";
  if (!location.functions.empty()) {
    const symbols::Frame& outermost = location.functions.back();
    text += "  " + printable(outermost.function) + crash::position_suffix(outermost.file, outermost.line);
  }
  if (!location.unresolved.empty()) text += std::string(kUnresolvedMark) + location.unresolved + "]";
  return text + "\n";
}

}  // namespace

std::string render_text(const Log& log, const std::vector<Annotation>& annotations) {
  std::string text;
  size_t next = 0;
  const auto copy_up_to = [&](size_t end) {
    for (; next < end; ++next) text.append(log.lines[next]).push_back('\n');
  };
  for (size_t number = 0; number < log.crashes.size(); ++number) {
    const Crash& crash = log.crashes[number];
    const Annotation& annotation = annotations[number];
    auto guess = annotation.guesses.begin();
    for (size_t i = 0; i < crash.frames.size(); ++i) {
      const NativeFrame& frame = crash.frames[i];
      copy_up_to(frame.line);
      const std::string& line = log.lines[next++];
      // Our lines stay inside the quote, or with the container, that the frame's line is in.
      std::string prefix = line.substr(0, frame.prefix_length);
      std::erase(prefix, '`');
      if (!frame.has_inlined_lines) text += inlined_lines(annotation.frames[i], prefix, false);
      text += line + additions(line, frame, annotation.frames[i]) + "\n";
      for (; guess != annotation.guesses.end() && guess->callee == i; ++guess) {
        if (!crash.has_guess_lines) text += guess_lines(guess->location, prefix);
      }
    }
  }
  copy_up_to(log.lines.size());
  for (size_t number = 0; number < annotations.size(); ++number) {
    const std::string which = annotations.size() > 1 ? "crash " + std::to_string(number + 1) + ": " : "";
    for (const Note& note : annotations[number].notes) text.append(kNoteMark).append(which + note.text + "\n");
  }
  return text;
}

std::string render_stacks(const Log& log, const std::vector<Annotation>& annotations) {
  const std::string whole = render_text(log, annotations);
  std::string text;
  bool is_in_kept_part = true;  // the banner comes first, and each part ends with an empty line
  for (const std::string_view line : split(whole, '\n')) {
    const bool begins_part =
        line.starts_with("Current thread") || line.starts_with("Native frames:") || line.starts_with("Java frames:");
    is_in_kept_part = begins_part || is_in_kept_part;
    if (is_in_kept_part || line.starts_with(kNoteMark)) text.append(line).push_back('\n');
    if (line.empty()) is_in_kept_part = false;
  }
  return text;
}

}  // namespace hotseam::hs_err
