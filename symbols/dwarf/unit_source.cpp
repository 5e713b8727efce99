#include "symbols/dwarf/unit_source.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "symbols/common/parallel.hpp"
#include "symbols/dwarf/self_contained_unit.hpp"
#include "symbols/dwarf/unit_queue.hpp"

namespace hotseam::symbols {
namespace {

using Kind = CacheEntry::Kind;

// libdw frees nothing until a handle is closed, and keeps some 60 bytes for each row of a line table.
constexpr uint64_t kMostBytesForOneHandle = uint64_t{4} << 20;

std::optional<Dwarf_Die> unit_at(Dwarf* dwarf, uint64_t offset) {
  Dwarf_Off next = 0;
  size_t header_size = 0;
  Dwarf_Die die;
  if (dwarf_nextcu(dwarf, offset, &next, &header_size, nullptr, nullptr, nullptr) != 0 ||
      dwarf_offdie(dwarf, offset + header_size, &die) == nullptr) {
    return std::nullopt;
  }
  return die;
}

struct Session {
  DwarfHandle supplement;
  DwarfHandle handle;
  uint64_t bytes_read = 0;
};

}  // namespace

UnitSource::UnitSource(const ElfFile& file, const ElfFile* supplement, CacheSettings cache)
    : file_(file), supplement_file_(supplement), cache_(std::move(cache)) {
  const auto info = StoredSection::of(file.debug_section(".debug_info"));
  if (!info) return;  // loading it whole will say why
  info_size_ = info->size;
  if (info->encoding != StoredSection::Encoding::kZlib || supplement != nullptr) return;
  // An earlier run has found that the units refer to each other.
  if (entry_for(file, Kind::kAllSections).load()) return;
  stream_.emplace(file, *info, entry_for(file, Kind::kAccessPoints));
}

CacheEntry UnitSource::entry_for(const ElfFile& file, Kind kind) const {
  return {cache_, file.build_id(), kind,
          stamp_of(&file) + (kind == Kind::kAccessPoints ? SpanInflater::points_stamp() : "")};
}

Result<DwarfImage> UnitSource::image_of(const ElfFile& file, Kind kind) {
  const CacheEntry entry = entry_for(file, kind);
  if (auto saved = DwarfImage::from_cache(file, entry)) return std::move(*saved);
  auto image = DwarfImage::load(file, kind == Kind::kAllSections);
  if (!image || !image->was_inflated()) return image;
  if (&file == &file_ && kind == Kind::kAllSections) whole_bytes_inflated_ += info_size_;
  // Failing only costs time. Of the saved copy, only the pages that are read take memory.
  std::optional<DwarfImage> saved =
      may_save_ && entry.save(image->bytes()) ? DwarfImage::from_cache(file, entry) : std::nullopt;
  return saved ? std::move(*saved) : std::move(image);
}

void UnitSource::keep_nothing_cached() {
  save_nothing();
  for (const Kind kind : {Kind::kAccessPoints, Kind::kSmallSections, Kind::kAllSections}) {
    entry_for(file_, kind).remove();
  }
}

Result<bool> UnitSource::visit_units(const Request& request) {
  Outcome outcome;
  if (stream_ && !whole_) {
    if (const Status streamed = visit_streamed(request, outcome); !streamed) return streamed.error();
    if (!outcome.needs_whole) return outcome.all_opened;
    without_info_.reset();
    entry_for(file_, Kind::kAccessPoints).remove();
    entry_for(file_, Kind::kSmallSections).remove();
  } else {
    request.prepare();
  }
  if (const Status loaded = load_whole(); !loaded) return loaded.error();
  visit_whole(request, outcome);
  return outcome.all_opened;
}

Status UnitSource::visit_streamed(const Request& request, Outcome& outcome) {
  // Whichever thread first needs the other sections inflates them.
  const std::shared_future<Status> ready = std::async(std::launch::deferred, [&]() -> Status {
    request.prepare();
    if (without_info_) return kOk;
    auto image = image_of(file_, Kind::kSmallSections);
    if (!image) return image.error();
    without_info_ = std::move(*image);
    return kOk;
  });

  std::mutex mutex;
  std::atomic<bool> is_over{false};
  const auto decode = [&](const UnitQueue::Item& item) {
    if (!ready.get()) is_over = true;
    if (is_over) return;
    const bool is_readable_alone = is_self_contained(item.bytes, without_info_->abbreviations());
    const DwarfHandle handle = is_readable_alone ? without_info_->open_with(item.bytes) : DwarfHandle();
    const auto die = unit_at(handle.get(), 0);
    if (die) request.visit(item.unit, *die);
    without_info_->release();
    const std::lock_guard lock(mutex);
    if (is_readable_alone) {
      outcome.visited.insert(item.unit);
      outcome.all_opened = outcome.all_opened && die.has_value();
    } else {
      is_over = outcome.needs_whole = true;
    }
  };

  UnitQueue queue;
  bool is_valid = true;
  const auto inflate = [&] {
    // Also after an exception, or the others would wait for ever.
    const std::unique_ptr<UnitQueue, void (*)(UnitQueue*)> closer(&queue, [](UnitQueue* q) { q->close(); });
    is_valid = stream_->read(request.choice, [&](uint64_t unit, std::string bytes) {
      if (const auto surplus = queue.push({unit, std::move(bytes)})) decode(*surplus);
      return !is_over;
    });
  };
  const size_t threads = useful_threads();
  run_jobs(threads, threads, [&](size_t job, size_t /*worker*/) {
    if (job == 0) {
      inflate();
      if (is_valid && may_save_ && !is_over) stream_->save();
    }
    ready.wait();
    while (const auto item = queue.pop()) decode(*item);
  });
  if (!is_valid) return unusable_section(file_, ".debug_info", Error{"is damaged"});
  return ready.get();
}

Status UnitSource::load_whole() {
  if (whole_) return kOk;
  auto image = image_of(file_, Kind::kAllSections);
  if (!image) return image.error();
  whole_ = std::move(*image);
  if (supplement_file_ == nullptr) return kOk;
  if (auto shared = image_of(*supplement_file_, Kind::kAllSections)) {
    supplement_ = std::move(*shared);
  } else {
    problem_ = "source lines or inlined functions are missing: " + shared.error().message;
  }
  return kOk;
}

void UnitSource::visit_whole(const Request& request, Outcome& outcome) {
  std::vector<std::pair<uint64_t, uint64_t>> units;  // offsets and sizes
  const DwarfHandle walker = whole_->open();
  for (Dwarf_Off offset = 0, next = 0; offset <= request.choice.last; offset = next) {
    const int status = dwarf_nextcu(walker.get(), offset, &next, nullptr, nullptr, nullptr, nullptr);
    if (status != 0 || next <= offset) {
      outcome.all_opened = outcome.all_opened && status > 0;
      break;
    }
    if (request.choice.includes(offset) && !outcome.visited.contains(offset)) units.emplace_back(offset, next - offset);
  }

  std::vector<std::optional<Session>> sessions(useful_threads());
  std::atomic<bool> all_opened{outcome.all_opened};
  run_jobs(units.size(), sessions.size(), [&](size_t job, size_t worker) {
    std::optional<Session>& session = sessions[worker];
    if (!session || session->bytes_read > kMostBytesForOneHandle) {
      session.emplace(Session{supplement_ ? supplement_->open() : DwarfHandle(), whole_->open()});
      Dwarf* dwarf = session->handle.get();
      if (dwarf != nullptr && session->supplement.get() != nullptr) dwarf_setalt(dwarf, session->supplement.get());
    }
    const auto [offset, size] = units[job];
    session->bytes_read += size;
    if (const auto die = unit_at(session->handle.get(), offset)) {
      request.visit(offset, *die);
    } else {
      all_opened = false;
    }
  });
  outcome.all_opened = all_opened;
}

}  // namespace hotseam::symbols
