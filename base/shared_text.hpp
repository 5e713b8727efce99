#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace hotseam {

// A text that never changes, and whose copies share its bytes.
class SharedText {
 public:
  SharedText() = default;
  SharedText(std::string text) : text_(text.empty() ? nullptr : std::make_shared<const std::string>(std::move(text))) {}
  SharedText(const char* text) : SharedText(std::string(text)) {}

  const std::string& str() const {
    static const std::string kEmpty;
    return text_ ? *text_ : kEmpty;
  }
  operator std::string_view() const { return str(); }
  bool empty() const { return text_ == nullptr; }
  // The same for all copies, so what follows from the text can be looked up without reading it.
  uintptr_t identity() const { return reinterpret_cast<uintptr_t>(text_.get()); }

  bool operator==(const SharedText& other) const { return text_ == other.text_ || str() == other.str(); }

 private:
  std::shared_ptr<const std::string> text_;
};

}  // namespace hotseam
