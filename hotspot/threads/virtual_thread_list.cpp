#include "hotspot/threads/virtual_thread_list.hpp"

namespace hotseam::hotspot {

Address VirtualThreadList::static_reference(Address holder, std::string_view name) const {
  if (holder == 0) return 0;
  Reads in(reader_.memory());
  const References references(in, reader_.threads().references);
  Address value = 0;
  ClassView(in, classes_.metadata(), holder).for_each_field([&](const Field& field) {
    if (!field.is_static || !in.equals(field.name, name)) return;
    value = references.in_field(references.in_handle(in.word(holder + mirror_)) + field.offset);
  });
  return in.ok() ? value : 0;
}

// The set is the keys of a ConcurrentHashMap.
Address VirtualThreadList::find_in_set(Address set, const std::function<bool(Address)>& matches) {
  const HeapObject table = reader_.heap().object_at(reader_.reference(reader_.reference(set, "map"), "table"));
  Reads in(reader_.memory());
  for (int32_t i = 0; i < table.length && --steps_left_ > 0; ++i) {
    const Address element = table.elements + Address{reader_.heap().format().reference_size} * i;
    Address node = References(in, reader_.threads().references).in_field(element);
    if (const Address first_of_tree = reader_.reference(node, "first")) node = first_of_tree;
    for (; node != 0 && --steps_left_ > 0; node = reader_.reference(node, "next")) {
      if (const Address key = reader_.reference(node, "key"); key != 0 && matches(key)) return key;
    }
  }
  return 0;
}

Address VirtualThreadList::find(const std::function<bool(Address)>& matches) {
  constexpr int kMostSteps = 100'000;
  steps_left_ = kMostSteps;
  if (containers_class_ == 0)
    containers_class_ = classes_.find_class(reader_.memory(), "jdk/internal/vm/ThreadContainers");
  const Address root = static_reference(containers_class_, "ROOT_CONTAINER");
  Address found = find_in_set(static_reference(reader_.heap().object_at(root).klass, "VTHREADS"), matches);
  if (found != 0) return found;
  find_in_set(static_reference(containers_class_, "CONTAINER_REGISTRY"), [&](Address weak) {
    const Address container = reader_.reference(weak, "referent");
    found = find_in_set(reader_.reference(container, "threads"), matches);
    if (found == 0) found = find_in_set(reader_.reference(container, "virtualThreads"), matches);
    return found != 0;
  });
  return found;
}

}  // namespace hotseam::hotspot
