#pragma once

#include "agent/signal/outbox.hpp"
#include "hotspot/code/java_sites.hpp"
#include "unwind/common/module_digest.hpp"

namespace hotseam::agent {

struct IdCounters {
  std::atomic<uint64_t> modules, methods, sites;
};

// Sends each definition through the ring before anybody can use its id. Each walk makes its own.
class RingCatalog final : public hotspot::Catalog {
 public:
  using Id = unwind::Id;

  RingCatalog(Outbox& outbox, IdCounters& ids, const unwind::ProcessMemory& memory)
      : outbox_(outbox), ids_(ids), memory_(memory) {}

  // If so, the walk lacks frames and must be dropped.
  bool ring_was_full() const { return ring_was_full_; }

  Id define_module(const unwind::ModuleImage& image, unwind::TextRef path) override {
    const auto digest = image.build_id.size == 0 ? unwind::digest_of(memory_, image) : std::nullopt;
    const Outbox::Part identity = digest ? Outbox::head(*digest) : Outbox::foreign(image.build_id);
    const ModuleMessage head{++ids_.modules,  image.bias, image.range.start,
                             image.range.end, path.size,  static_cast<uint32_t>(identity.size)};
    return define(head.id, MessageType::module, {Outbox::head(head), Outbox::foreign(path), identity});
  }

  Id define_native_site(Id module, unwind::Address file_address) override {
    const NativeSiteMessage head{++ids_.sites, module, file_address};
    return define(head.id, MessageType::native_site, {Outbox::head(head)});
  }

  Id define_method(const hotspot::MethodNames& names) override {
    const auto& [class_name, name, signature, file] = names;
    const MethodMessage head{++ids_.methods, {class_name.size, name.size, signature.size, file.size}};
    return define(head.id, MessageType::method,
                  {Outbox::head(head), Outbox::foreign(class_name), Outbox::foreign(name), Outbox::foreign(signature),
                   Outbox::foreign(file)});
  }

  Id define_java_site(Tier tier, bool osr, std::span<const hotspot::SiteFrame> frames,
                      hotspot::SiteOrigin origin) override {
    const JavaSiteMessage head{++ids_.sites, tier, osr, origin};
    return define(head.id, MessageType::java_site,
                  {Outbox::head(head), Outbox::bytes(frames.data(), frames.size_bytes())});
  }

  Id define_stub_site(unwind::TextRef blob_name, unwind::Address pc) override {
    const StubSiteMessage head{++ids_.sites, pc};
    return define(head.id, MessageType::stub_site, {Outbox::head(head), Outbox::foreign(blob_name)});
  }

  Id define_dispatch_site(unwind::Address pc, unwind::Address klass, unwind::TextRef receiver) {
    const StubSiteMessage head{++ids_.sites, pc, klass, receiver.size};
    return define(head.id, MessageType::stub_site,
                  {Outbox::head(head), Outbox::foreign(receiver), Outbox::text("vtable chunks")});
  }

  Id define_mark(std::string_view text) override {
    const StubSiteMessage head{++ids_.sites, 0};
    return define(head.id, MessageType::stub_site, {Outbox::head(head), Outbox::text(text)});
  }

 private:
  Id define(Id id, MessageType type, std::initializer_list<Outbox::Part> parts) {
    const Outbox::Outcome outcome = outbox_.send(type, parts, &memory_);
    ring_was_full_ |= outcome == Outbox::Outcome::full;
    return outcome == Outbox::Outcome::sent ? id : 0;
  }

  Outbox& outbox_;
  IdCounters& ids_;
  const unwind::ProcessMemory& memory_;
  bool ring_was_full_ = false;
};

}  // namespace hotseam::agent
