#pragma once

#include <cstddef>
#include <functional>

namespace hotseam::symbols {

// How many threads are worth starting: the processors that this process may use, and at most four.
size_t useful_threads();

// Calls work(job, worker) for each job from 0 up, on at most `threads` threads with this one among them. A worker is
// a number below `threads` that belongs to one thread. If no thread can be started, this one does it all. An exception
// in a job is thrown here.
void run_jobs(size_t jobs, size_t threads, const std::function<void(size_t job, size_t worker)>& work);

}  // namespace hotseam::symbols
