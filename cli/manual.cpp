#include "cli/manual.hpp"

#include <fmt/core.h>

#include <memory>

#include "base/text.hpp"
#include "cli/convert/conversion.hpp"
#include "cli/flags/commands.hpp"

namespace hotseam::cli {
namespace {

std::string roff_line(std::string_view text) {
  std::string line = "\\&";  // so that no text is taken for a request
  for (const char c : text) {
    if (c == '-') {
      line += "\\-";
    } else if (c == '\\') {
      line += "\\e";
    } else {
      line += c == '\n' ? ' ' : c;
    }
  }
  return line + "\n";
}

std::string roff_item(std::string_view tag, std::string_view text) {
  return ".TP\n.B\n" + roff_line(tag) + roff_line(text);
}

std::string man_page() {
  std::string page = ".TH HOTSEAM 1 \"\" \"hotseam " HOTSEAM_VERSION R"("
.SH NAME
hotseam \- profile HotSpot across Java and native code
.SH SYNOPSIS
.nf
hotseam COMMAND [FLAGS] ...
java \-agentpath:PREFIX/lib/libhotseam.so[=OPTION,OPTION=VALUE,...] ...
.fi
.SH DESCRIPTION
hotseam samples Java, JVM and native frames in one stack, each with its source line.
It also explains deoptimizations and symbolizes crashes.
A run leaves a recording, STEM.hsr, beside its output, and \fBconvert\fR shows that in any other way.
The whole manual is in PREFIX/share/doc/hotseam.
.SH COMMANDS
)";
  for (const CommandHelp& command : describe_commands()) {
    page += ".SS hotseam " + command.name + "\n" + roff_line(command.summary);
    for (const CommandHelp::Argument& argument : command.arguments) {
      std::string tag;
      for (const std::string& name : argument.names) tag.append(tag.empty() ? "" : ", ").append(name);
      page += roff_item(argument.value.empty() ? tag : tag.append(" ").append(argument.value), argument.text);
    }
  }
  page += ".SH AGENT OPTIONS\n";
  for (const OptionSpec& spec : option_table()) {
    page += roff_item(fmt::format("{}{}{}", spec.name, spec.value.empty() ? "" : "=", spec.value), spec.help);
  }
  return page + ".SH ENVIRONMENT\n" +
         roff_item("HOTSEAM_CACHE", "The folder of symbol indexes, in place of $XDG_CACHE_HOME/hotseam.");
}

// Where it offers nothing, bash completes the names of files.
std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : describe_commands()) {
    names.append(command.name).append(" ");
    std::string flags;
    for (const CommandHelp::Argument& argument : command.arguments) {
      if (argument.names.back().starts_with("--")) flags.append(argument.names.back()).append(" ");
    }
    cases += fmt::format("      {}) words='{}--help' ;;\n", command.name, flags);
  }
  return fmt::format(R"(_hotseam() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]]; then
    return 0
  elif [[ ${{COMP_WORDS[COMP_CWORD - 1]}} == --event || ${{COMP_WORDS[COMP_CWORD - 1]}} == -e && ${{COMP_WORDS[1]}} != symbolize ]]; then
    words='cpu wall alloc lock nativemem deopt ctimer cpu-clock page-faults'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _hotseam hotseam
)",
                     names, cases);
}

Result<int> print_manual(const std::string& kind) {
  if (kind != "man" && kind != "bash") {
    return Error{"there is no manual for " + quote(kind) + "; write hotseam manual man, or hotseam manual bash"};
  }
  if (const Status written = write_output("-", kind == "man" ? man_page() : bash_completion()); !written) {
    return written.error();
  }
  return 0;
}

}  // namespace

Action define_manual(Command command) {
  const auto kind = std::make_shared<std::string>("man");
  command.add_operand("KIND", *kind, "man (default) or bash");
  return [kind] { return print_manual(*kind); };
}

}  // namespace hotseam::cli
