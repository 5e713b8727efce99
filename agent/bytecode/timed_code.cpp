#include "agent/bytecode/timed_code.hpp"

#include <algorithm>
#include <set>

#include "agent/bytecode/stack_maps.hpp"
#include "hotspot/code/bytecodes.hpp"

namespace hotseam::agent {
namespace {

using enum hotspot::Opcode;
using hotspot::Bytecode;
using hotspot::Bytecodes;
using unwind::Address;
using unwind::Reads;

constexpr uint8_t kLconst0 = 9, kLload = kIload + 1, kLstore = kIstore + 1, kInvokespecial = kInvokevirtual + 1;
constexpr uint32_t kNowhere = UINT32_MAX;

// Lets the decoder of the JVM's own bytecodes read those of a class file. An address is an offset.
struct CodeMemory {
  std::string_view code;

  bool copy(Address address, void* buffer, size_t size) const {
    return address + size <= code.size() && code.copy(static_cast<char*>(buffer), size, address) == size;
  }
  template <class T>
  bool read(Address address, T& value) const {
    return copy(address, &value, sizeof value);
  }
};

// Whatever is added has a multiple of four bytes, so that the padding of each switch stays right.
std::string padded(std::string bytes) {
  bytes.resize((bytes.size() + 3) / 4 * 4, static_cast<char>(kNop));
  return bytes;
}

class CodeRewriter {
 public:
  CodeRewriter(const TimedClass& holder, const TimedMethod& method, std::string_view attribute)
      : holder_(holder), method_(method), in_(attribute) {}

  Result<std::string> rewrite() && {
    constexpr size_t kLargest = 0xffff;
    const Error malformed{"its bytecode cannot be read"};
    if (!read_tables() || !lay_out()) return malformed;
    const size_t handler = out_.size();
    out_ += exit_call() + static_cast<char>(kAthrow);
    const std::string handlers = handler_table(handler);
    const std::string attributes = new_attributes(handler);
    relocate_jumps();
    if (is_malformed_) return malformed;
    if (is_too_far_ || std::max({out_.size(), token_slot_ + 2, max_stack_ + 4, handlers.size() / 8}) > kLargest) {
      return Error{"it is too large for more code; trace its caller"};
    }
    return u2(max_stack_ + 4) + u2(token_slot_ + 2) + u4(out_.size()) + out_ + handlers + attributes;
  }

 private:
  bool is_constructor() const { return method_.name == "<init>"; }

  bool read_tables() {
    std::string_view stack_maps("\0\0", 2);
    for (size_t left = read_u2(in_); left != 0 && in_.ok(); --left) {
      const size_t name = read_u2(in_);
      const std::string_view body = in_.bytes(read_u4(in_));
      if (holder_.pool.text(name) == "StackMapTable") stack_maps = body;
      attributes_.emplace_back(name, body);
    }
    if (!in_.ok() || code_.empty() || code_.size() > UINT16_MAX) return false;
    if (!holder_.has_stack_maps) return true;
    std::vector<VerifierType> locals = parameter_types(method_.signature, holder_.added);
    const VerifierType self{is_constructor() ? VerifierType::uninitialized_this : VerifierType::object,
                            static_cast<uint32_t>(holder_.this_class)};
    if (!method_.is_static) locals.insert(locals.begin(), self);
    std::optional<std::vector<StackMap>> maps = read_stack_maps(stack_maps, std::move(locals));
    if (maps) maps_ = std::move(*maps);
    return maps.has_value();
  }

  std::string with_token(uint8_t opcode) const {
    return token_slot_ <= UINT8_MAX
               ? std::string{static_cast<char>(opcode), static_cast<char>(token_slot_)}
               : std::string{static_cast<char>(kWide), static_cast<char>(opcode)} + u2(token_slot_);
  }
  std::string call_with_name(size_t method) const {
    return static_cast<char>(kSipush) + u2(method_.span_name) + static_cast<char>(kInvokestatic) + u2(method);
  }
  std::string enter_call() const { return padded(call_with_name(holder_.enter) + with_token(kLstore)); }
  std::string exit_call() const { return padded(with_token(kLload) + call_with_name(holder_.exit)); }

  // Copies the instructions with the calls among them. Jumps are not right yet.
  bool lay_out() {
    out_ = is_constructor() ? padded(static_cast<char>(kLconst0) + with_token(kLstore)) : enter_call();
    places_.assign(code_.size() + 1, kNowhere);
    is_initialized_ = !is_constructor();
    auto map = maps_.begin();
    for (uint32_t bci = 0; bci < code_.size();) {
      const Bytecode code = decoder_.at(bci);
      if (!reads_.ok() || code.next > code_.size() || static_cast<uint8_t>(code_[bci]) > kJsrW) return false;
      if (map != maps_.end() && map->bci == bci) follow(*map++);
      places_[bci] = out_.size();
      const bool returns = code.opcode >= kIreturn && code.opcode <= kReturn;
      if (returns) out_ += exit_call();
      out_ += code_.substr(bci, code.next - bci);
      if (is_initialized_ && !returns) guard(places_[bci]);
      if (code.is_jump() || code.is_switch()) jumps_.push_back(code);
      if (!is_initialized_ && initializes_this(code)) {
        is_initialized_ = true;
        out_ += enter_call();
      }
      bci = code.next;
    }
    places_.back() = out_.size();
    return map == maps_.end();
  }

  // A constructor may have several ways to its call of super().
  void follow(const StackMap& map) {
    std::set<uint32_t> made;
    is_initialized_ = true;
    for (const std::vector<VerifierType>* types : {&map.locals, &map.stack}) {
      for (const auto& [tag, operand] : *types) {
        if (tag == VerifierType::uninitialized) made.insert(operand);
        if (tag == VerifierType::uninitialized_this) is_initialized_ = false;
      }
    }
    new_objects_ = made.size();
  }

  bool initializes_this(const Bytecode& code) {
    if (code.opcode == kNew) ++new_objects_;
    if (code.opcode != kInvokespecial) return false;
    ByteReader operand(code_.substr(code.bci + 1));
    const MethodName called = holder_.pool.method(read_u2(operand));
    if (called.name != "<init>") return false;
    if (new_objects_ != 0) {
      --new_objects_;
      return false;
    }
    return called.holder == holder_.pool.class_name(holder_.this_class) ||
           called.holder == holder_.pool.class_name(holder_.super_class);
  }

  // Our handler covers the code from there to the present end.
  void guard(size_t start) {
    if (guarded_.empty() || guarded_.back().second != start) guarded_.emplace_back(start, 0);
    guarded_.back().second = out_.size();
  }

  uint32_t place_of(size_t bci) {
    is_malformed_ |= bci >= places_.size() || places_[bci] == kNowhere;
    return is_malformed_ ? 0 : places_[bci];
  }

  void relocate(const Bytecode& code, size_t operand, size_t size) {
    ByteReader old(code_.substr(code.bci + operand));
    const int64_t step = size == 2 ? static_cast<int16_t>(read_u2(old)) : static_cast<int32_t>(read_u4(old));
    const int64_t distance = int64_t{place_of(code.bci + step)} - places_[code.bci];
    is_too_far_ |= size == 2 && distance != static_cast<int16_t>(distance);
    out_.replace(places_[code.bci] + operand, size, size == 2 ? u2(distance) : u4(distance));
  }

  void relocate_jumps() {
    for (const Bytecode& code : jumps_) {
      const size_t size = code.next - code.bci;
      if (code.is_jump()) {
        relocate(code, 1, size - 1);
        continue;
      }
      const size_t otherwise = 4 - code.bci % 4;
      relocate(code, otherwise, 4);
      for (size_t at = otherwise + 12; at + 4 <= size; at += code.opcode == kTableswitch ? 4 : 8) relocate(code, at, 4);
    }
  }

  // Ours come last, so that the method's own handlers go first.
  std::string handler_table(size_t handler) {
    std::string table = u2(handlers_.size() / 8 + guarded_.size());
    for (ByteReader old(handlers_); old.remaining() != 0; table += old.bytes(2)) {
      for (int field = 0; field < 3; ++field) table += u2(place_of(read_u2(old)));
    }
    for (const auto& [start, end] : guarded_) table += u2(start) + u2(end) + u2(handler) + u2(0);
    return table;
  }

  // Each row begins with a place in the code. Compilers may name one inside an instruction here.
  std::string relocated_rows(std::string_view body, size_t row_size, bool has_length) const {
    const auto near_place_of = [&](size_t bci) {
      for (bci = std::min(bci, code_.size()); places_[bci] == kNowhere;) --bci;
      return bci == 0 ? 0 : places_[bci];
    };
    ByteReader old(body);
    std::string rows(old.bytes(2));
    while (old.remaining() >= row_size) {
      const size_t start = read_u2(old);
      rows += u2(near_place_of(start));
      if (has_length) rows += u2(near_place_of(start + read_u2(old)) - near_place_of(start));
      rows += old.bytes(row_size - (has_length ? 4 : 2));
    }
    return rows;
  }

  std::string stack_maps_with_token(size_t handler) {
    for (StackMap& map : maps_) {
      map.bci = place_of(map.bci);
      for (std::vector<VerifierType>* types : {&map.locals, &map.stack}) {
        for (auto& [tag, operand] : *types) operand = tag == VerifierType::uninitialized ? place_of(operand) : operand;
      }
    }
    const VerifierType thrown{VerifierType::object, static_cast<uint32_t>(holder_.throwable)};
    maps_.push_back({static_cast<uint32_t>(handler), {}, {thrown}});
    constexpr size_t kMostSlots = 1 << 21;
    is_too_far_ |= maps_.size() * token_slot_ > kMostSlots;
    if (is_too_far_) return "";
    for (StackMap& map : maps_) {
      size_t slots = 0;
      for (const VerifierType& type : map.locals) slots += type.slots();
      is_malformed_ |= slots > token_slot_;
      map.locals.resize(map.locals.size() + token_slot_ - std::min(slots, token_slot_));
      map.locals.push_back({VerifierType::wide_integer});
    }
    return write_stack_maps(maps_);
  }

  // Any other attribute may name places in the code, and the JVM ignores it, so it is dropped.
  std::string new_attributes(size_t handler) {
    std::string bytes;
    size_t count = 0;
    const auto add = [&](size_t name, const std::string& body) {
      bytes += u2(name) + u4(body.size()) + body;
      ++count;
    };
    for (const auto& [index, body] : attributes_) {
      const std::string_view name = holder_.pool.text(index);
      if (name == "LineNumberTable") add(index, relocated_rows(body, 4, false));
      if (name == "LocalVariableTable" || name == "LocalVariableTypeTable") add(index, relocated_rows(body, 10, true));
    }
    if (holder_.has_stack_maps) add(holder_.stack_map_name, stack_maps_with_token(handler));
    return u2(count) + bytes;
  }

  const TimedClass& holder_;
  const TimedMethod& method_;
  ByteReader in_;
  // In the order of the attribute.
  const size_t max_stack_ = read_u2(in_);
  const size_t token_slot_ = read_u2(in_);
  const std::string_view code_ = in_.bytes(read_u4(in_));
  const std::string_view handlers_ = in_.bytes(8 * read_u2(in_));
  std::vector<std::pair<size_t, std::string_view>> attributes_;
  std::vector<StackMap> maps_;

  const CodeMemory memory_{code_};
  Reads<CodeMemory> reads_{memory_};
  const Bytecodes<CodeMemory> decoder_{reads_, {0, code_.size()}};
  std::string out_;
  std::vector<uint32_t> places_;  // by the old bci; for a return, that of the call before it
  std::vector<Bytecode> jumps_;
  std::vector<std::pair<size_t, size_t>> guarded_;
  bool is_initialized_ = true;
  size_t new_objects_ = 0;  // that still await their constructor
  bool is_malformed_ = false;
  bool is_too_far_ = false;
};

}  // namespace

Result<std::string> timed_code(const TimedClass& holder, const TimedMethod& method, std::string_view code) {
  return CodeRewriter(holder, method, code).rewrite();
}

}  // namespace hotseam::agent
