#include "recording/site.hpp"

#include <algorithm>

namespace hotseam::recording {

bool Site::operator==(const Site& other) const {
  const auto plain = [](const Site& site) {
    return std::tie(site.kind, site.module, site.address, site.tier, site.osr, site.name, site.code);
  };
  return plain(*this) == plain(other) && std::ranges::equal(frames, other.frames) &&
         std::ranges::equal(notes, other.notes);
}

void SiteTable::push_back(const Site& site) {
  rows_.push_back({site.kind, site.tier, site.osr, site.module, site.address, site.code, frames_.size(),
                   site.frames.size(), site.name.empty() ? 0 : names_.intern(std::string(site.name))});
  frames_.insert(frames_.end(), site.frames.begin(), site.frames.end());
  for (const JitNote& note : site.notes) add_note(last_index(), note);
}

void SiteTable::add_note(size_t index, JitNote note) {
  if (rows_[index].notes == 0) {
    rows_.set(index, &Row::notes, notes_.size());
    notes_.emplace_back();
  }
  notes_[rows_[index].notes].push_back(std::move(note));
}

void SiteTable::set_address(size_t index, uint64_t code, uint64_t address) {
  rows_.set(index, &Row::code, code);
  rows_.set(index, &Row::address, address);
}

}  // namespace hotseam::recording
