#include "symbols/common/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace hotseam::symbols {

size_t useful_threads() {
  constexpr int kMostThreads = 4;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMostThreads;  // more than the set can hold
  return std::clamp(CPU_COUNT(&allowed), 1, kMostThreads);
}

void run_jobs(size_t jobs, size_t threads, const std::function<void(size_t job, size_t worker)>& work) {
  std::atomic<size_t> next{0};
  const auto take_jobs = [&](size_t worker) {
    for (size_t job = next++; job < jobs; job = next++) work(job, worker);
  };
  std::vector<std::future<void>> others;
  for (size_t worker = 1; worker < std::min(threads, jobs); ++worker) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, take_jobs, worker));
  }
  take_jobs(0);
  for (auto& other : others) other.get();
}

}  // namespace hotseam::symbols
