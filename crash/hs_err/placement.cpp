#include "crash/hs_err/placement.hpp"

#include <algorithm>

namespace hotseam::hs_err {

Placement::Placement(const Crash& crash, FileStore& store, Annotation& annotation)
    : crash_(crash), finder_(crash, store), annotation_(annotation) {
  find_libraries();
  decide_exact_pcs();
  guess_dropped_frames();
}

const Library* Placement::library_of(const Location& location) const {
  const auto found = libraries_.find(location.library);
  return found != libraries_.end() ? &found->second : nullptr;
}

Binary* Placement::binary_of(const Location& location) const {
  const Library* library = library_of(location);
  return library != nullptr ? library->binary : nullptr;
}

std::optional<uint64_t> Placement::file_address(const Location& location) const {
  const Binary* binary = binary_of(location);
  if (binary == nullptr) return std::nullopt;
  return binary->image_start() + *location.offset - (location.is_exact ? 0 : 1);
}

void Placement::find_libraries() {
  std::map<std::string, std::vector<NativeFrame>> frames_in;
  std::map<std::string, const Module*> at_address;
  for (NativeFrame frame : crash_.frames) {
    const Module* module = frame.address ? crash_.module_at(*frame.address) : nullptr;
    if (module != nullptr && !frame.offset) frame.offset = *frame.address - *module->base;
    if (module != nullptr && *frame.offset == *frame.address - *module->base) {
      if (frame.library.empty()) frame.library = base_name(module->path);
      at_address[frame.library] = module;
    }
    annotation_.frames.push_back({frame.library, frame.offset});
    if (!frame.library.empty()) frames_in[frame.library].push_back(frame);
  }
  for (const auto& [name, frames] : frames_in) {
    std::vector<const Module*> modules = finder_.modules_named(name);
    if (modules.empty() && at_address.contains(name)) modules.push_back(at_address[name]);
    if (modules.size() == 1) name_of_module_[modules[0]] = name;
    libraries_[name] = finder_.find(name, modules, frames);
  }
}

void Placement::decide_exact_pcs() {
  bool is_above_signal_frame = false;
  for (size_t i = 0; i < crash_.frames.size(); ++i) {
    const NativeFrame& frame = crash_.frames[i];
    Location& location = annotation_.frames[i];
    Binary* binary = binary_of(location);
    const uint64_t address = binary != nullptr ? binary->image_start() + *location.offset : 0;
    const bool is_signal_frame =
        frame.symbol == "__restore_rt" || (binary != nullptr && is_signal_return(*binary, address));
    // Above a signal frame is the interrupted pc, unless the walk followed frame pointers past it to its caller.
    const bool may_be_exact = frame.pc_kind == PcKind::either || (is_above_signal_frame && !frame.follows_java);
    location.is_exact = frame.pc_kind == PcKind::exact || is_signal_frame ||
                        (may_be_exact && !(binary != nullptr && follows_call(*binary, address)));
    is_above_signal_frame = is_signal_frame;
    if (binary == nullptr || frame.symbol.empty()) continue;
    const Binary::Function* function = binary->function_at(*file_address(location));
    location.is_misnamed = function != nullptr && function->begin != address - frame.symbol_offset;
  }
}

std::optional<Location> Placement::return_address_in(uint64_t slot_value) {
  // On aarch64 a signature may lie above the address.
  if (crash_.platform.starts_with("linux-aarch64")) slot_value &= (uint64_t{1} << 48) - 1;
  const Module* module = crash_.module_at(slot_value);
  if (module == nullptr) return std::nullopt;
  // This also avoids opening the JDK's class archives.
  auto range = module->ranges.upper_bound(slot_value);
  if (range != module->ranges.begin() && !(--range)->second.is_code) return std::nullopt;

  const auto [named, is_new] = name_of_module_.try_emplace(module, base_name(module->path));
  // Two files have this library's name.
  if (is_new && libraries_.contains(named->second)) named->second = module->path;
  if (is_new) libraries_[named->second] = finder_.find(std::string(base_name(module->path)), {module}, {});
  Location location{named->second, slot_value - *module->base};
  const std::optional<uint64_t> address = file_address(location);
  if (!address || !follows_call(*binary_of(location), *address + 1)) return std::nullopt;
  return location;
}

bool Placement::may_call(const Location& caller, const Location& callee) const {
  const std::optional<uint64_t> from = file_address(caller);
  const std::optional<uint64_t> to = file_address(callee);
  return !from || !to || may_have_called(*binary_of(caller), *from + 1, *binary_of(callee), *to);
}

bool Placement::is_same_function(const Location& one, const Location& other) const {
  const std::optional<uint64_t> first = file_address(one);
  const std::optional<uint64_t> second = file_address(other);
  if (!first || !second || binary_of(one) != binary_of(other)) return false;
  const Binary::Function* function = binary_of(one)->function_at(*first);
  return function != nullptr && *second - function->begin < function->end - function->begin;
}

bool Placement::is_jni_entry(const Location& location) const {
  const std::optional<uint64_t> address = file_address(location);
  const Binary::Function* function = address ? binary_of(location)->function_at(*address) : nullptr;
  return function != nullptr && function->value.starts_with("Java_");
}

// Whether the log's next frame is seen to call this one's function, so that nothing is missing between them.
bool Placement::is_complete_after(size_t frame) const {
  if (frame + 1 == crash_.frames.size() || crash_.frames[frame + 1].follows_java) return false;
  const Location& callee = annotation_.frames[frame];
  const Location& caller = annotation_.frames[frame + 1];
  Binary* binary = binary_of(callee);
  if (binary == nullptr || binary != binary_of(caller)) return false;
  const Binary::Function* function = binary->function_at(*file_address(callee));
  return function != nullptr && direct_call_target(*binary, *file_address(caller) + 1) == function->begin;
}

// The slots hold return addresses in the stack's order, among them stale ones of calls that have returned.
void Placement::guess_dropped_frames() {
  const std::vector<NativeFrame>& frames = crash_.frames;
  size_t current =
      std::find_if(frames.begin(), frames.end(), [](auto& f) { return !f.is_problematic; }) - frames.begin();
  if (current == frames.size() || frames[current].follows_java) return;
  Location callee = annotation_.frames[current];
  bool is_gap = !is_complete_after(current);
  bool is_from_register = false;

  // A function that calls none has its return address in the link register alone.
  std::vector<std::pair<std::optional<uint64_t>, uint64_t>> places;
  if (crash_.link_register && callee.is_exact) places.emplace_back(std::nullopt, *crash_.link_register);
  places.insert(places.end(), crash_.stack_slots.begin(), crash_.stack_slots.end());

  for (const auto& [slot, value] : places) {
    const std::optional<Location> found = return_address_in(value);
    if (!found || (!slot && is_same_function(*found, callee))) continue;
    // The link register has often been saved to a slot as well.
    if (found->offset == callee.offset && found->library == callee.library && is_from_register) continue;
    is_from_register = !slot;
    size_t listed = current + 1;
    const auto is_in_stack = [&] { return listed < frames.size() && frames[listed].block == frames[current].block; };
    while (is_in_stack() && (annotation_.frames[listed].offset != found->offset ||
                             annotation_.frames[listed].library != found->library)) {
      ++listed;
    }
    if (is_in_stack()) {
      current = listed;
      callee = *found;
      is_gap = !is_complete_after(current);
    } else if (is_gap && !is_jni_entry(callee) && may_call(*found, callee)) {
      annotation_.guesses.push_back({current, slot, *found});
      callee = *found;
    }
  }
}

}  // namespace hotseam::hs_err
