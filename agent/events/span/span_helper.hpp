// Defines java/helper/HotseamSpans.java in the JVM, and through it hooks Unsafe.unpark. Both stay after a run.
#pragma once

#include "agent/events/event_source.hpp"

namespace hotseam::agent {

// Made from that file by java/CMakeLists.txt.
extern const std::string_view kSpanHelperClassFile;

// One thread at a time. SpanCapture must exist.
Status define_span_helper(JNIEnv* jni, const SourceContext& context);

bool is_unpark_hooked();

}  // namespace hotseam::agent
