#include "output/page/samples.hpp"

#include <array>
#include <utility>

#include "output/page/json.hpp"

namespace hotseam::output::page {

SampleOrder::SampleOrder(const ViewSamples& samples, PackedTable<uint32_t> stack_numbers) : samples_(samples) {
  for (const uint32_t stack : std::exchange(stack_numbers, {}))
    places_.push_back({stack, static_cast<uint32_t>(places_.size())});
  places_.sort_by([](const Place& place) { return place.stack; });
}

EncodedSamples encode_samples(const SampleOrder& order, const SampleNumbers& numbers) {
  EncodedSamples out;
  // Growing would copy it, and room that is not used costs no memory.
  constexpr size_t kAmpleBytes = 16;
  out.samples.reserve(order.size() * kAmpleBytes);
  std::array<uint64_t, 4> last_traits{};
  uint32_t last_stack = 0;
  uint64_t without_task = 0;
  order.for_each([&](const ViewSample& sample, uint32_t stack) {
    if (sample.compile_task == kNoFrame) {
      ++without_task;
    } else {
      put_number(out.compile_tasks,
                 uint64_t{numbers.of_compile_tasks[sample.compile_task]} * 2 + (without_task == 0 ? 0 : 1));
      if (without_task != 0) put_number(out.compile_tasks, std::exchange(without_task, 0));
    }

    const uint64_t work = numbers.works.work_of(sample);
    const uint64_t ticks = (std::min(sample.duration_ns, sample.time_ns) + numbers.tick_ns / 2) / numbers.tick_ns;
    const std::array<uint64_t, 4> traits{numbers.of_threads[sample.thread], sample.count, work, ticks};
    const bool differs = std::exchange(last_traits, traits) != traits || out.samples.empty();
    put_number(out.samples, uint64_t{stack - std::exchange(last_stack, stack)} * 2 + (differs ? 1 : 0));
    put_number(out.samples, sample.time_ns / numbers.tick_ns);
    if (!differs) return;
    put_number(out.samples, numbers.of_threads[sample.thread]);
    put_number(out.samples, sample.count);
    if (!numbers.works.is_empty()) put_number(out.samples, work);
    if (numbers.has_durations) put_number(out.samples, ticks);
  });
  return out;
}

}  // namespace hotseam::output::page
