#define BOOST_TEST_MODULE hotseam
#include <boost/test/unit_test.hpp>
