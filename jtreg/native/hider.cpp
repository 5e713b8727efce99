// An agent that makes this JVM look like a later one: it renames the fields of VMStructs that its option lists, such as
// "nmethod::_scopes_pcs_offset+CompilerThread::_env". It must be loaded before hotseam.
#include <dlfcn.h>
#include <jni.h>

#include <cstdint>
#include <string>

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(vm->functions->GetEnv), &library);
  void* libjvm = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const auto exported = [&](const std::string& name) {
    return *static_cast<uintptr_t*>(dlsym(libjvm, ("gHotSpotVMStruct" + name).c_str()));
  };
  const std::string hidden = "+" + std::string(options) + "+";
  int count = 0;
  for (uintptr_t row = exported("s");; row += exported("EntryArrayStride")) {
    const char* type = *reinterpret_cast<const char**>(row + exported("EntryTypeNameOffset"));
    auto* field = reinterpret_cast<const char**>(row + exported("EntryFieldNameOffset"));
    if (type == nullptr) return count != 0 ? JNI_OK : JNI_ERR;
    if (hidden.find("+" + std::string(type) + "::" + *field + "+") == std::string::npos) continue;
    *field = "_renamed";
    ++count;
  }
}
