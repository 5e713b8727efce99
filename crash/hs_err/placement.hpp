// Maps a crash's frames, and those that its stack slots suggest, to addresses in files on this machine.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "crash/hs_err/annotation.hpp"

namespace hotseam::hs_err {

class Placement {
 public:
  // Fills in the annotation's frames and guesses, all but their functions.
  Placement(const Crash& crash, FileStore& store, Annotation& annotation);

  // Null if the location is in no library.
  const Library* library_of(const Location& location) const;
  // What to look up. Nothing if there is no file to look in.
  std::optional<uint64_t> file_address(const Location& location) const;

 private:
  void find_libraries();
  void decide_exact_pcs();
  void guess_dropped_frames();
  std::optional<Location> return_address_in(uint64_t slot_value);
  bool is_complete_after(size_t frame) const;
  bool is_same_function(const Location& one, const Location& other) const;
  bool is_jni_entry(const Location& location) const;
  bool may_call(const Location& caller, const Location& callee) const;
  Binary* binary_of(const Location& location) const;

  const Crash& crash_;
  LibraryFinder finder_;
  Annotation& annotation_;
  std::map<std::string, Library> libraries_;
  std::map<const Module*, std::string> name_of_module_;
};

}  // namespace hotseam::hs_err
