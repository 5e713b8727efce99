#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/event.hpp"
#include "base/interner.hpp"
#include "base/stack_tree.hpp"

namespace hotseam::recording {

// The number of a text in Labels. 0 is the empty text.
using Word = uint32_t;

// A key with a text, a number or both.
struct Label {
  Word key = 0;
  Word text = 0;
  uint64_t number = 0;

  auto fields() const { return std::tie(key, text, number); }
  bool operator==(const Label&) const = default;
};

// Interns words, labels and sets of labels. Set 0 is empty, and any other is an earlier one with one more label.
class Labels {
 public:
  static constexpr Word kVirtualThread = 1;  // its name and its id
  static constexpr Word kCompiling = 2;      // the number of a site that has the method, and the tier that it is for
  static constexpr Word kProcess = 3;        // the pid, where several processes were merged

  Labels() {
    for (const char* fixed : {"", "virtual_thread", "compiling", "pid"}) words_.intern(fixed);
    for (const Event event : kEvents) leaf_keys_[index_of(event)] = word(std::string(kind_of(event).leaf.key));
  }

  Word word(const std::string& text) { return words_.intern(text); }
  std::optional<Word> find_word(const std::string& text) const { return words_.find(text); }
  const std::string& text(Word word) const { return words_[word]; }
  uint32_t word_count() const { return words_.size(); }
  // The key of the label that ends the event's stacks, such as "class".
  Word leaf_key(Event event) const { return leaf_keys_[index_of(event)]; }

  uint32_t with(uint32_t set, const Label& label) { return sets_.child(set, labels_.intern(label)); }
  uint32_t set_count() const { return sets_.size(); }
  // These two take a set other than 0 apart.
  const Label& last(uint32_t set) const { return labels_[sets_.key(set)]; }
  uint32_t without_last(uint32_t set) const { return sets_.parent(set); }

  // Null if the set has no such key. It holds until the next `with`.
  const Label* find(uint32_t set, Word key) const {
    while (set != 0 && last(set).key != key) set = without_last(set);
    return set != 0 ? &last(set) : nullptr;
  }

  // In the order in which they were added.
  std::vector<Label> all_of(uint32_t set) const {
    std::vector<Label> labels;
    for (; set != 0; set = without_last(set)) labels.insert(labels.begin(), last(set));
    return labels;
  }

  // Gives each label with this key the number new_number(its number), which differs for different ones.
  template <class NewNumber>
  void renumber(Word key, NewNumber new_number) {
    Interner<Label> renumbered;
    for (Label label : labels_.values()) {
      if (label.key == key) label.number = new_number(label.number);
      renumbered.intern(label);
    }
    labels_ = std::move(renumbered);
  }

 private:
  Interner<std::string> words_;
  Interner<Label> labels_;
  StackTree sets_;
  PerEvent<Word> leaf_keys_{};
};

}  // namespace hotseam::recording
