// Samples of events that the JVM reports with an object: an allocation, or a wait for a lock.
#pragma once

#include <jvmti.h>

#include <string>

#include "agent/events/event_source.hpp"
#include "unwind/common/frame.hpp"

namespace hotseam::agent {

// "[[Ljava/lang/Object;" gives "java/lang/Object[][]".
std::string label_of_signature(std::string_view signature);

// It may wait for the JVM, so it comes before the gate.
std::string label_of_class(jvmtiEnv* jvmti, jclass subject);

struct ObjectSample {
  Event event;
  MeasuredMessage measured;
  std::string_view label;
};

// Behind the gate. `caller` is the frame that called a hook. The stack starts at the first frame from there that is the
// application's, past those of `libjvm` and a stub that led to them. False if the ring is full.
bool send_object_sample(Sampler& sampler, unwind::AddressRange libjvm, const unwind::Frame& caller,
                        ObjectSample sample);

// Behind the gate. For what the current thread did at a place that is not known: the label is the whole stack.
bool send_sample_without_stack(Sampler& sampler, const ObjectSample& sample);

// Where the JVM's own code lies.
unwind::AddressRange libjvm_of(JavaVM* vm);

}  // namespace hotseam::agent
