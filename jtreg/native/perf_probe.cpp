// perf_probe [kernel]: succeeds if this user may open a perf event, or one that counts in the kernel too.
#include "jtreg/native/perf_access.hpp"

int main(int count, char**) {
  return may_open_perf_event(count > 1) ? 0 : 1;
}
