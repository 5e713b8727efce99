// codec_bench recording|index|scopes FILE NAME: encodes a file's real integers in each way, checks that they decode,
// and prints a row of a table for each. bench/codec runs it, and bench/codec_scopes.cpp writes the scopes' file.
#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <limits>
#include <span>
#include <vector>

#include "base/file.hpp"
#include "base/int_codec.hpp"
#include "recording/reader.hpp"

namespace hotseam {
namespace {

// A stream is what must be readable without those before it, so it starts at a byte of its own.
struct Streams {
  void end_stream() { ends.push_back(values.size()); }

  std::vector<uint64_t> values;
  std::vector<size_t> ends;
};

std::vector<uint64_t>& overheard() {
  static std::vector<uint64_t> values;
  return values;
}

}  // namespace

// The linker sends the recording reader's calls of IntReader through these.
uint64_t real_get(IntReader* in) asm("__real__ZN7hotseam9IntReader3getEv");
int64_t real_signed(IntReader* in) asm("__real__ZN7hotseam9IntReader10get_signedEv");
size_t real_count(IntReader* in) asm("__real__ZN7hotseam9IntReader9get_countEv");
std::string_view real_bytes(IntReader* in) asm("__real__ZN7hotseam9IntReader9get_bytesEv");
uint64_t hear_get(IntReader* in) asm("__wrap__ZN7hotseam9IntReader3getEv");
int64_t hear_signed(IntReader* in) asm("__wrap__ZN7hotseam9IntReader10get_signedEv");
size_t hear_count(IntReader* in) asm("__wrap__ZN7hotseam9IntReader9get_countEv");
std::string_view hear_bytes(IntReader* in) asm("__wrap__ZN7hotseam9IntReader9get_bytesEv");

uint64_t hear_get(IntReader* in) {
  return overheard().emplace_back(real_get(in));
}

int64_t hear_signed(IntReader* in) {
  const int64_t value = real_signed(in);
  overheard().push_back((static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63));
  return value;
}

size_t hear_count(IntReader* in) {
  return overheard().emplace_back(real_count(in));
}

std::string_view hear_bytes(IntReader* in) {
  const std::string_view bytes = real_bytes(in);
  overheard().push_back(bytes.size());
  return bytes;
}

namespace {

// Every decoder is one call for each integer and checks its bounds, as the product's does.
struct ZeroAware {
  static std::string encode(std::span<const uint64_t> values) {
    IntWriter out;
    for (const uint64_t value : values) out.put(value);
    return out.take();
  }
  uint64_t get() { return real_get(&in); }

  IntReader in;
};

// HotSpot's has 5 bytes at most, for 32 bits; 11 hold 64. `kExcluded` is 1 in the variant that has no zero byte.
template <int kLongest, uint64_t kExcluded>
struct Unsigned5 {
  static constexpr uint64_t kLow = 192 - kExcluded;

  static void put(std::string& out, uint64_t value) {
    for (int length = 1; value >= kLow && length < kLongest; ++length) {
      out += static_cast<char>(192 + (value - kLow) % 64);
      value = (value - kLow) / 64;
    }
    out += static_cast<char>(value + kExcluded);
  }
  static std::string encode(std::span<const uint64_t> values) {
    std::string out;
    for (const uint64_t value : values) put(out, value);
    return out;
  }
  static uint64_t read(ByteReader& bytes) {
    uint64_t value = 0;
    for (int shift = 0; shift < 6 * kLongest; shift += 6) {
      const uint64_t byte = bytes.fixed<uint8_t>();
      value += (byte - kExcluded) << shift;
      if (byte < 192) break;
    }
    return value;
  }
  [[gnu::noinline]] uint64_t get() { return read(in); }

  ByteReader in;
};

// Our mask bytes, with UNSIGNED5 in place of LEB128.
template <class Plain>
struct Masked {
  static std::string encode(std::span<const uint64_t> values) {
    std::string out;
    for (size_t i = 0, mask_at = 0; i < values.size(); ++i) {
      if (i % 8 == 0) mask_at = (out += '\0').size() - 1;
      if (values[i] == 0) continue;
      out[mask_at] = static_cast<char>(out[mask_at] | 1 << i % 8);
      Plain::put(out, values[i] - 1);
    }
    return out;
  }
  [[gnu::noinline]] uint64_t get() {
    mask >>= 1;
    if (mask <= 1) mask = 0x100 | in.fixed<uint8_t>();
    return (mask & 1) != 0 ? Plain::read(in) + 1 : 0;
  }

  ByteReader in;
  unsigned mask = 0;  // a set bit follows the unused ones
};

// The second proposal for JDK-8293170: UNSIGNED5's unused zero byte, and then the length of a run of zeros.
template <int kLongest>
struct ZeroRuns {
  using Plain = Unsigned5<kLongest, 1>;

  static std::string encode(std::span<const uint64_t> values) {
    std::string out;
    for (size_t i = 0, run = 0; i < values.size(); i += run) {
      for (run = 0; run < UINT8_MAX && i + run < values.size() && values[i + run] == 0;) ++run;
      if (run > 2) {
        out += {'\0', static_cast<char>(run)};
      } else {
        Plain::put(out, values[i]);
        run = 1;
      }
    }
    return out;
  }
  [[gnu::noinline]] uint64_t get() {
    if (zeros == 0) {
      if (ByteReader(in).fixed<uint8_t>() != 0) return Plain::read(in);
      zeros = in.fixed<uint16_t>() >> 8;
    }
    --zeros;
    return 0;
  }

  ByteReader in;
  unsigned zeros = 0;
};

Result<Streams> streams_of_recording(std::string_view bytes) {
  const Result<recording::RecordingFile> file = recording::read_recording(bytes);
  if (!file) return file.error();
  if (file->whole_size != bytes.size()) return Error{"is cut short"};
  // Taking all chunks as one stream saves less than a byte for each.
  return Streams{overheard(), {overheard().size()}};
}

// Follows the layouts in symbols/index/index_file.hpp, unit_table.hpp and run_table.hpp, and fails if they have
// changed.
class IndexStreams {
 public:
  explicit IndexStreams(std::string_view bytes) : in_(bytes) {}

  Result<Streams> read() && {
    constexpr size_t kScopeFields = 5;
    const size_t size = in_.remaining();
    const auto header = in_.fixed<std::array<uint64_t, 6>>();
    run_table(1);
    while (in_.ok() && size - in_.remaining() < header[2]) {
      in_.bytes(in_.fixed<uint32_t>() * sizeof(uint32_t));
      std::string_view scopes = in_.bytes(in_.fixed<uint32_t>());
      while (in_.ok() && !scopes.empty()) scopes.remove_prefix(stream(scopes, kScopeFields));
      run_table(4);
    }
    if (!in_.ok() || size - in_.remaining() != header[2]) return Error{"is not laid out as this program expects"};
    return std::move(streams_);
  }

 private:
  // Gives its size, which encoding it again must reproduce.
  size_t stream(std::string_view bytes, size_t count) {
    ZeroAware decoder{IntReader(bytes)};
    for (size_t i = 0; i < count; ++i) streams_.values.push_back(decoder.get());
    streams_.end_stream();
    const std::string again = ZeroAware::encode(std::span(streams_.values).last(count));
    if (!bytes.starts_with(again)) in_.fail();
    return in_.ok() ? again.size() : 0;
  }

  void run_table(size_t columns) {
    const auto groups = in_.fixed<uint32_t>();
    ByteReader directory(in_.bytes(groups * size_t{12}));
    for (uint32_t start = 0; in_.ok() && directory.remaining() > 0;) {
      directory.fixed<uint64_t>();
      const auto end = directory.fixed<uint32_t>();
      const std::string_view group = in_.bytes(end - std::exchange(start, end));
      IntReader first(group);
      if (stream(group, 1 + real_count(&first) * (1 + columns)) != group.size()) in_.fail();
    }
  }

  ByteReader in_;
  Streams streams_;
};

// Each stream is a u32 count and as many u32 values.
Result<Streams> streams_of_scopes(std::string_view bytes) {
  Streams streams;
  ByteReader in(bytes);
  for (; in.remaining() > 0; streams.end_stream()) {
    for (auto left = in.fixed<uint32_t>(); left > 0 && in.ok(); --left) streams.values.push_back(in.fixed<uint32_t>());
  }
  if (!in.ok()) return Error{"is cut short"};
  return streams;
}

struct Figures {
  const char* name;
  size_t bytes;
  double nanoseconds;  // of CPU time for an integer, in the fastest round
  bool decodes;
};

template <class Codec>
Figures measure(const char* name, const Streams& streams) {
  constexpr int kRounds = 9;
  std::string bytes;
  std::vector<size_t> starts;
  for (size_t first = 0; const size_t end : streams.ends) {
    starts.push_back(bytes.size());
    bytes += Codec::encode(std::span(streams.values).subspan(first, end - first));
    first = end;
  }
  std::vector<uint64_t> decoded(streams.values.size(), 1);
  auto fastest = std::numeric_limits<std::clock_t>::max();
  for (int round = 0; round < kRounds; ++round) {
    const std::clock_t start = std::clock();
    for (size_t stream = 0, i = 0; stream < starts.size(); ++stream) {
      Codec decoder{decltype(Codec::in)(std::string_view(bytes).substr(starts[stream]))};
      for (const size_t end = streams.ends[stream]; i < end; ++i) decoded[i] = decoder.get();
    }
    fastest = std::min(fastest, std::clock() - start);
  }
  return {name, bytes.size(), 1e9 * static_cast<double>(fastest) / CLOCKS_PER_SEC / static_cast<double>(decoded.size()),
          decoded == streams.values};
}

double percent(size_t part, size_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

template <int kLongest>
Status compare(const char* name, const Streams& streams) {
  using Plain = Unsigned5<kLongest, 0>;
  const std::array all{measure<Plain>("UNSIGNED5", streams), measure<ZeroAware>("zero-aware", streams),
                       measure<Masked<Plain>>("mask and UNSIGNED5", streams),
                       measure<ZeroRuns<kLongest>>("zero runs", streams)};
  for (const Figures& figures : all) {
    if (!figures.decodes) return Error{std::string("does not come back from the encoding ") + figures.name};
  }
  const size_t count = streams.values.size();
  std::printf("| %s | %zu | %.0f%% | %zu kB, %.1f ns |", name, count,
              percent(std::count(streams.values.begin(), streams.values.end(), 0), count), all[0].bytes / 1000,
              all[0].nanoseconds);
  for (const Figures& figures : std::span(all).subspan(1)) {
    std::printf(" %+.1f%%, %.1f ns |", percent(figures.bytes, all[0].bytes) - 100, figures.nanoseconds);
  }
  std::printf("\n");
  return kOk;
}

Result<Streams> streams_of(std::string_view kind, std::string_view bytes) {
  if (kind == "recording") return streams_of_recording(bytes);
  if (kind == "index") return IndexStreams(bytes).read();
  if (kind == "scopes") return streams_of_scopes(bytes);
  return Error{"is of no known kind; there are recording, index and scopes"};
}

Status study(std::string_view kind, const char* path, const char* name) {
  const Result<std::string> bytes = read_file(path);
  if (!bytes) return bytes.error();
  const Result<Streams> streams = streams_of(kind, *bytes);
  if (!streams) return streams.error();
  if (streams->values.empty()) return Error{"has no integers"};
  return kind == "scopes" ? compare<5>(name, *streams) : compare<11>(name, *streams);
}

}  // namespace
}  // namespace hotseam

int main(int count, char** words) try {
  if (count != 4) {
    std::fputs("usage: codec_bench recording|index|scopes FILE NAME\n", stderr);
    return 2;
  }
  const hotseam::Status status = hotseam::study(words[1], words[2], words[3]);
  if (!status) std::fprintf(stderr, "error: %s: %s\n", words[2], status.error().message.c_str());
  return status ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
