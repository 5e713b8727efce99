#include "output/page/work.hpp"

namespace hotseam::output::page {

WorkTable::WorkTable(const View& view) {
  const Event event = view.measure.event;
  if (event == Event::cpu || event == Event::perf) attributor_.emplace(view);
  if (event == Event::wall) occupations_.emplace(view);
}

uint64_t WorkTable::work_of(const ViewSample& sample) const {
  if (occupations_) return static_cast<uint64_t>(occupations_->of(sample.thread, sample.stack));
  if (!attributor_) return 0;
  const auto [activity, gc_phase] = attributor_->of(sample.thread, sample.stack);
  return activity == activity::Activity::gc ? activity::activity_names().size() + gc_phase
                                            : static_cast<uint64_t>(activity);
}

Json WorkTable::json() const {
  // By Occupation.
  constexpr std::array<activity::Name, 3> kOccupations{
      {{"working", "working"}, {"idle", "idle"}, {"profiler", "hotseam's threads"}}};
  const auto whole_json = [](const activity::Name& name) {
    return Json{{"id", name.id}, {"text", name.text}, {"activity", name.id}};
  };
  if (occupations_) return json_array(kOccupations, whole_json);
  if (!attributor_) return Json::array();
  Json works = json_array(activity::activity_names(), whole_json);
  for (const auto& [id, text] : activity::gc_phase_names()) {
    works.push_back({{"id", "gc." + std::string(id)}, {"text", text}, {"activity", "gc"}});
  }
  return works;
}

}  // namespace hotseam::output::page
