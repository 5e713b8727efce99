/*
 * @test
 * @summary hotseam attach, start, dump, stop and status, and the ways in which an attach ends
 * @library /lib
 * @build hotseam.*
 * @run main AttachCommandTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;
import java.io.File;
import java.util.UUID;

public class AttachCommandTest {
  /** For each byte of its input, spends a second and a half of CPU on a thread that is named after it. */
  public static class Subject {
    public static void main(String[] args) throws Exception {
      System.out.println("ready");
      for (int letter = System.in.read(); letter >= 0; letter = System.in.read()) {
        Work.repeat("work-" + (char) letter, 1500, Work::compute);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    // Other JVMs on this machine run this test too. The JVM's folder is not the command's.
    String name = "Shop" + UUID.randomUUID().toString().replace("-", "");
    String source = "public class " + name + " extends AttachCommandTest.Subject {}";
    new File("home").mkdir();
    java.nio.file.Files.write(new File("home", name + ".java").toPath(), source.getBytes("UTF-8"));
    int compiled = javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null,
        "-cp", System.getProperty("test.class.path"), "home/" + name + ".java");
    Check.that(compiled == 0, "the subject does not compile");

    try (Check check = new Check(AttachCommandTest.class);
        Child jvm = new Launch(name).agent(null).under("env", "-C", "home").start()) {
      jvm.await("its start", () -> jvm.out().contains("ready"));
      String pid = jvm.pid();
      Check.contains(hotseam(0, "status", name).out(), "not running");
      Check.contains(hotseam(1, "start", "-f", "missing/x.html", pid).err(), "does not exist");

      Check.contains(hotseam(0, "start", "-t", "--total", "-f", "first.hsr", name).out(), "started", "first.hsr");
      Check.contains(hotseam(1, "start", "-f", "other.hsr", pid).err(), "already running");
      Check.contains(hotseam(0, "status", pid).out(), "running for");
      long first = work(jvm, "a");
      hotseam(0, "dump", "-f", "so-far.collapsed", pid);
      check.cpuTime("in a dump", Profile.read("so-far.collapsed").thread("work-a").count(), first);
      Check.contains(hotseam(0, "stop", pid).out(), "stopped after");
      Check.contains(hotseam(1, "stop", pid).err(), "not running");

      try (Child attach = attach(pid, "interrupted.collapsed")) {
        long second = work(jvm, "b");
        attach.signal("INT");
        Check.contains(attach.awaitExit(0).err(), "wrote ");
        check.cpuTime("by attach", Profile.read("interrupted.collapsed").thread("work-b").count(), second);
      }

      Check.contains(hotseam(0, "attach", "-d", "0.2", "-f", "timed.txt", pid).err(), "for 200 ms", "wrote ");
      Check.that(new File("timed.txt").length() > 0, "a timed run wrote nothing");

      try (Child attach = attach(pid, "last.collapsed")) {
        long third = work(jvm, "c");
        jvm.finish(0);
        Check.contains(attach.awaitExit(0).err(), "wrote ");
        check.cpuTime("up to the JVM's end", Profile.read("last.collapsed").thread("work-c").count(), third);
      }
      Check.that(!jvm.out().contains("Full thread dump"), "a signal made the JVM print its threads");
    }
  }

  private static Child hotseam(int status, String... words) throws Exception {
    return Launch.cli(words).finish(status);
  }

  private static Child attach(String pid, String file) throws Exception {
    Child attach = Launch.cli("attach", "-d", "600", "-t", "--total", "-f", file, pid);
    attach.await("the run", () -> attach.err().contains("started"));
    return attach;
  }

  private static long work(Child jvm, String letter) throws Exception {
    jvm.type(letter);
    jvm.await("the work", () -> jvm.out().matches("(?s).*cpu.work-" + letter + "=\\d+\n.*"));
    return jvm.value("cpu.work-" + letter);
  }
}
