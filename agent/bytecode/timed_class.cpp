#include "agent/bytecode/timed_class.hpp"

#include "agent/bytecode/timed_code.hpp"

namespace hotseam::agent {
namespace {

// Reads one method, and gives it as it is to be written. Sets `is_changed` if that differs.
std::string next_method(ByteReader& in, const TimedClass& holder, const MethodChooser& chooser, bool& is_changed) {
  const ConstantPool& pool = holder.pool;
  std::string bytes(in.bytes(8));
  ByteReader head(bytes);
  const auto access = static_cast<uint16_t>(read_u2(head));
  const DeclaredMethod method{{pool.class_name(holder.this_class), pool.text(read_u2(head)), pool.text(read_u2(head))},
                              access};
  const size_t attributes = read_u2(head);
  const std::optional<uint16_t> span_name = in.ok() ? chooser.choose(method) : std::nullopt;
  for (size_t left = attributes; left != 0 && in.ok(); --left) {
    const size_t name = read_u2(in);
    std::string body(in.bytes(read_u4(in)));
    if (span_name && pool.text(name) == "Code") {
      const bool is_static = (access & DeclaredMethod::kStatic) != 0;
      Result<std::string> timed =
          timed_code(holder, {method.name.name, method.name.signature, is_static, *span_name}, body);
      if (!timed) chooser.refuse(method, timed.error());
      if (timed) body = std::move(*timed);
      is_changed |= static_cast<bool>(timed);
    }
    bytes += u2(name) + u4(body.size()) + body;
  }
  return bytes;
}

}  // namespace

Result<std::optional<std::string>> with_timed_methods(std::string_view class_file, const MethodChooser& chooser) {
  constexpr size_t kVersionAt = 6, kFirstWithStackMaps = 50;
  const Error malformed{"its class file cannot be read"};
  ByteReader in(class_file);
  const auto offset = [&] { return class_file.size() - in.remaining(); };
  const ConstantPool pool(in);
  if (!in.ok() || pool.count() == 0) return malformed;
  const size_t pool_end = offset();
  ByteReader version(class_file.substr(kVersionAt));
  ByteReader names = in;
  read_u2(names);

  NewConstants added(pool.count());
  const size_t helper = added.type(kSpanHelperClass);
  const TimedClass holder{pool,
                          added,
                          read_u2(names),
                          read_u2(names),
                          read_u2(version) >= kFirstWithStackMaps,
                          added.method(helper, "enter", "(I)J"),
                          added.method(helper, "exit", "(JI)V"),
                          added.type("java/lang/Throwable"),
                          added.text("StackMapTable")};
  skip_to_methods(in);
  size_t left = read_u2(in);
  std::string members(class_file.substr(pool_end, offset() - pool_end));
  bool is_changed = false;
  for (; left != 0 && in.ok(); --left) members += next_method(in, holder, chooser, is_changed);
  if (!in.ok()) return malformed;
  if (!is_changed) return std::optional<std::string>();
  if (added.count() > ConstantPool::kMostConstants) return Error{"its class has no room for more constants"};
  std::string edited(class_file.substr(0, pool_end));
  edited.replace(ConstantPool::kCountAt, 2, u2(added.count()));
  return std::optional(edited.append(added.bytes()).append(members).append(class_file.substr(offset())));
}

std::string_view class_name_in(std::string_view class_file) {
  ByteReader in(class_file);
  const ConstantPool pool(in);
  read_u2(in);
  return pool.class_name(read_u2(in));
}

}  // namespace hotseam::agent
