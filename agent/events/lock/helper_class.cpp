#include "agent/events/lock/helper_class.hpp"

#include "agent/bytecode/class_file.hpp"

namespace hotseam::agent {
namespace {

constexpr char kLoadFirst = 0x2a, kLoadNext = 0x2b, kLoadLast = 0x2c, kStoreLast = 0x4d;
constexpr char kLoadFlag = 0x1b, kLoadDeadline = 0x20, kReturnLong = '\xad', kInvokeSpecial = '\xb7', kThrow = '\xbf';
constexpr char kOr = '\x80', kIfZero = '\x99', kReturn = '\xb1', kInvokeStatic = '\xb8', kInstanceOf = '\xc1';
constexpr char kObjectItem = 7;  // in a stack map
constexpr size_t kPrivate = 0x2, kStatic = 0x8, kFinal = 0x10, kSuper = 0x20, kNative = 0x100;
constexpr size_t kJava8 = 52;
constexpr const char* kAcquireSignature = "(ZJ)J";

class BytecodeWriter {
 public:
  explicit BytecodeWriter(NewConstants& pool) : pool_(pool) {}

  std::string helper_class() {
    const size_t parent = pool_.type("java/lang/Object");
    std::string methods = set_blocker(parent);
    methods += method(kStatic, "setCurrentBlocker", kTakesBlocker, 1);
    methods += code(call_with_thread("setBlocker") + kReturn, u2(0));
    methods += method(kStatic, "relay", "()V", 1);
    methods += code(call(helper_, "inside", "()V") + kReturn, u2(0));
    for (const char* name : {"begin", "end", "acquiring", "acquired"}) {
      methods += method(kStatic | kNative, name, kTakesThreadAndBlocker, 0);
    }
    methods += method(kStatic | kNative, "inside", "()V", 0);
    constexpr size_t kMethods = 8;
    const std::string none = u2(0);
    return u4(0xcafebabe) + u4(kJava8) + u2(pool_.count()) + pool_.bytes() + u2(kFinal | kSuper) + u2(helper_) +
           u2(parent) + none + none + u2(kMethods) + methods + none;
  }

  // Up to JDK 12, a retransformation may add a method that is private and final.
  std::string timed_acquire(const char* name, const char* acquire) {
    constexpr size_t kFrameWithOneItem = 64;
    const std::string before = call_with_thread("acquiring");
    const std::string after = call_with_thread("acquired");
    std::string body = before + kLoadFirst + kLoadFlag + kLoadDeadline + kInvokeSpecial;
    body += u2(pool_.method(pool_.type(kStampedLock), acquire, kAcquireSignature));
    const size_t guarded_end = body.size();
    body += after + kReturnLong;
    const std::string handlers = u2(1) + u2(before.size()) + u2(guarded_end) + u2(body.size()) + u2(0);
    const std::string frames = u2(1) + static_cast<char>(kFrameWithOneItem + body.size()) + kObjectItem +
                               u2(pool_.type("java/lang/Throwable"));
    const std::string head = method(kPrivate | kFinal, name, kAcquireSignature, 1);
    return head + code(body + after + kThrow, u2(1) + attribute("StackMapTable", frames), handlers);
  }

 private:
  std::string set_blocker(size_t object) {
    const size_t support = pool_.type(kLockSupport);
    std::string body = kLoadFirst + call(support, "getBlocker", "(Ljava/lang/Thread;)Ljava/lang/Object;") + kStoreLast;
    body += kLoadNext + call(support, "setCurrentBlocker", kTakesBlocker);
    body += call_if_lock(kLoadNext, "begin");
    const size_t first_join = body.size();
    body += call_if_lock(kLoadLast, "end");
    // At the first join there is one more local, of class Object; at the second nothing has changed.
    const std::string frames =
        u2(2) + '\xfc' + u2(first_join) + kObjectItem + u2(object) + static_cast<char>(body.size() - first_join - 1);

    // Not inlined, so that it is a frame of its own which can be left out of stacks.
    std::string annotations = u2(2);
    for (const char* name : {"Ljdk/internal/vm/annotation/DontInline;", "Ljdk/internal/vm/annotation/Hidden;"}) {
      annotations += u2(pool_.text(name)) + u2(0);
    }
    std::string bytes = method(kStatic, "setBlocker", kTakesThreadAndBlocker, 2);
    bytes += code(body + kReturn, u2(1) + attribute("StackMapTable", frames));
    return bytes + attribute("RuntimeVisibleAnnotations", annotations);
  }

  std::string call_if_lock(char load, const char* name) {
    constexpr size_t kBranchSize = 3;
    const std::string action = std::string{kLoadFirst, load} + call(helper_, name, kTakesThreadAndBlocker);
    std::string test;
    for (const char* type : {kSynchronizer, kStampedLock, kCondition}) {
      test += std::string{load, kInstanceOf} + u2(pool_.type(type));
    }
    return test + kOr + kOr + kIfZero + u2(kBranchSize + action.size()) + action;
  }

  // With the current thread and the first local.
  std::string call_with_thread(const char* name) {
    const std::string thread = call(pool_.type("java/lang/Thread"), "currentThread", "()Ljava/lang/Thread;");
    return thread + kLoadFirst + call(helper_, name, kTakesThreadAndBlocker);
  }

  std::string call(size_t holder, const char* name, const char* signature) {
    return kInvokeStatic + u2(pool_.method(holder, name, signature));
  }

  // Its attributes follow.
  std::string method(size_t access, const char* name, const char* signature, size_t attributes) {
    const size_t name_index = pool_.text(name);
    return u2(access) + u2(name_index) + u2(pool_.text(signature)) + u2(attributes);
  }

  std::string code(const std::string& body, const std::string& counted_attributes,
                   const std::string& counted_handlers = u2(0)) {
    constexpr size_t kStack = 4, kLocals = 4;
    return attribute("Code", u2(kStack) + u2(kLocals) + u4(body.size()) + body + counted_handlers + counted_attributes);
  }

  std::string attribute(const char* name, const std::string& body) {
    return u2(pool_.text(name)) + u4(body.size()) + body;
  }

  NewConstants& pool_;
  size_t helper_ = pool_.type(kHelperClass);
};

Result<std::string> with_timed_acquire(std::string_view stamped_lock, const char* name, const char* acquire) {
  return wrap_calls(stamped_lock, {kStampedLock, acquire, kAcquireSignature}, name,
                    [&](NewConstants& pool) { return BytecodeWriter(pool).timed_acquire(name, acquire); });
}

}  // namespace

std::string helper_class_file() {
  NewConstants pool;
  return BytecodeWriter(pool).helper_class();
}

Result<std::string> with_timed_acquires(std::string_view stamped_lock) {
  const Result<std::string> half = with_timed_acquire(stamped_lock, "timedAcquireRead", "acquireRead");
  return half ? with_timed_acquire(*half, "timedAcquireWrite", "acquireWrite") : half;
}

}  // namespace hotseam::agent
