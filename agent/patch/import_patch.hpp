#pragma once

#include <string_view>

namespace hotseam::agent {

// Makes every loaded module but our own call `replacement` where it would call the imported function `name`.
// It does nothing unless a module was loaded since the call that set `loads_seen`.
void patch_all_imports(std::string_view name, void* replacement, unsigned long long& loads_seen);

// The same for one module, which has been loaded whole. False if it has no such import.
bool patch_import(const void* address_in_module, std::string_view name, void* replacement);

// Makes all other modules call `replacement` where they would call `original` by this name. The exported symbol changes
// too, so it holds for a library that is loaded later, from its constructor on.
void redirect_function(std::string_view name, const void* original, void* replacement);

}  // namespace hotseam::agent
