// The two forms of `hotseam annotate`.
#pragma once

#include "analysis/code/listing.hpp"
#include "output/source/source_finder.hpp"

namespace hotseam::output {

// At most `regions` of each listing. `sources` may be null.
std::string write_listings(const code::Listings& listings, size_t regions, source::SourceFinder* sources);

std::string write_listings_json(const code::Listings& listings, const RunInfo& run);

}  // namespace hotseam::output
