// What a writer remembers so that a later file can define again the ids that it uses.
#pragma once

#include <unordered_map>
#include <variant>

#include "recording/recording.hpp"

namespace hotseam::recording {

struct DefinedFrame {
  uint64_t method;
  int32_t bci;
  uint32_t line;
};

struct NativeDefinition {
  uint64_t module;
  uint64_t address;
};

struct JavaDefinition {
  Tier tier;
  bool osr;
  std::vector<DefinedFrame> frames;
};

// The text is a stub's name.
using SiteDefinition = std::variant<JavaDefinition, NativeDefinition, std::string>;

// What is said of a site after its definition.
struct SiteFacts {
  uint64_t code = 0;
  uint64_t address = 0;
  std::vector<JitNote> notes;
};

// The highest id of each kind.
struct LastIds {
  uint64_t module = 0;
  uint64_t method = 0;
  uint64_t site = 0;
};

template <class Definition>
struct Kept {
  Definition definition{};
  uint32_t file = 0;        // the latest that has it
  uint32_t generation = 0;  // in which it was last used
};

struct Definitions {
  std::unordered_map<uint64_t, Kept<Module>> modules;
  std::unordered_map<uint64_t, Kept<Method>> methods;
  std::unordered_map<uint64_t, Kept<SiteDefinition>> sites;
  std::unordered_map<uint64_t, SiteFacts> facts;  // by site
  uint32_t generation = 0;

  size_t size() const { return modules.size() + methods.size() + sites.size(); }

  // Drops those up to `last` that were not used in this generation, unless a site that stays is made of them.
  void forget_unused(const LastIds& last) {
    forget_unused(sites, last.site);
    std::erase_if(facts, [&](const auto& each) { return !sites.contains(each.first); });
    for (const auto& [id, site] : sites) {
      if (const auto* native = std::get_if<NativeDefinition>(&site.definition)) mark(modules, native->module);
      if (const auto* java = std::get_if<JavaDefinition>(&site.definition)) {
        for (const DefinedFrame& frame : java->frames) mark(methods, frame.method);
      }
    }
    forget_unused(methods, last.method);
    forget_unused(modules, last.module);
  }

  template <class Table>
  void mark(Table& table, uint64_t id) {
    if (const auto kept = table.find(id); kept != table.end()) kept->second.generation = generation;
  }

 private:
  template <class Table>
  void forget_unused(Table& table, uint64_t last) {
    std::erase_if(table, [&](const auto& kept) { return kept.first <= last && kept.second.generation != generation; });
  }
};

}  // namespace hotseam::recording
