#include "output/source/source_finder.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/file.hpp"
#include "base/text.hpp"
#include "output/source/catalog.hpp"
#include "output/source/jdk_sources.hpp"
#include "output/source/source_text.hpp"

namespace hotseam::output::source {
namespace {

using Entry = Catalog::Entry;
using Entries = std::vector<const Entry*>;
using PathParts = std::vector<std::string_view>;

// With . and .. worked out as far as they can be.
PathParts parts_of(std::string_view path) {
  PathParts parts;
  for (const std::string_view part : split(path, '/')) {
    if (part == ".." && !parts.empty()) parts.pop_back();
    if (!part.empty() && part != "." && part != "..") parts.push_back(part);
  }
  return parts;
}

size_t shared_end(const PathParts& a, const PathParts& b) {
  return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
}

bool is_script(std::string_view file) {
  return std::ranges::any_of(std::array{".rb", ".rake", ".py", ".js", ".mjs"},
                             [&](const char* ending) { return file.ends_with(ending); });
}

// Keeps those with the highest score, and none with a score of 0. Returns that score.
template <class Score>
size_t keep_best(Entries& entries, Score score) {
  Entries best;
  size_t highest = 0;
  for (const Entry* entry : entries) {
    const size_t own = score(*entry);
    if (own > highest) best.clear();
    highest = std::max(highest, own);
    if (own != 0 && own == highest) best.push_back(entry);
  }
  entries = std::move(best);
  return highest;
}

// A profile may ask for thousands of files, so only the first few messages of a kind are kept, and the rest counted.
void add_some(std::vector<std::string>& sentences, const std::vector<std::string>& all, std::string_view rest) {
  constexpr size_t kMostNamed = 3;
  for (size_t i = 0; i < all.size() && i < kMostNamed; ++i) sentences.push_back(all[i]);
  if (all.size() > kMostNamed)
    sentences.back() += " (and " + std::to_string(all.size() - kMostNamed) + " more " + std::string(rest) + ")";
}

}  // namespace

struct SourceFinder::State {
  // What became of one file that was asked for.
  struct Answer {
    enum class Kind : uint8_t { missing, unconfirmed, found, ambiguous, unreadable };
    Kind kind = Kind::missing;
    const SourceFile* file = nullptr;
    std::string caveat;
  };

  explicit State(const Limits& limits) : catalog(limits), most_text_bytes(limits.text_bytes) {}

  Result<SourceFile> read(const Entry& entry) {
    if (text_bytes >= most_text_bytes) {
      return Error{"is left out, because the limit of " + std::to_string(most_text_bytes >> 20) +
                   " MB of source text has been reached"};
    }
    const Result<std::string> bytes = catalog.read(entry);
    text_bytes += bytes ? bytes->size() : std::min<uint64_t>(entry.zip_size, Limits{}.file_bytes);
    Result<std::vector<std::string>> lines = bytes ? lines_of(*bytes) : bytes.error();
    if (!lines) return lines.error();
    // Short lines, and control characters as they are shown, take more room than they do in the file.
    size_t held = 0;
    for (const std::string& line : *lines) held += sizeof(std::string) + line.size();
    text_bytes += held - std::min(held, bytes->size());
    return SourceFile{printable(entry.path), std::move(*lines)};
  }

  const Result<SourceFile>& text_of(const Entry& entry) {
    const auto known = texts.find(&entry);
    return known != texts.end() ? known->second : texts.emplace(&entry, read(entry)).first->second;
  }

  // Picks among entries that match equally well. If their contents differ, none is shown.
  Answer choose(Entries equals, const std::string& wanted) {
    keep_best(equals, [&](const Entry& entry) { return catalog.is_in_found_archive(entry) ? 1 : 2; });
    if (equals.empty()) return {};
    const std::string refusal = "no source is shown for " + quote(wanted) + ": ";
    const Result<SourceFile>& first = text_of(*equals[0]);
    for (const Entry* entry : equals) {
      const Result<SourceFile>& text = text_of(*entry);
      std::string path = quote(catalog.full_path(*entry));
      if (!text) return {Answer::Kind::unreadable, nullptr, refusal + path.append(" ").append(text.error().message)};
      if (&text == &first || text->lines == first->lines) continue;
      return {Answer::Kind::ambiguous, nullptr,
              refusal + quote(catalog.full_path(*equals[0]))
                            .append(" and ")
                            .append(path)
                            .append(" both match, but their contents differ; give --source a folder or archive that "
                                    "has only the right one")};
    }
    return {Answer::Kind::found, &*first};
  }

  // `wanted` is the package's folder and the file's name.
  Answer find_java(const std::string& wanted, std::string_view package) {
    const std::string name(base_name(wanted));
    const bool may_be_in_any_folder = name.ends_with(".kt") || name.ends_with(".kts") || name.ends_with(".scala");
    const bool declares_package = may_be_in_any_folder || name.ends_with(".java") || name.ends_with(".groovy");
    const auto is_in_folder = [&](const Entry& entry) { return catalog.full_path(entry).ends_with("/" + wanted); };
    const auto fits = [&](const Entry& entry) {
      if (!declares_package || !text_of(entry)) return is_in_folder(entry);
      const std::string declared = declared_package(text_of(entry)->lines, may_be_in_any_folder);
      // The rest of a Scala file that begins with a package object lies in the package around it.
      return declared == package || (name == "package.scala" && folder_of(declared) == package);
    };
    const Entries all = catalog.named(name);
    Entries fitting = all;
    keep_best(fitting, [&](const Entry& entry) { return !may_be_in_any_folder && is_in_folder(entry) && fits(entry); });
    if (fitting.empty())
      std::copy_if(all.begin(), all.end(), std::back_inserter(fitting), [&](auto* entry) { return fits(*entry); });
    return choose(std::move(fitting), wanted);
  }

  Answer find_by_path(const std::string& wanted, bool is_script) {
    // Unrelated projects share such ends as src/util.c, but hardly longer ones.
    constexpr size_t kConvincingParts = 3;
    const PathParts parts = parts_of(wanted);
    if (parts.empty()) return {};
    Entries fitting = catalog.named(std::string(parts.back()));
    const size_t shared =
        keep_best(fitting, [&](const Entry& entry) { return shared_end(parts, parts_of(catalog.full_path(entry))); });
    // A name alone says too little, unless the user has named the very folder that holds the file.
    const bool is_by_name = shared == 1 && parts.size() > 1;
    if (is_by_name) keep_best(fitting, [](const Entry& entry) { return entry.path.find('/') == std::string::npos; });
    Answer answer = choose(fitting, wanted);
    if (answer.kind != Answer::Kind::found || shared >= kConvincingParts) return answer;
    // The names of a script's compiled methods are not in its text.
    if (!is_script) answer.kind = Answer::Kind::unconfirmed;
    if (is_by_name) {
      answer.caveat = quote(catalog.full_path(*fitting[0])) + " is shown for " + quote(wanted) +
                      ", though its folder has another name; check that it is the same file";
    }
    return answer;
  }

  Catalog catalog;
  size_t most_text_bytes;
  size_t text_bytes = 0;
  std::map<const Entry*, Result<SourceFile>> texts;
  std::map<std::pair<std::string, std::string>, Answer> answers;  // by library, if native, and path
};

Result<SourceFinder> SourceFinder::open(const std::vector<std::string>& places, std::string_view java_home,
                                        const Limits& limits) {
  auto state = std::make_unique<State>(limits);
  for (const std::string& place : places) {
    const Result<std::string> path = place == kJdkPlace ? find_jdk_sources(java_home) : place;
    if (!path) return path.error();
    if (const Status added = state->catalog.add(*path); !added) return added.error();
  }
  return SourceFinder(std::move(state));
}

SourceFinder::SourceFinder(std::unique_ptr<State> state) : state_(std::move(state)) {}
SourceFinder::SourceFinder(SourceFinder&& other) noexcept = default;
SourceFinder& SourceFinder::operator=(SourceFinder&& other) noexcept = default;
SourceFinder::~SourceFinder() = default;

const SourceFile* SourceFinder::find(const Function& function, std::string_view file) {
  using Kind = State::Answer::Kind;
  if (file.empty()) return nullptr;
  const bool is_java = !function.class_name.empty();
  const std::string folder = function.class_name.substr(0, function.class_name.rfind('/') + 1);
  // A script's class has a made-up name, and its path as the runtime saw it says more.
  const bool is_by_package = is_java && !is_script(file);
  const std::string wanted = is_by_package ? folder + std::string(base_name(file)) : std::string(file);
  const auto [known, is_new] = state_->answers.try_emplace({function.library, wanted});
  State::Answer& answer = known->second;
  if (is_new) {
    answer = is_by_package ? state_->find_java(wanted, folder.substr(0, folder.rfind('/')))
                           : state_->find_by_path(wanted, is_java);
  }
  if (answer.kind == Kind::unconfirmed && mentions(answer.file->lines, function.name)) answer.kind = Kind::found;
  return answer.kind == Kind::found ? answer.file : nullptr;
}

std::vector<std::string> SourceFinder::caveats() const {
  using Kind = State::Answer::Kind;
  std::map<Kind, std::vector<std::string>> by_kind;
  std::vector<std::string> missing;
  for (const auto& [key, answer] : state_->answers) {
    if (answer.kind == Kind::missing || answer.kind == Kind::unconfirmed) {
      missing.push_back(key.second);
    } else if (!answer.caveat.empty()) {
      by_kind[answer.kind].push_back(answer.caveat);
    }
  }
  std::vector<std::string> sentences;
  if (!missing.empty()) {
    sentences.push_back(std::to_string(missing.size()) + " of the " + std::to_string(state_->answers.size()) +
                        " source files were not found, such as " + quote(missing.front()) +
                        "; add their folders or jars with --source");
    add_some(sentences, state_->catalog.omissions(), "skipped");
  }
  add_some(sentences, by_kind[Kind::ambiguous], "ambiguous");
  add_some(sentences, by_kind[Kind::unreadable], "unreadable");
  add_some(sentences, by_kind[Kind::found], "matched by name alone");
  return sentences;
}

}  // namespace hotseam::output::source
