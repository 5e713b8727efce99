#include <sys/stat.h>

#include <boost/test/unit_test.hpp>
#include <random>

#include "output/source/jdk_sources.hpp"
#include "output/source/source_finder.hpp"
#include "output/source/zip.hpp"
#include "tests/output/has.hpp"
#include "tests/output/render.hpp"
#include "tests/scratch_dir.hpp"
#include "tests/source/zip_writer.hpp"

namespace hotseam::output::source {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using test::zip_of;
using test::Zipped;

constexpr const char* kNone = "no file";

void expect_in(const std::string& text, const std::string& part) {
  BOOST_TEST(test::has(text, part));
}

void expect(const std::string& seen, const std::string& wanted) {
  BOOST_CHECK_EQUAL(seen, wanted);
}

std::string joined(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "|";
  return text;
}

struct Places : test::ScratchDir {
  void put(const std::string& name, const std::string& bytes) const {
    fs::create_directories(fs::path(*this / name).parent_path());
    std::ofstream(*this / name, std::ios::binary) << bytes;
  }

  // Gives the error, if there is one.
  std::string open(std::vector<std::string> places, const std::string& home = "", const Limits& limits = {}) {
    for (std::string& place : places) place = place == "jdk" ? place : *this / place;
    finder = SourceFinder::open(places, home.empty() ? "" : *this / home, limits);
    return finder ? "" : finder.error().message;
  }

  const SourceFile* java_file(const std::string& class_name, const std::string& file) {
    return finder->find({.language = Function::Language::java, .class_name = class_name, .name = "run"}, file);
  }
  std::string java(const std::string& class_name, const std::string& file) {
    return path_of(java_file(class_name, file));
  }
  std::string native(const std::string& name, const std::string& file) {
    return path_of(finder->find({.language = Function::Language::native, .name = name, .library = "libx.so"}, file));
  }
  static std::string path_of(const SourceFile* file) { return file != nullptr ? file->path : kNone; }
  std::string caveats() const { return joined(finder->caveats()); }

  // Gives the command's output and then "status N".
  std::string shell(const std::string& command) const {
    const std::string line = "cd " + path() + " && { " + command + "; echo status $?; } >said 2>&1";
    BOOST_REQUIRE(std::system(line.c_str()) == 0);
    return test::contents_of(*this / "said");
  }

  Result<SourceFinder> finder = Error{};
};

std::vector<Zipped> random_files(std::mt19937& random) {
  std::vector<Zipped> files(1 + random() % 4);
  for (size_t i = 0; i < files.size(); ++i) {
    files[i] = {"p/F" + std::to_string(i) + ".java", std::string(random() % 3 == 0 ? 0 : random() % 300, ' '),
                random() % 2 == 0};
    const unsigned letters = 1 + random() % 256;
    for (char& byte : files[i].bytes) byte = static_cast<char>(random() % letters);
  }
  return files;
}

BOOST_AUTO_TEST_CASE(any_zip_reads_back_and_a_damaged_one_gives_no_wrong_bytes) {
  std::mt19937 random(6);
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    BOOST_TEST_INFO_SCOPE("round " << round);
    const std::vector<Zipped> files = random_files(random);
    const std::string comment = round % 3 == 0 ? "PK\5\6" + std::string(random() % 40, 'c') : "";
    const std::string archive = zip_of(files, round % 2 == 0, comment);
    const Result<ZipArchive> whole = ZipArchive::open(archive);
    BOOST_REQUIRE(whole && whole->entry_count() == files.size());
    for (size_t i = 0; i < files.size(); ++i) {
      const Result<std::string> bytes = whole->extract(i);
      BOOST_REQUIRE(whole->entry(i).name == files[i].name && bytes && *bytes == files[i].bytes);
    }

    for (int trial = 0; trial < 10; ++trial) {
      std::string damaged = archive.substr(0, trial == 0 ? random() % archive.size() + 1 : archive.size());
      damaged[random() % damaged.size()] = static_cast<char>(random());
      const Result<ZipArchive> opened = ZipArchive::open(damaged);
      if (!opened) continue;
      for (uint64_t i = 0; i < opened->entry_count(); ++i) {
        const Result<std::string> bytes = opened->entry(i).size < 100'000 ? opened->extract(i) : Error{};
        refused += bytes ? 0 : 1;
        BOOST_REQUIRE(!bytes || *bytes == files.at(i).bytes);
      }
    }
  }
  BOOST_CHECK_GT(refused, 500);
}

BOOST_FIXTURE_TEST_CASE(java_files_are_told_apart_by_the_package_that_they_declare, Places) {
  put("w/api/src/main/java/com/a/Util.java", "/* package no; /* */ package com.a;");
  put("w/core/src/main/java/org/com/a/Util.java", "// package com.a;\npackage\n org . com.a ;");
  put("w/flat/Util.java", "package com.b;");
  put("w/Util.java", "import a.B;");
  put("w/core/kotlin/Cart.kt", "/* /* */ package no */\n@file:JvmName(\"package\")\npackage com.`in`.shop\nclass A");
  put("w/core/scala/Cart.scala", "package com.a\npackage shop\n\nclass Cart");
  put("w/core/scala/package.scala", "package com\npackage object shop {}");
  put("w/clj/app/core.clj", "(ns app.core)");
  put("w/.git/com/c/Util.java", "package com.c;");
  expect(open({"w"}), "");
  expect(java("com/a/Util$1", "Util.java"), "api/src/main/java/com/a/Util.java");
  expect(java("org/com/a/Helper", "Util.java"), "core/src/main/java/org/com/a/Util.java");
  expect(java("com/b/Util", "Util.java"), "flat/Util.java");
  expect(java("Util", "Util.java"), "Util.java");
  expect(java("com/in/shop/CartKt", "Cart.kt"), "core/kotlin/Cart.kt");
  expect(java("com/a/shop/Cart", "Cart.scala"), "core/scala/Cart.scala");
  expect(java("com/shop/package$", "package.scala"), "core/scala/package.scala");
  expect(java("app/core$main", "core.clj"), "clj/app/core.clj");
  BOOST_CHECK(java_file("com/a/Util", "Util.java") == java_file("com/a/Other", "Util.java"));
  expect(caveats(), "");
  expect(java("a/Util", "Util.java"), kNone);
  expect(java("com/c/Util", "Util.java"), kNone);
  expect_in(caveats(), "2 of the 10 source files were not found, such as 'a/Util.java'");
}

BOOST_FIXTURE_TEST_CASE(files_that_fit_equally_are_shown_only_if_they_are_copies, Places) {
  put("w/one/p/A.java", "package p;\r\nint one;");
  put("w/two/p/A.java", "package p;\nint two;");
  put("w/one/p/B.java", "package p;\r\n");
  put("w/two/p/B.java", "package p;\n");
  put("w/target/old-sources.jar", zip_of({{"p/B.java", "package p; // stale"}, {"q\\C.java", "package q;"}}));
  expect(open({"w"}), "");
  expect(java("p/A", "A.java"), kNone);
  expect_in(caveats(), "one/p/A.java' and '" + (*this / "w/two/p/A.java' both match, but their contents differ"));
  expect(java("p/B", "B.java"), "one/p/B.java");
  expect(java("q/C", "C.java"), "q/C.java");
  expect(open({"w/two", "w/one/p/B.java"}), "");
  expect(java("p/A", "A.java"), "p/A.java");
}

BOOST_FIXTURE_TEST_CASE(native_files_match_by_the_end_of_their_path, Places) {
  put("w/src/os/linux/os.cpp", "linux");
  put("w/src/os/bsd/os.cpp", "bsd");
  put("w/src/arena.c", "void* my_arena_get() {}");
  put("w/native/jni.c", "int Heap::visit() {}");
  expect(open({"w"}), "");
  expect(native("f", "/build/x/make/../src/./os/linux/os.cpp"), "src/os/linux/os.cpp");
  expect(native("f", "../../src/os/bsd/os.cpp"), "src/os/bsd/os.cpp");
  expect(caveats(), "");
  expect(native("f", "os.cpp"), kNone);
  expect_in(caveats(), "both match, but their contents differ");
  expect(native("arena_get", "./malloc/arena.c"), kNone);
  expect(native("arena_get", "/other/src/arena.c"), kNone);
  expect(native("my_arena_get.cold", "/build/src/arena.c"), "src/arena.c");
  expect(native("Heap::visit", "/build/jni.c"), kNone);
  expect(open({"w/native"}), "");
  expect(native("Heap<a::b>::visit::{lambda#1}::operator()", "/build/jni.c"), "jni.c");
  expect_in(caveats(), "is shown for '/build/jni.c', though its folder has another name");
}

BOOST_FIXTURE_TEST_CASE(nothing_is_read_but_source_files_inside_the_places, Places) {
  put("outside/key.c", "f");
  put("w/a/b/key.pem", "f");
  put("w/a/b/id_rsa", "f");
  put("w/a/b/real.c", "f");
  fs::create_symlink("real.c", *this / "w/a/b/alias.c");
  fs::create_symlink("../outside/key.c", *this / "w/link.c");
  fs::create_symlink("../outside", *this / "w/out");
  fs::create_symlink("..", *this / "w/a/loop");
  fs::create_symlink("self.c", *this / "w/self.c");
  BOOST_REQUIRE(mkfifo((*this / "w/pipe.c").c_str(), 0600) == 0);
  expect(open({"w"}), "");
  expect(native("f", "alias.c"), "a/b/alias.c");
  for (const char* file : {"outside/key.c", "w/../outside/key.c", "w/out/key.c", "w/link.c", "w/self.c", "w/pipe.c",
                           "w/a/b/key.pem", "w/a/b/id_rsa"}) {
    expect(native("f", *this / file), kNone);
  }
  expect(java("../outside/Key", "key.c"), kNone);
  expect(native("f", "/.."), kNone);
  expect_in(caveats(), "link.c' points outside the --source folder");
  expect_in(caveats(), "pipe.c' is not a regular file");
}

BOOST_FIXTURE_TEST_CASE(text_is_the_same_however_it_was_saved, Places) {
  const std::u16string wide = u"\ufeffpackage p;\r\n\r\n\t// caf\u00e9\r\n";
  std::string little(reinterpret_cast<const char*>(wide.data()), wide.size() * 2);
  std::string big = little;
  for (size_t i = 0; i < big.size(); i += 2) std::swap(big[i], big[i + 1]);
  for (const std::string& bytes :
       {"package p;\n\n\t// caf\xc3\xa9\n"s, "package p;\r\r\t// caf\xc3\xa9"s,
        "\xef\xbb\xbfpackage p;\r\n\n\t// caf\xc3\xa9\r\n"s, "package p;\n\n\t// caf\xe9\n"s, little, big}) {
    put("w/A.java", bytes);
    expect(open({"w"}), "");
    const SourceFile* file = java_file("p/A", "A.java");
    expect(file != nullptr ? joined(file->lines) : caveats(), "package p;||\t// caf\xc3\xa9|");
  }
  put("w/A.java", "\f\x1b[0m\x81");
  put("w/B.java", "\xca\xfe\xba\xbe\0\0"s);
  expect(open({"w"}), "");
  expect(java("A", "A.java"), "A.java");
  expect(joined(java_file("A", "A.java")->lines), " \\x1b[0m\xef\xbf\xbd|");
  expect(java("B", "B.java"), kNone);
  expect_in(caveats(), "B.java' is not text");
}

BOOST_FIXTURE_TEST_CASE(limits_hold, Places) {
  const std::string large((1 << 20) + 1, ' ');
  put("w/Loose.java", large);
  put("w/x-sources.jar", zip_of({{"Large.java", large}, {"Bomb.java", large, true, 10}, {"Fits.java", "1"}}));
  expect(open({"w"}, "", {.file_bytes = 1 << 20}), "");
  for (const std::string name : {"Loose", "Large", "Bomb"}) expect(java(name, name + ".java"), kNone);
  expect_in(caveats(), "Loose.java' is larger than the limit of 1 MB");
  expect_in(caveats(), "Large.java' is larger than the limit of 1 MB");
  expect_in(caveats(), "Bomb.java' is damaged");

  expect(open({"w"}, "", {.text_bytes = 1}), "");
  expect(java("Fits", "Fits.java"), "Fits.java");
  expect(java("Loose", "Loose.java"), kNone);
  expect_in(caveats(), "is left out, because the limit");
  expect_in(open({"w"}, "", {.names = 4}), "over the limit of 4 files and folders");
}

BOOST_FIXTURE_TEST_CASE(a_bad_place_names_cause_and_remedy, Places) {
  put("classes.jar", zip_of({{"p/A.class", "x"}}));
  put("cut.jar", zip_of({{"p/A.java", "x"}}).substr(0, 60));
  put("empty.jar", "");
  put("launcher.jar", "#!/bin/sh\n" + zip_of({{"p/A.java", "x"}}));
  put("docs/README", "");
  expect_in(open({"nope"}), "No such file or directory; give --source a folder");
  expect_in(open({"a:b"}), "repeat --source for each");
  expect_in(open({"classes.jar"}), "holds no source files; give --source the matching -sources.jar");
  expect_in(open({"cut.jar"}), "is cut short or damaged");
  expect_in(open({"empty.jar"}), "is not a jar or zip");
  expect_in(open({"launcher.jar"}), "is not a jar or zip");
  expect_in(open({"docs"}), "holds no source files");
}

BOOST_FIXTURE_TEST_CASE(jdk_stands_for_the_recorded_jvms_src_zip, Places) {
  put("t/java.base/java/util/List.java", "package java.util;" + std::string(1000, '\n'));
  put("17/lib/modules", "");
  expect(shell("cd t && " CMAKE_COMMAND " -E tar cf ../17/lib/src.zip --format=zip java.base"), "status 0\n");
  expect(open({"jdk"}, "17"), "");
  expect(java("java/util/List", "List.java"), "java.base/java/util/List.java");
  BOOST_CHECK_EQUAL(java_file("java/util/List", "List.java")->lines.size(), 1000U);

  put("8/src.zip", zip_of({{"java/util/List.java", "package java.util;"}}));
  expect(open({"jdk"}, "8/jre"), "");
  expect(java("java/util/List", "List.java"), "java/util/List.java");

  put("17/release", "IMPLEMENTOR=\"Debian\"\nJAVA_VERSION=\"17.0.9\"\n");
  fs::remove(*this / "17/lib/src.zip");
  expect_in(open({"jdk"}, "17"), "has no src.zip");
  fs::create_symlink("../../openjdk-17/src.zip", *this / "17/lib/src.zip");
  expect_in(open({"jdk"}, "17"), "openjdk-17-source");
  expect_in(open({"jdk"}, "21"), "is not on this machine");
  expect_in(open({"jdk"}), "does not say where its JDK is");

  BOOST_CHECK(is_of_version("OpenJDK 64-Bit Server VM 17.0.9+9-Debian-1deb12u1", "17.0.9"));
  BOOST_CHECK(is_of_version("OpenJDK 64-Bit Server VM 25.392-b08", "1.8.0_392"));
  BOOST_CHECK(!is_of_version("OpenJDK 64-Bit Server VM 17.0.10+7", "17.0.1"));
}

BOOST_FIXTURE_TEST_CASE(a_bad_place_stops_a_command_but_not_the_agents_conversion, Places) {
  fs::copy_file(HOTSEAM_SOURCE_DIR "/tests/recording/version2.hsr", *this / "a.hsr");
  const std::string convert = HOTSEAM_PROGRAM " convert a.hsr --source nope -f ";
  expect_in(shell(convert + "a.html"), "a zip or 'jdk'\nstatus 1");
  BOOST_CHECK(!fs::exists(*this / "a.html"));
  expect_in(shell("HOTSEAM_FROM_AGENT=1 " + convert + "a.html"), "the page lacks some source text");
  BOOST_CHECK(fs::exists(*this / "a.html"));
  expect_in(shell(convert + "a.collapsed"), "--source has no effect");
  expect_in(shell(HOTSEAM_PROGRAM " run --source nope -- true"), "a zip or 'jdk'\nstatus 1");
}

}  // namespace
}  // namespace hotseam::output::source
