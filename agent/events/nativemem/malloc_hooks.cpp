// The functions that stand in for the allocator's. Each ends in a tail call, so that a call that is not sampled leaves
// no frame behind, and the caller of one that is sampled is the application.
#include "agent/events/nativemem/malloc_hooks.hpp"

#include <pthread.h>

#include <utility>

#include "agent/support/c_library.hpp"
#include "agent/support/private_heap.hpp"
#include "base/file.hpp"
#include "unwind/own_frame.hpp"

namespace hotseam::agent {
namespace {

// Every one of them takes at most three words and gives at most one, in the same registers.
using Word = uintptr_t;
using Call = Word (*)(Word, Word, Word);

enum class Shape : uint8_t { size, count_size, alignment_size, posix, resize, resize_array, release };

struct Hooked {
  std::string_view symbol;
  Shape shape;
  std::string_view label = symbol;
};

constexpr std::string_view kNew = "operator new";
constexpr std::string_view kNewArray = "operator new[]";

constexpr std::array kHooked{
    Hooked{"malloc", Shape::size},
    Hooked{"realloc", Shape::resize},
    Hooked{"reallocarray", Shape::resize_array},
    Hooked{"calloc", Shape::count_size},
    Hooked{"posix_memalign", Shape::posix},
    Hooked{"aligned_alloc", Shape::alignment_size},
    Hooked{"memalign", Shape::alignment_size},
    Hooked{"valloc", Shape::size},
    Hooked{"pvalloc", Shape::size},
    Hooked{"free", Shape::release},
    Hooked{"free_sized", Shape::release},
    Hooked{"free_aligned_sized", Shape::release},
    // jemalloc and tcmalloc have operators of their own, which do not call malloc.
    Hooked{"_Znwm", Shape::size, kNew},
    Hooked{"_ZnwmRKSt9nothrow_t", Shape::size, kNew},
    Hooked{"_ZnwmSt11align_val_t", Shape::size, kNew},
    Hooked{"_ZnwmSt11align_val_tRKSt9nothrow_t", Shape::size, kNew},
    Hooked{"_Znam", Shape::size, kNewArray},
    Hooked{"_ZnamRKSt9nothrow_t", Shape::size, kNewArray},
    Hooked{"_ZnamSt11align_val_t", Shape::size, kNewArray},
    Hooked{"_ZnamSt11align_val_tRKSt9nothrow_t", Shape::size, kNewArray},
    Hooked{"_ZdlPv", Shape::release},
    Hooked{"_ZdlPvm", Shape::release},
    Hooked{"_ZdlPvRKSt9nothrow_t", Shape::release},
    Hooked{"_ZdlPvSt11align_val_t", Shape::release},
    Hooked{"_ZdlPvmSt11align_val_t", Shape::release},
    Hooked{"_ZdlPvSt11align_val_tRKSt9nothrow_t", Shape::release},
    Hooked{"_ZdaPv", Shape::release},
    Hooked{"_ZdaPvm", Shape::release},
    Hooked{"_ZdaPvRKSt9nothrow_t", Shape::release},
    Hooked{"_ZdaPvSt11align_val_t", Shape::release},
    Hooked{"_ZdaPvmSt11align_val_t", Shape::release},
    Hooked{"_ZdaPvSt11align_val_tRKSt9nothrow_t", Shape::release},
};
constexpr size_t kRealloc = 1;
static_assert(kHooked[kRealloc].symbol == "realloc");

// Written once, and on cache lines of its own.
struct alignas(64) {
  MallocTables* tables;
  MallocCapture* capture;
  std::array<Call, kHooked.size()> originals;
} g_malloc;

// One that overflows is refused by the allocator.
constexpr Word size_asked(Shape shape, Word first, Word second, Word third) {
  if (shape == Shape::size) return first;
  if (shape == Shape::count_size) return first * second;
  return shape == Shape::posix ? third : second;
}

[[gnu::always_inline]] inline bool passes_unsampled(Word size) {
  const auto thread = reinterpret_cast<Word>(__builtin_thread_pointer());
  Countdown& countdown = g_malloc.tables->countdowns.first_slot_of(thread);
  return countdown.owner.get() == thread && countdown.points.passes(size);
}

// An operator new may throw through this, so it must have nothing to clean up.
[[gnu::noinline]] Word allocate_slowly(Word first, Word second, Word third, size_t index) {
  const Hooked& hooked = kHooked[index];
  const Word size = size_asked(hooked.shape, first, second, third);
  const MallocTracker::Choice choice = g_malloc.capture->tracker.choose(size);
  const Word result = g_malloc.originals[index](first, second, third);
  Word block = result;
  if (hooked.shape == Shape::posix) block = static_cast<int>(result) == 0 ? *reinterpret_cast<Word*>(first) : 0;
  if (choice.thread != nullptr && block != 0) {
    g_malloc.capture->tracker.allocated(choice, block, hooked.label, unwind::own_frame().caller());
  }
  return result;
}

[[gnu::noinline]] Word resize_slowly(Word block, Word size, size_t index) {
  const Call resize = g_malloc.originals[kRealloc];
  const MallocTracker::Choice choice = g_malloc.capture->tracker.choose(size);
  const Word resized = g_malloc.tables->blocks.holds(block) ? g_malloc.capture->tracker.resize(resize, block, size)
                                                            : resize(block, size, 0);
  if (choice.thread != nullptr && resized != 0) {
    g_malloc.capture->tracker.allocated(choice, resized, kHooked[index].label, unwind::own_frame().caller());
  }
  return resized;
}

[[gnu::noinline]] Word release_slowly(Word block, Word second, Word third, size_t index) {
  if (g_malloc.tables->blocks.holds(block)) g_malloc.capture->tracker.freeing(block);
  return g_malloc.originals[index](block, second, third);
}

template <size_t kIndex>
Word hook(Word first, Word second, Word third) {
  constexpr Shape kShape = kHooked[kIndex].shape;
  if constexpr (kShape == Shape::release) {
    if (g_malloc.tables->blocks.may_hold(first)) return release_slowly(first, second, third, kIndex);
  } else if constexpr (kShape == Shape::resize || kShape == Shape::resize_array) {
    // The C library's reallocarray calls realloc, which would count it again.
    Word size = second;
    if (kShape == Shape::resize || !__builtin_mul_overflow(second, third, &size)) {
      if (g_malloc.tables->blocks.may_hold(first) || !passes_unsampled(size)) return resize_slowly(first, size, kIndex);
      return g_malloc.originals[kRealloc](first, size, third);
    }
  } else {
    if (!passes_unsampled(size_asked(kShape, first, second, third)))
      return allocate_slowly(first, second, third, kIndex);
  }
  return g_malloc.originals[kIndex](first, second, third);
}

template <size_t... kIndex>
std::vector<Interposer::Function> functions(std::index_sequence<kIndex...> /*all*/) {
  return {{kHooked[kIndex].symbol, reinterpret_cast<Word>(hook<kIndex>), kHooked[kIndex].symbol.starts_with("_Z")}...};
}

}  // namespace

Result<MallocCapture*> hook_allocator(Sampler& sampler) {
  if (g_malloc.capture == nullptr) {
    g_malloc.tables = static_cast<MallocTables*>(zeroed_pages(sizeof(MallocTables)));
    if (g_malloc.tables == nullptr) return system_error("cannot reserve memory for its tables");
    g_malloc.capture = new MallocCapture{{sampler, *g_malloc.tables},
                                         Interposer(functions(std::make_index_sequence<kHooked.size()>()))};
    for (size_t i = 0; i < kHooked.size(); ++i) {
      g_malloc.originals[i] = reinterpret_cast<Call>(g_malloc.capture->interposer.functions()[i].original);
    }
    // A forked child has no writer.
    run_in_forked_children([] { g_malloc.capture->tracker.stop(); });
  }
  if (const Status installed = g_malloc.capture->interposer.install(); !installed) return installed.error();
  return g_malloc.capture;
}

}  // namespace hotseam::agent
