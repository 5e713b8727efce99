#include "symbols/dwarf/scope_tree.hpp"

namespace hotseam::symbols {
namespace {

bool is_block_tag(int tag) {
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

}  // namespace

std::vector<Dwarf_Die> ScopeTree::chain_at(uint64_t address, uint64_t& same_until) {
  constexpr size_t kUsualDepth = 24;
  std::vector<Dwarf_Die> chain;
  chain.reserve(kUsualDepth);
  for (Scope* scope = function_at(address, same_until); scope != nullptr;
       scope = inner_at(*scope, address, same_until)) {
    chain.push_back(scope->die);
    if (scope->is_read) continue;
    add_inlined_calls(*scope, scope->die, 0);
    sort_ranges<Scope*>(scope->inner);
    scope->is_read = true;
  }
  return chain;
}

// Nearly all functions are defined at the top or in a namespace, and nearly all entries are elsewhere. Only an
// address that is not found pays for a search of classes and functions, where gcc puts the code of lambdas.
ScopeTree::Scope* ScopeTree::function_at(uint64_t address, uint64_t& same_until) {
  if (!root_.is_read) read_functions(Search::kNamespaces);
  Scope* function = inner_at(root_, address, same_until);
  if (function != nullptr || searched_everywhere_) return function;
  read_functions(Search::kEverywhere);
  return inner_at(root_, address, same_until);
}

void ScopeTree::read_functions(Search search) {
  root_.inner.clear();
  add_functions(root_.die, search, 0);
  sort_ranges<Scope*>(root_.inner);
  root_.is_read = true;
  searched_everywhere_ = search == Search::kEverywhere;
}

void ScopeTree::add_functions(Dwarf_Die parent, Search search, int depth) {
  if (depth > kDeepestNesting) return;
  for_each_child(parent, [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_subprogram) {
      // Most entries of a C++ unit are the parameters of declared methods.
      if (dwarf_hasattr(&die, DW_AT_declaration) != 0) return;
      add(root_, die);
    }
    const bool may_define = tag == DW_TAG_subprogram || is_class_tag(tag) || is_block_tag(tag);
    if (tag == DW_TAG_namespace || tag == DW_TAG_module || (may_define && search == Search::kEverywhere)) {
      add_functions(die, search, depth + 1);
    }
  });
}

void ScopeTree::add_inlined_calls(Scope& caller, Dwarf_Die parent, int depth) {
  if (depth > kDeepestNesting) return;
  for_each_child(parent, [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_inlined_subroutine) add(caller, die);
    if (is_block_tag(tag)) add_inlined_calls(caller, die, depth + 1);
  });
}

void ScopeTree::add(Scope& outer, Dwarf_Die& die) {
  if (dwarf_hasattr(&die, DW_AT_low_pc) == 0 && dwarf_hasattr(&die, DW_AT_ranges) == 0) return;
  Scope& scope = scopes_.emplace_back(Scope{die});
  for_each_range(die, [&](uint64_t begin, uint64_t end) {
    // Code that the linker dropped is left at address 0, from where it may reach over code that was kept.
    if (file_.is_code(begin)) outer.inner.push_back({begin, end, &scope});
  });
}

ScopeTree::Scope* ScopeTree::inner_at(const Scope& scope, uint64_t address, uint64_t& same_until) {
  const auto* range = best_covering<Scope*>(
      scope.inner, address, [](const auto& a, const auto& b) { return a.value->die.addr > b.value->die.addr; });
  const auto next =
      std::partition_point(scope.inner.begin(), scope.inner.end(), [&](const auto& r) { return r.begin <= address; });
  if (next != scope.inner.end()) same_until = std::min(same_until, next->begin);
  if (range == nullptr) return nullptr;
  same_until = std::min(same_until, range->end);
  return range->value;
}

}  // namespace hotseam::symbols
