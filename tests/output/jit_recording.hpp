#pragma once

#include "tests/output/recording_builder.hpp"

namespace hotseam::test {

// 200 samples. Store.total (C2) has a loop, whose line 21 calls Shape.area, and whose line 22 calls Store.price:
//   20  in the loop itself, at line 22
//   40  in the itable stub: 30 for a Square, 10 for a lambda
//   20  in Square.area, 5 of them at its entry
//   60  in Store.price, which is too big; 2 at its entry
//   60  in Store.huge, interpreted
inline recording::Recording jit_recording(const std::string& square = "shop/Square") {
  constexpr uint64_t kKey = code_key(1, 42);
  RecordingBuilder b;
  recording::Recording& out = b.recording;
  out.run.has_jit_notes = out.run.keeps_code = true;
  out.run.processor = "x86_64";
  const auto noted = [&](uint32_t site, const JitNote& note) {
    out.sites.add_note(site, note);
    return site;
  };
  const auto in_store = [&](const std::string& name, uint32_t line, Tier tier = Tier::c2) {
    return b.java(tier, {{{"shop/Store", name, "()J", "Store.java"}, line}});
  };
  const auto in_total = [&](uint32_t line, uint64_t address) {
    const uint32_t site = in_store("total", line);
    out.sites.set_address(site, kKey, address);
    return site;
  };
  const auto in_area = [&](uint32_t line) {
    return b.java(Tier::c2, {{{square, "area", "()J", "Square.java"}, line}});
  };
  const auto stub_for = [&](const std::string& name, const std::string& method) {
    return noted(b.stub("itable stub"), {JitReason::receiver, 0, 0, name, method});
  };
  const uint32_t calls_area = noted(in_total(21, 0x1006), {JitReason::megamorphic, 0, 0, "shop/Shape", "area"});
  const uint32_t calls_price = noted(in_total(22, 0x100b), {JitReason::too_big, 400, 325});
  b.sample({in_total(22, 0x100c)}, 20);
  b.sample({calls_area, stub_for(square, "")}, 30);
  b.sample({calls_area, stub_for("shop/Store$$Lambda$7/0x0001", "zero")}, 10);
  b.sample({calls_area, in_area(5)}, 15);
  b.sample({calls_area, noted(in_area(4), {JitReason::entry})}, 5);
  b.sample({calls_price, in_store("price", 40)}, 58);
  b.sample({calls_price, noted(in_store("price", 39), {JitReason::entry})}, 2);
  b.sample({noted(in_store("huge", 90, Tier::interpreted), {JitReason::huge, 9000, 8000})}, 60);

  using namespace std::string_literals;
  out.code.push_back(
      {.key = kKey,
       .start = 0x1000,
       .tier = Tier::c2,
       .bytes = "\x31\xed"              // 1000 xor ebp, ebp
                "\xe8\x00\x10\x00\x00"  // 1002 call
                "\xe8\x00\x20\x00\x00"  // 1007 call
                "\x41\x85\x02"          // 100c test [r10], eax
                "\xff\xc5"              // 100f inc ebp
                "\x70\x03"              // 1011 jo 1016
                "\x75\xed"              // 1013 jne 1002
                "\xc3"                  // 1015 ret
                "\xe8\x00\x30\x00\x00"  // 1016 call
                "\xeb\xf8"s,            // 101b jmp 1015
       .functions = {{"shop/Store", "total", "()J", "Store.java"}, {"shop/Tree", "next", "()I", "Tree.java"}},
       .scopes = {{0, 0, 21, 21}, {0, 0, 22, 22}, {2, 1, 0, 1}},
       .stretches = {{7, 1}, {0xf, 2}, {0x1d, 3}},
       // The third only looks like one.
       .targets = {
           {2, 0, "itable stub"}, {7, 0, "shop/Store.price"}, {9, 0, "nothing"}, {0x16, 0, "intrinsic", true}}});
  return out;
}

}  // namespace hotseam::test
