#pragma once

#include <cstddef>
#include <iterator>
#include <stdexcept>

namespace hotseam {

// The rest of a list's interface, for a List that has size() and an operator[] that makes a Value. A reference to such
// a value is one to a copy, so keep the index and not the address.
template <class List, class Value>
class ListOfValues {
 public:
  struct Iterator {
    // NOLINTBEGIN(readability-identifier-naming): the standard library looks for these
    using iterator_category = std::forward_iterator_tag;
    using value_type = Value;
    using difference_type = ptrdiff_t;
    using pointer = void;
    using reference = Value;
    // NOLINTEND(readability-identifier-naming)

    const List* list = nullptr;
    size_t index = 0;

    [[gnu::always_inline]] Value operator*() const { return (*list)[index]; }
    Iterator& operator++() {
      ++index;
      return *this;
    }
    Iterator operator++(int) { return {list, index++}; }
    bool operator==(const Iterator& other) const { return index == other.index; }
  };

  Iterator begin() const { return {&list(), 0}; }
  Iterator end() const { return {&list(), list().size()}; }
  bool empty() const { return list().size() == 0; }
  size_t last_index() const { return list().size() - 1; }
  Value back() const { return list()[last_index()]; }
  Value at(size_t index) const {
    if (index >= list().size()) throw std::out_of_range("an index is past the end of its table");
    return list()[index];
  }

 private:
  friend List;
  ListOfValues() = default;

  const List& list() const { return static_cast<const List&>(*this); }
};

}  // namespace hotseam
