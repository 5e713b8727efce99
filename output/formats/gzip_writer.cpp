#include "output/formats/gzip_writer.hpp"

#include <isa-l/igzip_lib.h>

namespace hotseam::output {
namespace {

constexpr uint32_t kGzipPiece = 1 << 18;

}  // namespace

GzipWriter::GzipWriter() : stream_(std::make_unique<isal_zstream>()), work_area_(ISAL_DEF_LVL2_DEFAULT) {
  isal_deflate_init(stream_.get());
  stream_->gzip_flag = IGZIP_GZIP;
  stream_->level = 2;
  stream_->level_buf = work_area_.data();
  stream_->level_buf_size = work_area_.size();
}

GzipWriter::~GzipWriter() = default;

void GzipWriter::append(std::string_view bytes) {
  pending_ += bytes;
  if (pending_.size() >= kGzipPiece) compress_pending();
}

void GzipWriter::compress_pending() {
  stream_->next_in = reinterpret_cast<uint8_t*>(pending_.data());
  stream_->avail_in = pending_.size();
  const auto is_done = [&] {
    return stream_->end_of_stream != 0 ? stream_->internal_state.state == ZSTATE_END : stream_->avail_in == 0;
  };
  // It fails only for a level or a work area that is not valid.
  for (int status = COMP_OK; status == COMP_OK && !is_done(); out_.resize(out_.size() - stream_->avail_out)) {
    out_.resize(out_.size() + kGzipPiece);
    stream_->next_out = reinterpret_cast<uint8_t*>(out_.data() + out_.size() - kGzipPiece);
    stream_->avail_out = kGzipPiece;
    status = isal_deflate(stream_.get());
  }
  pending_.clear();
}

std::string GzipWriter::finish() && {
  stream_->end_of_stream = 1;
  compress_pending();
  return std::move(out_);
}

}  // namespace hotseam::output
