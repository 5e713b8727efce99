// Where this JVM keeps what it takes to describe the values of a deoptimized frame.
#pragma once

#include "hotspot/layout/class_metadata.hpp"

namespace hotseam::hotspot {

struct ValueLayout {
  VmLayout vm;
  ClassMetadata classes;

  // A vframeArray, and its element for each frame.
  struct Frames {
    Offset elements = 0;
    Offset element_size = 0;
    Offset bci = 0;
    Offset method = 0;
    Offset lock_size = 0;
    Offset lock_object = 0;
  } frames;

  struct Scopes {
    Offset pc_desc_objects = 0;
    uint32_t location_type_mask = 0;
    uint32_t invalid = 0;  // from here the types of a Location
    uint32_t oop = 0;
    uint32_t narrow_oop = 0;
    uint32_t whole_long = 0;
    uint32_t whole_double = 0;
    bool has_merges = false;  // of allocations; then each object also has a byte that tells whether it is a root
  } scopes;

  // A ConstMethod, and the flags that tell which tables end it.
  struct Tables {
    Offset size_in_words = 0;
    Offset max_locals = 0;
    Offset parameter_slots = 0;
    uint16_t annotations = 0;  // four flags
    uint16_t generic_signature = 0;
    uint16_t parameters = 0;
    uint16_t checked_exceptions = 0;
    uint16_t handlers = 0;
    uint16_t variables = 0;
  } tables;

  // HotSpot rewrites a bytecode's index into the constant pool to one into such an array of the pool's cache.
  struct CacheEntries {
    Offset array = kAbsent;  // if absent, the entries follow the cache itself
    Offset first = 0;
    Offset size = 0;
    Offset pool_index = 0;
  };

  struct Pool {
    Offset tags = 0;
    Offset cache = 0;
    CacheEntries fields;
    CacheEntries methods;
    CacheEntries call_sites;
    bool classes_are_apart = false;  // in an array of their own, once they are resolved
  } pool;

  // The addresses of variables, which are set as the JVM starts; 0 for one that this JVM lacks.
  struct Heap {
    Address compressed_oops = 0;
    Address compressed_classes = 0;
    Address compact_headers = 0;
    Address shenandoah = 0;
    Address zgc = 0;
    Address generational_zgc = 0;  // where there is a choice
    Address class_base = 0;
    Address class_shift = 0;
    Offset first_super = 0;  // in a class

    // ZGC exports a pointer to a struct of pointers to its variables.
    struct ZgcVariable {
      Address globals = 0;
      Offset pointer = 0;
    };
    ZgcVariable single_generation_bad_mask;
    ZgcVariable load_bad_mask;
    ZgcVariable load_shift;
  } heap;
};

// For the JVM of this process. Fails with the name of the first field that it lacks.
Result<ValueLayout> read_value_layout(const VmStructs& structs, const VmLayout& layout);

}  // namespace hotseam::hotspot
