#include "cli/push/receiver.hpp"

#include <curl/curl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <protozero/pbf_reader.hpp>
#include <random>

#include "base/file.hpp"
#include "base/lazy_library.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "options/otel_variables.hpp"

namespace hotseam::cli {
namespace {

constexpr LazyLibrary kLibcurl{HOTSEAM_LIBCURL};
HOTSEAM_LAZY(kLibcurl, curl_easy_cleanup);
HOTSEAM_LAZY(kLibcurl, curl_easy_getinfo);
HOTSEAM_LAZY(kLibcurl, curl_easy_init);
HOTSEAM_LAZY(kLibcurl, curl_easy_perform);
HOTSEAM_LAZY(kLibcurl, curl_easy_setopt);
HOTSEAM_LAZY(kLibcurl, curl_easy_strerror);
HOTSEAM_LAZY(kLibcurl, curl_slist_append);
HOTSEAM_LAZY(kLibcurl, curl_slist_free_all);

constexpr size_t kLongestBody = 64 * kKibibyte;
constexpr size_t kLongestReason = 400;
constexpr uint64_t kLongestAskedWaitMs = 3'600'000;
constexpr long kLongestConnectMs = 10'000;
// Not the 10 s of the SDKs. A slow store may count a request that was given up, and would get only that one, for ever.
constexpr uint64_t kLongestRequestMs = 120'000;

size_t keep_body(char* bytes, size_t /*one*/, size_t size, void* body) {
  auto& text = *static_cast<std::string*>(body);
  text.append(bytes, std::min(size, kLongestBody - text.size()));
  return size;
}

// Empty if the message lacks that field, or is no protobuf.
std::string bytes_field(const std::string& message, protozero::pbf_tag_type field) {
  try {
    protozero::pbf_reader reader(message);
    return reader.next(field, protozero::pbf_wire_type::length_delimited) ? reader.get_bytes() : "";
  } catch (const protozero::exception&) {
    return "";
  }
}

Result<OtelPairs> headers_from_environment() {
  const OtelSetting setting = otel_exporter_setting("HEADERS");
  Result<OtelPairs> headers = parse_otel_pairs(setting);
  for (size_t i = 0; headers && i < headers->size(); ++i) {
    const auto& [name, value] = (*headers)[i];
    const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
    if (name.find_first_of(" :\"") != std::string::npos || std::ranges::any_of(name + value, is_control)) {
      return Error{"item " + std::to_string(i + 1) + " of " + setting.variable +
                   " is no header; write NAME=VALUE, with no colon or blank in the name and no line break"};
    }
  }
  return headers;
}

Status set_certificates(CURL* handle) {
  // The download brings Debian's libcurl, which knows only Debian's place for the system's authorities.
  for (const char* bundle : {"/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/certs/ca-certificates.crt"}) {
    if (access(bundle, R_OK) == 0) curl_easy_setopt(handle, CURLOPT_CAINFO, bundle);
  }
  for (const auto& [name, option] : {std::pair{"CERTIFICATE", CURLOPT_CAINFO},
                                     {"CLIENT_CERTIFICATE", CURLOPT_SSLCERT},
                                     {"CLIENT_KEY", CURLOPT_SSLKEY}}) {
    const OtelSetting setting = otel_exporter_setting(name);
    if (setting.value.empty()) continue;
    // The value is not quoted: people put the key itself there by mistake.
    if (access(setting.value.c_str(), R_OK) != 0) {
      return Error{system_error("cannot read the file in " + setting.variable).message +
                   "; give the path of a PEM file"};
    }
    curl_easy_setopt(handle, option, setting.value.c_str());
    if (option == CURLOPT_CAINFO) curl_easy_setopt(handle, CURLOPT_CAPATH, nullptr);
  }
  return kOk;
}

std::string_view advice_for_status(long status) {
  if (status == 401 || status == 403) return "; check OTEL_EXPORTER_OTLP_HEADERS";
  if (status == 404 || status == 405) return "; check the URL, and that the receiver has a pipeline for profiles";
  return status / 100 == 3 ? "; redirects are not followed, so give the final URL" : "";
}

std::string_view advice_for_failure(CURLcode code) {
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
    return "; name the file of its authority in OTEL_EXPORTER_OTLP_CERTIFICATE";
  return code == CURLE_UNSUPPORTED_PROTOCOL ? "; give the port for OTLP/HTTP, mostly 4318, and not that for gRPC" : "";
}

}  // namespace

Result<Receiver> Receiver::open(const std::string& url) {
  if (!kLibcurl.is_installed()) return Error{"nothing can be sent without " HOTSEAM_LIBCURL "; install libcurl"};
  Result<OtelPairs> headers = headers_from_environment();
  if (!headers) return headers.error();
  const OtelSetting timeout = otel_exporter_setting("TIMEOUT");
  const Result<uint64_t> timeout_ms =
      timeout.value.empty() ? kLongestRequestMs : parse_number(timeout.value, 1, kLongestRequestMs);
  if (!timeout_ms) return Error{"bad " + timeout.variable + ": " + timeout_ms.error().message + ", in milliseconds"};

  Receiver receiver;
  receiver.handle_.reset(curl_easy_init(), curl_easy_cleanup.address());
  CURL* handle = receiver.handle_.get();
  if (handle == nullptr) return Error{"libcurl could not start; check its installation"};
  curl_slist* list = nullptr;
  for (const char* own : {"Content-Type: application/x-protobuf", "Content-Encoding: gzip", "Expect:"})
    list = curl_slist_append(list, own);
  for (auto& [name, value] : *headers) {
    list = curl_slist_append(list, name.append(": ").append(value).c_str());
    // A receiver may quote the token without the "Bearer" before it.
    receiver.secrets_.push_back(value.substr(value.rfind(' ') + 1));
  }
  receiver.headers_.reset(list, curl_slist_free_all.address());

  if (curl_easy_setopt(handle, CURLOPT_URL, url.c_str()) != CURLE_OK) return Error{"the URL is too long"};
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, list);
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "hotseam/" HOTSEAM_VERSION);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, kLongestConnectMs);
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(*timeout_ms));
  curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "gzip");
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_body);
  if (const Status trusted = set_certificates(handle); !trusted) return trusted.error();
  return receiver;
}

std::string Receiver::without_secrets(std::string text) const {
  constexpr std::string_view kMask = "***";
  for (const std::string& secret : secrets_) {
    if (secret.empty()) continue;
    for (size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + kMask.size()))
      text.replace(at, secret.size(), kMask);
  }
  return printable(trim(text).substr(0, kLongestReason));
}

Answer Receiver::post(std::string_view gzipped_request) {
  CURL* handle = handle_.get();
  std::string body;
  std::array<char, CURL_ERROR_SIZE> failure{};
  curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(gzipped_request.size()));
  curl_easy_setopt(handle, CURLOPT_POSTFIELDS, gzipped_request.data());
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &body);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, failure.data());
  const CURLcode code = curl_easy_perform(handle);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, nullptr);
  if (code != CURLE_OK) {
    const char* reason = failure[0] != 0 ? failure.data() : curl_easy_strerror(code);
    return {Answer::Kind::try_later, printable(reason).append(advice_for_failure(code))};
  }

  long status = 0;
  curl_off_t retry_after = 0;
  const char* type = nullptr;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after);
  curl_easy_getinfo(handle, CURLINFO_CONTENT_TYPE, &type);
  const std::string_view content = type != nullptr ? type : "";
  Answer answer{Answer::Kind::refused, "status " + std::to_string(status), static_cast<uint64_t>(status)};
  if (status / 100 == 2) {
    if (content.starts_with("text/html")) {
      answer.reason = "it answered with a web page, so it is no OTLP receiver; check the URL";
      return answer;
    }
    // The field partial_success. It may also carry a warning alone, and then has no count as its first field.
    const std::string partial = bytes_field(body, 1);
    if (!partial.starts_with('\x08')) return {};
    answer.reason = "it took only a part: " + without_secrets(bytes_field(partial, 2));
    return answer;
  }
  // The message of a google.rpc.Status, or plain text.
  const std::string said =
      without_secrets(content.find("protobuf") != std::string_view::npos ? bytes_field(body, 2) : body);
  if (!said.empty()) answer.reason += " (" + said + ")";
  answer.reason += advice_for_status(status);
  if (status == 429 || (status >= 502 && status <= 504)) {
    answer.kind = Answer::Kind::try_later;
    answer.asked_wait_ms = std::clamp<curl_off_t>(retry_after, 0, kLongestAskedWaitMs / 1000) * 1000;
  }
  return answer;
}

uint64_t wait_before_retry_ms(uint64_t failures, const Answer& answer) {
  const uint64_t longest = std::min<uint64_t>(500ULL << std::min<uint64_t>(failures, 7), 60'000);
  std::random_device random;
  return std::max(answer.asked_wait_ms, std::uniform_int_distribution<uint64_t>(longest / 2, longest)(random));
}

}  // namespace hotseam::cli
