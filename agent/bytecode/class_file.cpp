#include "agent/bytecode/class_file.hpp"

namespace hotseam::agent {
namespace {

constexpr char kText = 1, kLong = 5, kDouble = 6, kClass = 7, kMethod = 10, kNameAndType = 12;
constexpr size_t kHolderAt = 0, kMemberAt = 2;  // in a reference to a method

// Of what follows the tag. 0 for a tag that is not known.
size_t size_of_constant(uint8_t tag) {
  constexpr std::string_view kSizes = "000448822444400324422";
  return tag < kSizes.size() ? kSizes[tag] - '0' : 0;
}

// Changes the index at that place in each reference to `method`, to the one that add(constants) gives.
template <class Add>
Result<std::string> edit_references(std::string_view class_file, const MethodName& method, size_t place, Add add) {
  ByteReader in(class_file);
  const ConstantPool pool(in);
  if (!in.ok()) return Error{"it is not a class file, or its constant pool cannot be read"};
  NewConstants added(pool.count());
  const size_t new_index = add(added);
  if (added.count() > ConstantPool::kMostConstants) return Error{"its constant pool is full"};

  std::string edited(class_file);
  bool is_called = false;
  for (size_t index = 1; index < pool.count(); ++index) {
    if (pool.method(index) != method) continue;
    edited.replace(pool.body(index, kMethod).data() - class_file.data() + place, 2, u2(new_index));
    is_called = true;
  }
  if (!is_called) return Error{"it does not call " + std::string(method.name)};
  edited.replace(ConstantPool::kCountAt, 2, u2(added.count()));
  return edited.insert(class_file.size() - in.remaining(), added.bytes());
}

}  // namespace

size_t read_u2(ByteReader& in) {
  return __builtin_bswap16(in.fixed<uint16_t>());
}

size_t read_u4(ByteReader& in) {
  return __builtin_bswap32(in.fixed<uint32_t>());
}

ConstantPool::ConstantPool(ByteReader& in) {
  if (!in.bytes(kCountAt).starts_with("\xca\xfe\xba\xbe")) in.fail();
  constants_.resize(read_u2(in));
  for (size_t index = 1; index < constants_.size() && in.ok(); ++index) {
    const char tag = in.fixed<char>();
    const size_t size = tag == kText ? read_u2(in) : size_of_constant(tag);
    if (tag != kText && size == 0) in.fail();
    constants_[index] = {tag, in.bytes(size)};
    if (tag == kLong || tag == kDouble) ++index;
  }
}

std::string_view ConstantPool::body(size_t index, char tag) const {
  return index < count() && constants_[index].tag == tag ? constants_[index].body : std::string_view();
}

std::string_view ConstantPool::text(size_t index) const {
  return body(index, kText);
}

std::string_view ConstantPool::class_name(size_t index) const {
  ByteReader type(body(index, kClass));
  return text(read_u2(type));
}

MethodName ConstantPool::method(size_t index) const {
  ByteReader reference(body(index, kMethod));
  const std::string_view holder = class_name(read_u2(reference));
  ByteReader member(body(read_u2(reference), kNameAndType));
  return {holder, text(read_u2(member)), text(read_u2(member))};
}

void skip_to_methods(ByteReader& in) {
  constexpr size_t kFlagsAndTwoNames = 6;
  in.bytes(kFlagsAndTwoNames);
  in.bytes(2 * read_u2(in));  // the interfaces
  for (size_t fields = read_u2(in); fields != 0 && in.ok(); --fields) {
    in.bytes(kFlagsAndTwoNames);
    for (size_t attributes = read_u2(in); attributes != 0 && in.ok(); --attributes) {
      read_u2(in);
      in.bytes(read_u4(in));
    }
  }
}

std::string u2(size_t value) {
  return {static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string u4(size_t value) {
  return u2(value >> 16) + u2(value);
}

size_t NewConstants::text(std::string_view text) {
  return add(kText, u2(text.size()).append(text));
}

size_t NewConstants::type(std::string_view name) {
  return add(kClass, u2(text(name)));
}

size_t NewConstants::name_and_type(std::string_view name, std::string_view signature) {
  const size_t name_index = text(name);
  return add(kNameAndType, u2(name_index) + u2(text(signature)));
}

size_t NewConstants::method(size_t holder, std::string_view name, std::string_view signature) {
  return add(kMethod, u2(holder) + u2(name_and_type(name, signature)));
}

size_t NewConstants::add(char tag, const std::string& body) {
  bytes_ += tag + body;
  return count_++;
}

Result<std::string> redirect_calls(std::string_view class_file, const MethodName& method, std::string_view new_holder) {
  return edit_references(class_file, method, kHolderAt, [&](NewConstants& added) { return added.type(new_holder); });
}

Result<std::string> wrap_calls(std::string_view class_file, const MethodName& method, std::string_view wrapper,
                               const std::function<std::string(NewConstants&)>& write) {
  std::string new_method;
  Result<std::string> edited = edit_references(class_file, method, kMemberAt, [&](NewConstants& added) {
    new_method = write(added);
    return added.name_and_type(wrapper, method.signature);
  });
  if (!edited) return edited;
  ByteReader in(*edited);
  const ConstantPool skipped(in);
  skip_to_methods(in);
  const size_t count_at = edited->size() - in.remaining();
  const size_t count = read_u2(in);
  if (!in.ok()) return Error{"its members cannot be read"};
  return edited->replace(count_at, 2, u2(count + 1) + new_method);
}

}  // namespace hotseam::agent
