// The ScopeValues of a compiled method, in which the compiler says what each local, expression and monitor is.
#pragma once

#include "hotspot/layout/unsigned5.hpp"
#include "hotspot/layout/value_layout.hpp"

namespace hotseam::hotspot {

struct ScopeValue {
  enum class Kind : uint8_t {
    dead,
    one_slot,  // an int or a float, or the filler before one of the next three
    whole_long,
    whole_double,
    long_or_double,  // C1 writes a constant double as a long
    reference,
    replaced,  // an object whose allocation was optimized away
  };

  Kind kind = Kind::dead;
  uint32_t object_id = 0;

  bool is_wide() const { return kind >= Kind::whole_long && kind <= Kind::long_or_double; }
  bool is_object() const { return kind >= Kind::reference; }
};

struct MonitorValue {
  ScopeValue owner;
  bool is_eliminated = false;
};

// One list of values. The caller checks `in` after use.
template <Memory M>
class ScopeValues {
 public:
  // `offset` is from the start of the method's scopes, and 0 for an empty list.
  ScopeValues(Reads<M>& in, const ValueLayout& layout, Address scopes, uint32_t offset)
      : in_(in), at_(layout.scopes), stream_(in, scopes + offset, layout.vm.excluded_bytes) {
    if (offset != 0) size_ = count();
  }

  uint32_t size() const { return size_; }

  // Objects hold values, which may be objects. As each ends with those, a count does for a stack.
  ScopeValue next() {
    uint64_t nested = 0;
    const ScopeValue outermost = head(nested);
    for (; nested > 0 && in_.ok(); --nested) head(nested);
    return outermost;
  }

  MonitorValue next_monitor() {
    stream_.next();  // where the lock is
    const ScopeValue owner = next();
    const uint8_t is_eliminated = stream_.byte();
    if (is_eliminated > 1) in_.fail();
    return {owner, is_eliminated == 1};
  }

  // Reads a PcDesc's list of objects. A merge stands for one of several objects, of which one may be a real one.
  bool has_merge(uint32_t object_id) {
    wanted_merge_ = object_id;
    for (uint32_t i = 0; i < size_ && in_.ok(); ++i) next();
    return found_merge_;
  }

 private:
  using Kind = ScopeValue::Kind;
  enum Code : uint32_t { kLocation, kInt, kOop, kLong, kDouble, kObject, kObjectId, kBox, kMarker, kMerge };
  static constexpr uint32_t kMostValues = 1 << 17;

  uint32_t count() {
    const uint32_t values = stream_.next();
    if (values > kMostValues) in_.fail();
    return in_.ok() ? values : 0;
  }

  Kind location() {
    const uint32_t type = stream_.next() & at_.location_type_mask;
    if (type == at_.invalid) return Kind::dead;
    if (type == at_.oop || type == at_.narrow_oop) return Kind::reference;
    if (type == at_.whole_long) return Kind::whole_long;
    return type == at_.whole_double ? Kind::whole_double : Kind::one_slot;
  }

  // Reads a value up to those that it holds, and adds their number to `nested`.
  ScopeValue head(uint64_t& nested) {
    if (++values_read_ > kMostValues) in_.fail();
    const uint32_t code = stream_.next();
    if (code == kLocation) return {location()};
    if (code == kMarker) return {};
    const uint32_t operand = stream_.next();
    if (code == kInt) return {Kind::one_slot};
    if (code == kOop) return {Kind::reference};
    if (code == kLong || code == kDouble) {
      stream_.next();
      return {code == kLong ? Kind::long_or_double : Kind::whole_double};
    }
    if (code == kObject || code == kBox) {
      if (at_.has_merges) stream_.byte();
      skip_plain_value();  // its class
      nested += count();
    } else if (code == kMerge && at_.has_merges) {
      found_merge_ |= operand == wanted_merge_;
      skip_plain_value();  // which object it is
      skip_plain_value();  // the real one
      nested += count();
    } else if (code != kObjectId) {
      in_.fail();
    }
    return {Kind::replaced, operand};
  }

  void skip_plain_value() {
    const uint32_t code = stream_.next();
    if (code > kOop && code != kObjectId) in_.fail();
    stream_.next();
  }

  Reads<M>& in_;
  const ValueLayout::Scopes& at_;
  Unsigned5Stream<M> stream_;
  uint32_t size_ = 0;
  uint32_t values_read_ = 0;
  uint32_t wanted_merge_ = 0;
  bool found_merge_ = false;
};

}  // namespace hotseam::hotspot
