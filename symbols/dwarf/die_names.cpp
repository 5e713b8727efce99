#include "symbols/dwarf/die_names.hpp"

#include <algorithm>

#include "symbols/common/function_name.hpp"

namespace hotseam::symbols {
namespace {

constexpr int kLongestChain = 16;

// What an entry and those that it completes (its abstract instance, its declaration) say together.
struct Declaration {
  Dwarf_Die die;  // the last of them, which stands in the function's scope
  std::string_view name;
  std::string_view linkage_name;
};

std::optional<Dwarf_Die> completed_by(Dwarf_Die& die) {
  const auto origin = target_of(die, DW_AT_abstract_origin);
  return origin ? origin : target_of(die, DW_AT_specification);
}

Declaration declaration_of(Dwarf_Die die) {
  Declaration found{die};
  for (int step = 0; step < kLongestChain; ++step) {
    if (found.linkage_name.empty()) found.linkage_name = text_of(found.die, DW_AT_linkage_name);
    if (found.linkage_name.empty()) found.linkage_name = text_of(found.die, DW_AT_MIPS_linkage_name);
    if (is_mangled(found.linkage_name)) break;
    if (const std::string_view name = text_of(found.die, DW_AT_name); !name.empty()) found.name = name;
    const auto next = completed_by(found.die);
    if (!next) break;
    found.die = *next;
  }
  return found;
}

// GNU C's nested functions aside, C has no scopes, and its units need not be searched for any.
bool is_in_c_unit(Dwarf_Die& die) {
  Dwarf_Die unit;
  const int language = dwarf_srclang(dwarf_diecu(&die, &unit, nullptr, nullptr));
  return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

std::string name_of_unnamed(Dwarf_Die& type) {
  bool is_lambda = false;
  for_each_child(type, [&](Dwarf_Die& member) { is_lambda |= text_of(member, DW_AT_name).starts_with("operator()"); });
  return is_lambda ? "{lambda}" : "{unnamed type}";
}

}  // namespace

std::string DieNames::function_name(Dwarf_Die die, int depth) {
  if (depth > kLongestChain) return {};
  const Names& names = names_of(die, depth);
  return names.function.empty() ? demangle(names.linkage) : names.function;
}

const DieNames::Names& DieNames::names_of(Dwarf_Die die, int depth) {
  // All copies of an inlined function have the same origin.
  const Dwarf_Die origin = target_of(die, DW_AT_abstract_origin).value_or(die);
  const Dwarf_Die named = dwarf_tag(&die) == DW_TAG_inlined_subroutine ? origin : die;
  if (const auto known = names_.find(named.addr); known != names_.end()) return known->second;

  Declaration declaration = declaration_of(named);
  std::string name;
  if (!is_mangled(declaration.linkage_name) && !declaration.name.empty()) {
    // A linkage name that is not mangled is an assembler label, as glibc's "__GI___libc_read".
    if (!is_in_c_unit(declaration.die)) name = scope_prefix(declaration.die, depth);
    name += declaration.name;
  }
  return names_[named.addr] = {std::move(name), std::string(declaration.linkage_name)};
}

std::string DieNames::scope_prefix(Dwarf_Die die, int depth) {
  std::vector<Dwarf_Die> ancestors = ancestors_of(die);
  std::string prefix;
  for (auto scope = ancestors.rbegin(); scope != ancestors.rend(); ++scope) {
    const int tag = dwarf_tag(&*scope);
    if (tag == DW_TAG_subprogram || is_class_tag(tag)) {
      const std::string outer =
          is_class_tag(tag) ? class_name(*scope, depth + 1) : short_function_name(function_name(*scope, depth + 1));
      return outer.empty() ? prefix : prefix.insert(0, outer + "::");
    }
    if (tag == DW_TAG_namespace) {
      const std::string_view name = text_of(*scope, DW_AT_name);
      prefix.insert(0, std::string(name.empty() ? "(anonymous namespace)" : name) + "::");
    }
  }
  return prefix;
}

std::string DieNames::class_name(Dwarf_Die type, int depth) {
  if (depth > kLongestChain) return {};
  // A class may be defined in a type unit, or away from the scope that declares it.
  Dwarf_Die definition = target_of(type, DW_AT_signature).value_or(type);
  const Declaration declaration = declaration_of(definition);
  const std::string name = declaration.name.empty() ? name_of_unnamed(definition) : std::string(declaration.name);
  return scope_prefix(declaration.die, depth) + name;
}

// From the outermost, without the unit. Entries do not point to their parents, but a child follows its parent and
// comes before the parent's next sibling.
std::vector<Dwarf_Die> DieNames::ancestors_of(Dwarf_Die die) {
  std::vector<Dwarf_Die> ancestors;
  Dwarf_Die scope;
  if (dwarf_diecu(&die, &scope, nullptr, nullptr) == nullptr) return ancestors;
  while (ancestors.size() < kDeepestNesting) {
    const auto [entry, is_new] = children_.try_emplace(scope.addr);
    std::vector<Dwarf_Die>& children = entry->second;
    if (is_new) for_each_child(scope, [&](const Dwarf_Die& child) { children.push_back(child); });
    const auto after = std::partition_point(children.begin(), children.end(),
                                            [&](const Dwarf_Die& child) { return child.addr <= die.addr; });
    if (after == children.begin()) break;
    scope = *(after - 1);
    if (scope.addr == die.addr) return ancestors;
    ancestors.push_back(scope);
  }
  return {};
}

}  // namespace hotseam::symbols
