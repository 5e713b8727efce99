#include "base/spawn_request.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <random>

namespace hotseam {
namespace {

struct Sockets {
  Sockets() {
    std::array<int, 2> ends{};
    BOOST_REQUIRE_EQUAL(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()), 0);
    agent = UniqueFd(ends[0]);
    spawner = UniqueFd(ends[1]);
  }

  UniqueFd agent;
  UniqueFd spawner;
};

BOOST_FIXTURE_TEST_SUITE(spawn_request, Sockets)

BOOST_AUTO_TEST_CASE(a_request_arrives_as_it_was_sent_with_its_files) {
  const std::array files{open_file("/dev/null", O_RDONLY), open_file("/dev/zero", O_RDONLY), open_file("/", O_RDONLY)};
  std::mt19937 random(17);
  for (int round = 0; round < 200; ++round) {
    SpawnRequest request{.blocks_stop_signals = random() % 2 == 0, .is_private = random() % 2 == 0};
    for (auto* texts : {&request.arguments, &request.variables}) {
      for (size_t left = random() % 5; left > 0; --left)
        texts->emplace_back(random() % 300, static_cast<char>(random()));
    }
    for (size_t left = random() % 4; left > 0; --left) request.descriptors.push_back(files[random() % 3].get());
    BOOST_REQUIRE(send_request(agent.get(), request, files[0].get()));
    const ReceivedRequest received = receive_request(spawner.get()).value_or(ReceivedRequest{});
    BOOST_REQUIRE(received.request == request);
    BOOST_CHECK(id_of(received.control.get()) == id_of(files[0].get()));
    for (size_t i = 0; i < request.descriptors.size(); ++i)
      BOOST_CHECK(id_of(received.files.at(i).get()) == id_of(request.descriptors[i]));
  }
}

BOOST_AUTO_TEST_CASE(other_bytes_and_the_end_are_no_request) {
  BOOST_REQUIRE(write_all(agent.get(), "convert"));
  BOOST_CHECK(!receive_request(spawner.get()));
  agent = {};
  BOOST_CHECK(!receive_request(spawner.get()));
  BOOST_CHECK(!send_request(spawner.get(), {}, spawner.get()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
