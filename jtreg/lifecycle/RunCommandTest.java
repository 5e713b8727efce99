/*
 * @test
 * @summary hotseam run profiles a JVM, and passes on signals, standard streams and the exit status
 * @library /lib
 * @build hotseam.*
 * @run main RunCommandTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;
import java.util.Scanner;

public class RunCommandTest {
  public static void main(String[] args) throws Exception {
    try (Child child = run("-i", "1ms", "--threads", "-f", "exited.collapsed")) {
      child.type("some input\n");
      child.finish(7);
      Check.that(child.out().matches("cpu\\.busy=\\d+\nready\nout: some input\nhook ran\n"), "output: " + child.out());
      Check.contains(child.err(), "err: two words");
      Check.that(Profile.read("exited.collapsed").thread("busy").count() > 50, "the flags did not reach the agent");
    }

    try (Child child = run("-f", "terminated.hsr")) {
      child.await("the subject", () -> child.out().contains("ready"));
      child.signal("QUIT");
      child.await("a thread dump", () -> child.out().contains("Full thread dump"));
      child.signal("TERM");
      Check.contains(child.awaitExit(128 + 15).out(), "hook ran");
      Check.that(Profile.convert("terminated.hsr").thread("busy").count() > 5, "no samples after SIGTERM");
    }

    try (Child child = run("--intreval", "1ms")) {
      Check.contains(child.finish(1).err(), "intreval", "interval");
      Check.that(child.out().isEmpty(), "the application ran: " + child.out());
    }
  }

  private static Child run(String... flags) throws Exception {
    // A JVM's child may inherit a blocked SIGQUIT, which a shell's child would not.
    return new Launch(Subject.class, "two words").agent(null)
        .under("env", "--default-signal", Launch.CLI, "run").under(flags).under("--").start();
  }

  public static class Subject {
    public static void main(String[] args) throws InterruptedException {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
      Work.repeat("busy", 100, Work::compute);
      System.out.println("ready");
      System.out.println("out: " + new Scanner(System.in).nextLine());
      System.err.println("err: " + args[0]);
      System.exit(7);
    }
  }
}
