#include "profile/folding.hpp"

#include <algorithm>
#include <initializer_list>

namespace hotseam {
namespace {

using Names = std::initializer_list<std::string_view>;

// clang-format off
const Names kLauncherFunctions{
    "_start", "__libc_start_main", "__libc_start_main_impl", "__libc_start_call_main",
    "clone", "clone3", "__clone", "__clone3", "__GI___clone", "__GI___clone3", "thread_start", "start_thread",
    "JLI_Launch", "JVMInit", "ContinueInNewThread", "ContinueInNewThread0", "CallJavaMainInNewThread",
    "ThreadJavaMain", "JavaMain", "invokeStaticMainWithArgs", "invokeStaticMainWithoutArgs",
    "jni_CallStaticVoidMethod", "jni_invoke_static",
    "java_start", "thread_native_entry", "Thread::call_run", "JavaThread::run", "JavaThread::thread_main_inner",
    "thread_entry", "JavaCalls::call", "JavaCalls::call_virtual", "JavaCalls::call_helper", "os::os_exception_wrapper",
    "call_stub", "hotseam::agent::(anonymous namespace)::run_thread"};
// clang-format on

bool starts_with_any(std::string_view text, Names prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](std::string_view each) { return text.starts_with(each); });
}

// "get" or "getName", but not "getaway".
bool is_accessor_name(std::string_view name) {
  const Names verbs{"get", "set", "is", "has"};
  return std::any_of(verbs.begin(), verbs.end(), [&](std::string_view verb) {
    if (!name.starts_with(verb)) return false;
    return name.size() == verb.size() || (name[verb.size()] >= 'A' && name[verb.size()] <= 'Z');
  });
}

bool is_trivial_java(const Function& function) {
  return is_accessor_name(function.name) || function.name.starts_with("access$") ||
         function.class_name.ends_with("$$Lambda") ||
         starts_with_any(function.class_name, {"java/lang/invoke/", "jdk/internal/misc/Unsafe"});
}

}  // namespace

bool is_launcher(const Function& function) {
  if (function.library == "java") return true;
  if (lacks_symbol(function)) return starts_with_any(function.library, {"libc.so", "libc-", "libpthread", "libjli.so"});
  return function.class_name.empty() &&
         std::find(kLauncherFunctions.begin(), kLauncherFunctions.end(), function.name) != kLauncherFunctions.end();
}

bool is_trivial(const Frame& frame, const Function& function, std::string_view file) {
  if (frame.kind == FrameKind::inlined_java) return is_trivial_java(function);
  if (frame.kind != FrameKind::inlined_jvm && frame.kind != FrameKind::inlined_native) return false;
  // C++ keeps its accessors in headers.
  return file.ends_with(".hpp") || file.ends_with(".h") || function.name.starts_with("std::") ||
         function.name.find('<') != std::string::npos;
}

}  // namespace hotseam
