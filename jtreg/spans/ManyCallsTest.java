/*
 * @test
 * @summary Millions of calls are all counted, in a small file, and javac verifies and works with whole classes traced
 * @library /lib
 * @build hotseam.* Traced
 * @run main ManyCallsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Json;
import hotseam.Launch;
import hotseam.Work;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

public class ManyCallsTest {
  private static final int CALLS = 3_200_000;
  private static final int SLOW_MICROS = 20;

  public static void main(String[] args) throws Exception {
    Child child = new Launch(Subject.class)
        .flags("-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
        .options("quiet,trace=ManyCallsTest$Subject.step,file=many.hsr").run();
    Json report = new Json("many.hsr");
    Check.that(report.number(".spans[0].count") == 3 * CALLS, report.text(".spans[0]"));
    long p99 = report.number(".spans[0].p99_ns");
    try (Check check = new Check(ManyCallsTest.class)) {
      check.figure(Math.abs(p99 - SLOW_MICROS * 1000) < 2000 && report.number(".spans[0].p50_ns") < 2000,
          report.text(".spans[0]"), "p99: %d ns (target within 10%% of %d us)", p99, SLOW_MICROS);
      long size = new File("many.hsr").length();
      check.figure(size < 800_000, "", "recording of %d calls: %d bytes (target under 800,000)", 3 * CALLS, size);
      long grown = child.value("after") - child.value("before");
      check.figure(grown < 2048, "", "growth of the process over %d calls: %d KB (target under 2,048)", CALLS, grown);
    }

    compile("plain");
    compile("traced", "-J-Xverify:all", "-J-agentpath:" + Launch.AGENT + "=quiet,file=javac.hsr,"
        + "trace=com.sun.tools.javac.jvm.Gen*.*,trace=com.sun.tools.javac.parser.JavacParser.*,"
        + "trace=java.util.HashMap.*");
    byte[] plain = Files.readAllBytes(Paths.get("plain/Traced.class"));
    Check.that(Arrays.equals(plain, Files.readAllBytes(Paths.get("traced/Traced.class"))), "javac's output differs");
    Json javac = new Json("javac.hsr");
    Check.that(javac.number(".spans | length") > 100, "few methods were traced: " + javac.text("[.spans[].name]"));
    Check.that(javac.ofSpan("com.sun.tools.javac.jvm.Gen.genClass", ".count").equals("2"), "Traced has two classes");
  }

  private static void compile(String folder, String... flags) throws Exception {
    new File(folder).mkdir();
    String[] command = {Launch.JDK + "/bin/javac", "-d", folder, "-cp", System.getProperty("test.class.path"),
      "-sourcepath", folder, System.getProperty("test.src") + "/Traced.java"};
    String[] all = Arrays.copyOf(command, command.length + flags.length);
    System.arraycopy(flags, 0, all, command.length, flags.length);
    Launch.tool(all);
  }

  public static final class Subject {
    public static void main(String[] args) throws Exception {
      for (String round : new String[] {"warm", "before", "after"}) {
        Thread other = new Thread(Subject::steps);
        other.start();
        steps();
        other.join();
        String status = new String(Files.readAllBytes(Paths.get("/proc/self/status")));
        System.out.println(round + "=" + status.replaceFirst("(?s).*RssAnon:\\s+(\\d+).*", "$1"));
      }
    }

    private static void steps() {
      for (int i = 0; i < CALLS / 2; i++) step(i % 80 == 0);
    }

    private static void step(boolean isSlow) {
      if (!isSlow) return;
      for (long end = System.nanoTime() + SLOW_MICROS * 1000; System.nanoTime() < end;) Work.running = false;
    }
  }
}
