#include "agent/lock/helper_class.hpp"

#include "agent/lock/class_file.hpp"

namespace hotseam::agent {
namespace {

constexpr char kLoadThread = 0x2a, kLoadNext = 0x2b, kLoadLast = 0x2c, kStoreLast = 0x4d;
constexpr char kOr = '\x80', kIfZero = '\x99', kReturn = '\xb1', kInvokeStatic = '\xb8', kInstanceOf = '\xc1';
constexpr size_t kStatic = 0x8, kFinal = 0x10, kSuper = 0x20, kNative = 0x100;
constexpr size_t kJava8 = 52;

class HelperWriter {
 public:
  std::string write() {
    const size_t parent = pool_.type("java/lang/Object");
    std::string methods = set_blocker(parent);
    methods += method(kStatic, "relay", "()V", 1);
    methods += code(call(self_, "inside", "()V") + kReturn, u2(0));
    for (const char* name : {"begin", "end"}) methods += method(kStatic | kNative, name, kTakesThreadAndBlocker, 0);
    methods += method(kStatic | kNative, "inside", "()V", 0);
    constexpr size_t kMethods = 5;
    const std::string none = u2(0);
    return u4(0xcafebabe) + u4(kJava8) + u2(pool_.count()) + pool_.bytes() + u2(kFinal | kSuper) + u2(self_) +
           u2(parent) + none + none + u2(kMethods) + methods + none;
  }

 private:
  std::string set_blocker(size_t object) {
    const size_t support = pool_.type(kLockSupport);
    std::string body = kLoadThread + call(support, "getBlocker", "(Ljava/lang/Thread;)Ljava/lang/Object;") + kStoreLast;
    body += kLoadNext + call(support, "setCurrentBlocker", "(Ljava/lang/Object;)V");
    body += call_if_lock(kLoadNext, "begin");
    const size_t first_join = body.size();
    body += call_if_lock(kLoadLast, "end");
    // At the first join there is one more local, of class Object; at the second nothing has changed.
    const std::string frames =
        u2(2) + '\xfc' + u2(first_join) + '\x07' + u2(object) + static_cast<char>(body.size() - first_join - 1);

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
    const std::string action = std::string{kLoadThread, load} + call(self_, name, kTakesThreadAndBlocker);
    std::string test;
    for (const char* type : {kSynchronizer, kStampedLock})
      test += std::string{load, kInstanceOf} + u2(pool_.type(type));
    return test + kOr + kIfZero + u2(kBranchSize + action.size()) + action;
  }

  std::string call(size_t holder, const char* name, const char* signature) {
    return kInvokeStatic + u2(pool_.method(holder, name, signature));
  }

  // Its attributes follow.
  std::string method(size_t access, const char* name, const char* signature, size_t attributes) {
    const size_t name_index = pool_.text(name);
    return u2(access) + u2(name_index) + u2(pool_.text(signature)) + u2(attributes);
  }

  std::string code(const std::string& body, const std::string& counted_attributes) {
    constexpr size_t kStack = 2, kLocals = 3;
    return attribute("Code", u2(kStack) + u2(kLocals) + u4(body.size()) + body + u2(0) + counted_attributes);
  }

  std::string attribute(const char* name, const std::string& body) {
    return u2(pool_.text(name)) + u4(body.size()) + body;
  }

  NewConstants pool_;
  size_t self_ = pool_.type(kHelperClass);
};

}  // namespace

std::string helper_class_file() {
  return HelperWriter().write();
}

}  // namespace hotseam::agent
