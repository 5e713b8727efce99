// Large shared libraries that few commands need, and that are loaded at their first use. After an attach, symbols are
// looked up in the JVM's root folder, so what that needs must be loaded before.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <stdexcept>
#include <string>

namespace hotseam {

struct LazyLibrary {
  const char* file;

  bool is_installed() const { return dlopen(file, RTLD_LAZY) != nullptr; }

  void* find(const char* function) const {
    void* library = dlopen(file, RTLD_LAZY);
    void* address = library != nullptr ? dlsym(library, function) : nullptr;
    if (address == nullptr) throw std::runtime_error(std::string(dlerror()) + "; install " + file);
    return address;
  }
};

// It is called like the function itself, and throws if the library is missing.
template <class Function>
class LazyFunction {
 public:
  constexpr LazyFunction(Function* /*type*/, LazyLibrary library, const char* name) : library_(library), name_(name) {}

  operator Function*() const { return address(); }
  Function* address() const {
    if (address_ == nullptr) address_ = reinterpret_cast<Function*>(library_.find(name_));
    return address_;
  }

 private:
  LazyLibrary library_;
  const char* name_;
  mutable std::atomic<Function*> address_{nullptr};
};

}  // namespace hotseam

// Hides the library's function in the present namespace.
#define HOTSEAM_LAZY(library, function)                             \
  constinit const LazyFunction function {                           \
    static_cast<decltype(&::function)>(nullptr), library, #function \
  }
