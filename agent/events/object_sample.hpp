// Samples of events that the JVM reports with an object: an allocation, or a wait for a lock.
#pragma once

#include <jvmti.h>

#include <string>

#include "agent/events/event_source.hpp"
#include "unwind/common/frame.hpp"

namespace hotseam::agent {

// "[[Ljava/lang/Object;" gives "java/lang/Object[][]".
std::string label_of_signature(std::string_view signature);

// It may wait for the JVM, so call it outside any Gate.
std::string label_of_class(jvmtiEnv* jvmti, jclass subject);

struct ObjectSample {
  Event event;
  MeasuredMessage measured;
  std::string_view class_name;
  SampleLabels labels{};
};

// Call it inside an open Gate. `caller` is the frame that called a hook. The stack starts at the application's first
// frame from there, past those of `libjvm` and a stub that led to them. False if the ring is full.
bool send_object_sample(Sampler& sampler, unwind::AddressRange libjvm, const unwind::Frame& caller,
                        ObjectSample sample);

// The same for an event of the current thread whose stack is not known: `class_name` is the whole stack.
bool send_sample_without_stack(Sampler& sampler, const ObjectSample& sample);

// Where the JVM's own code lies.
unwind::AddressRange libjvm_of(JavaVM* vm);

}  // namespace hotseam::agent
