// The words of a listing of machine code, for the text and the page.
#pragma once

#include "analysis/code/listing.hpp"

namespace hotseam::output {

// "Shapes.total, C2, compile id 123", "itable stub" or "inflate in libz.so.1"
std::string listing_title(const code::Listing& listing);

// "add eax, 1", or the bytes where they could not be decoded.
std::string instruction_text(const code::Listing& listing, const code::Row& row);

// What it calls and why, and what else it does for the JVM or for a loop. It may be empty.
std::string instruction_comment(const code::Row& row);

// "Square.area (Shapes.java:12), inlined at Shapes.total (Shapes.java:31)". A long chain keeps only its ends.
std::string describe_scopes(const std::vector<deopt::Place>& places);

constexpr std::string_view kAboutSkid =
    "A sample is shown at the instruction that was next when the signal came. That is usually one to a few after the "
    "one that took the time, such as a load that missed the cache, and after a jump it is at the target. Trust a "
    "loop's or a region's sum more than one row.";

}  // namespace hotseam::output
