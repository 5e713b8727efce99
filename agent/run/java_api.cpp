#include "agent/run/java_api.hpp"

#include <cstring>

#include "agent/events/span/span_capture.hpp"
#include "agent/events/span/span_source.hpp"
#include "agent/run/lifecycle.hpp"
#include "agent/support/jvmti_helpers.hpp"
#include "agent/support/run_catching.hpp"

namespace hotseam::agent {
namespace {

// A character takes up to three bytes, and the JVM adds a zero.
using TextRoom = std::array<char, SpanCapture::kLongestValue * 3 + 1>;

// `length` is at most that of the string.
std::string_view text_of(JNIEnv* jni, jstring string, jint length, TextRoom& room) {
  const size_t count = std::min<size_t>(length, SpanCapture::kLongestValue);
  std::memset(room.data(), 0, count * 3 + 1);
  if (count != 0) jni->GetStringUTFRegion(string, 0, static_cast<jsize>(count), room.data());
  return room.data();
}

std::string bytes_of(JNIEnv* jni, jbyteArray array) {
  std::string bytes(jni->GetArrayLength(array), 0);
  jni->GetByteArrayRegion(array, 0, static_cast<jsize>(bytes.size()), reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

jbyteArray array_of(JNIEnv* jni, std::string_view bytes) {
  jbyteArray array = jni->NewByteArray(static_cast<jsize>(bytes.size()));
  if (array != nullptr) jni->SetByteArrayRegion(array, 0, bytes.size(), reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

Caller caller_with(JNIEnv* jni, jlong virtual_id, jobject thread = nullptr) {
  return {jni, thread, static_cast<uint64_t>(virtual_id)};
}

jint JNICALL api_number(JNIEnv* jni, jclass /*agent*/, jstring name, jint length) {
  TextRoom room;
  jint number = SpanNames::kTooMany;
  run_catching([&] {
    number = SpanCapture::existing()->names().number_of(text_of(jni, name, length, room), SpanNames::Origin::java);
  });
  return number;
}

jint JNICALL api_begin(JNIEnv* jni, jclass /*agent*/, jint name, jobject thread, jlong virtual_id) {
  return SpanCapture::existing()->begin(caller_with(jni, virtual_id, thread),
                                        static_cast<uint32_t>(name) % kMostSpanNames);
}

void JNICALL api_label(JNIEnv* jni, jclass /*agent*/, jint handle, jint key, jstring value, jint length,
                       jboolean is_cut, jlong virtual_id) {
  SpanCapture& capture = *SpanCapture::existing();
  if (is_cut == JNI_TRUE) ++capture.misses().labels_cut;
  TextRoom room;
  capture.label(caller_with(jni, virtual_id), handle, static_cast<uint32_t>(key) % kMostSpanNames,
                text_of(jni, value, length, room));
}

void JNICALL api_end(JNIEnv* jni, jclass /*agent*/, jint handle, jlong virtual_id) {
  SpanCapture::existing()->end(caller_with(jni, virtual_id), handle);
}

jbyteArray JNICALL api_describe(JNIEnv* jni, jclass /*agent*/, jint handle) {
  SpanSnapshot snapshot;
  return SpanCapture::existing()->describe(handle, snapshot) ? array_of(jni, snapshot.view()) : nullptr;
}

jint JNICALL api_begin_task(JNIEnv* jni, jclass /*agent*/, jbyteArray description, jobject thread, jlong virtual_id) {
  SpanSnapshot snapshot;
  snapshot.size = std::min<size_t>(jni->GetArrayLength(description), snapshot.bytes.size());
  jni->GetByteArrayRegion(description, 0, snapshot.size, reinterpret_cast<jbyte*>(snapshot.bytes.data()));
  return SpanCapture::existing()->begin_task(caller_with(jni, virtual_id, thread), snapshot.view());
}

// The reply is in UTF-8, after a byte that says how it went.
jbyteArray JNICALL api_execute(JNIEnv* jni, jclass /*agent*/, jbyteArray command) {
  constexpr char kDone = '0', kMistaken = '1', kFailed = '2';
  jbyteArray reply = nullptr;
  run_catching([&] {
    JavaVM* vm = nullptr;
    jni->GetJavaVM(&vm);
    const Result<std::string> answer = execute(vm, bytes_of(jni, command));
    const bool is_mistaken = !answer && answer.error().kind == Error::Kind::mistaken_option;
    reply = array_of(jni, answer ? kDone + *answer : (is_mistaken ? kMistaken : kFailed) + answer.error().message);
  });
  return reply;
}

}  // namespace

bool link_api(JNIEnv* jni, jclass agent) {
  const std::array methods{native_method("number", "(Ljava/lang/String;I)I", api_number),
                           native_method("begin", "(ILjava/lang/Thread;J)I", api_begin),
                           native_method("label", "(IILjava/lang/String;IZJ)V", api_label),
                           native_method("end", "(IJ)V", api_end),
                           native_method("describe", "(I)[B", api_describe),
                           native_method("beginTask", "([BLjava/lang/Thread;J)I", api_begin_task),
                           native_method("execute", "([B)[B", api_execute)};
  if (SpanCapture::instance() == nullptr || jni->RegisterNatives(agent, methods.data(), methods.size()) != JNI_OK) {
    jni->ExceptionClear();
    return false;
  }
  on_api_linked(jni);
  return true;
}

void link_loaded_apis(jvmtiEnv* jvmti, JNIEnv* jni) {
  for_each_loaded_class(jvmti, jni, [&](jclass type, std::string_view name) {
    jint status = 0;
    if (name != "hotseam/api/Agent" || jvmti->GetClassStatus(type, &status) != JVMTI_ERROR_NONE) return false;
    // Asking for a field would wait for an initialization that is going on. That one links by itself.
    jfieldID linked =
        (status & JVMTI_CLASS_STATUS_INITIALIZED) != 0 ? jni->GetStaticFieldID(type, "linked", "Z") : nullptr;
    jni->ExceptionClear();
    if (linked != nullptr && jni->GetStaticBooleanField(type, linked) == JNI_FALSE && link_api(jni, type)) {
      jni->SetStaticBooleanField(type, linked, JNI_TRUE);
    }
    return false;
  });
}

}  // namespace hotseam::agent
