/*
 * @test
 * @summary With no options, the agent samples every 10 ms into hotseam-PID.html and keeps off standard output
 * @library /lib
 * @build hotseam.*
 * @run main DefaultsTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;
import java.nio.file.Files;
import java.nio.file.Paths;

public class DefaultsTest {
  public static void main(String[] args) throws Exception {
    Child child = new Launch(Subject.class).start().finish(3);
    String stem = "hotseam-" + child.pid();
    Check.contains(new String(Files.readAllBytes(Paths.get(stem + ".html"))), "<canvas");
    Check.contains(child.err(), stem + ".html");
    Check.that(child.out().matches("cpu\\.busy=\\d+\n"), "more than the subject's own output: " + child.out());

    long count = Profile.convert(stem + ".hsr").thread("busy").count();
    try (Check check = new Check(DefaultsTest.class)) {
      check.cpuTime("count times 10 ms", count * 10_000_000, child.value("cpu.busy"));
    }
  }

  public static class Subject {
    public static void main(String[] args) throws InterruptedException {
      Work.repeat("busy", 1000, Work::compute);
      System.exit(3);
    }
  }
}
