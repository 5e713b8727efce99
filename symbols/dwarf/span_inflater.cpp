#include "symbols/dwarf/span_inflater.hpp"

#include <dlfcn.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>

#include "symbols/index/cache_entry.hpp"

namespace hotseam::symbols {
namespace {

constexpr size_t kPointSize = sizeof(uint64_t) + sizeof(inflate_state);

}  // namespace

SpanInflater::SpanInflater(const ElfFile& file, const StoredSection& section, std::string_view points)
    : file_(file), section_(section), state_(std::make_unique<inflate_state>()) {
  isal_inflate_init(state_.get());
  state_->crc_flag = ISAL_ZLIB;
  points_.reserve((section.size / kSpanSize + 1) * kPointSize);
  if (points.size() % kPointSize == 0) points_ = points;
  keep_point();
}

SpanInflater::~SpanInflater() = default;

std::string SpanInflater::points_stamp() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&isal_inflate), &library);
  const auto file = ElfFile::open(library.dli_fname != nullptr ? library.dli_fname : "");
  return " " + std::to_string(kSpanSize) + "/" + std::to_string(kPointSize) + stamp_of(file ? &*file : nullptr);
}

bool SpanInflater::read(uint64_t offset, uint64_t size, std::string& out) {
  if (offset > section_.size || size > section_.size - offset) return false;
  while (size > 0) {
    if (!go_to(offset / kSpanSize)) return false;
    const std::string_view part = std::string_view(span_).substr(offset % kSpanSize, size);
    out += part;
    offset += part.size();
    size -= part.size();
  }
  return true;
}

bool SpanInflater::go_to(uint64_t span) {
  if (!span_.empty() && span + 1 == next_span_) return true;
  const uint64_t nearest = std::min<uint64_t>(span, points_.size() / kPointSize - 1);
  if (span < next_span_ || nearest > next_span_) {
    ByteReader point(std::string_view(points_).substr(nearest * kPointSize));
    consumed_ = std::min<uint64_t>(point.fixed<uint64_t>(), section_.payload.size());
    std::memcpy(state_.get(), point.bytes(sizeof *state_).data(), sizeof *state_);
    next_span_ = nearest;
  }
  while (next_span_ <= span) {
    if (!inflate_next_span()) return false;
    if (next_span_ * kSpanSize < section_.size) keep_point();
  }
  return true;
}

void SpanInflater::keep_point() {
  if (points_.size() != next_span_ * kPointSize) return;
  append_fixed(points_, consumed_);
  append_fixed(points_, *state_);
}

bool SpanInflater::inflate_next_span() {
  constexpr size_t kMostInput = size_t{1} << 30;  // ISA-L counts in 32 bits
  constexpr size_t kFaultAround = size_t{2} << 20;
  const uint64_t left = section_.size - next_span_++ * kSpanSize;
  span_.resize(std::min(left, kSpanSize));
  const std::string_view input = section_.payload.substr(consumed_, kMostInput);
  state_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input.data()));
  state_->avail_in = input.size();
  state_->next_out = reinterpret_cast<uint8_t*>(span_.data());
  state_->avail_out = span_.size();
  const bool is_whole = isal_inflate(state_.get()) == ISAL_DECOMP_OK && state_->avail_out == 0 &&
                        (left > kSpanSize || state_->block_state == ISAL_BLOCK_FINISH);
  // The kernel maps pages around those that are touched, also ones that were released before.
  const uint64_t release_from = consumed_ - std::min(consumed_, kFaultAround);
  consumed_ += input.size() - state_->avail_in;
  file_.release(section_.payload.substr(release_from, consumed_ - release_from));
  state_->next_in = state_->next_out = nullptr;
  bytes_inflated_ += span_.size();
  if (!is_whole) span_.clear();
  return is_whole;
}

}  // namespace hotseam::symbols
