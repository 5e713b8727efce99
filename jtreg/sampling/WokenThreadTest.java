/*
 * @test
 * @summary A thread that waits for a core is told from one that runs; if it was woken, with the stack at which it slept
 * @library /lib
 * @build hotseam.*
 * @run main/native WokenThreadTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

public class WokenThreadTest {
  public static void main(String[] args) throws Exception {
    Child child = new Launch(Subject.class).options("event=wall,interval=2ms,file=woken.hsr").run();
    Profile naps = Profile.convert("woken.hsr", "--total").where(stack -> stack.has("WokenThreadTest$Subject.nap"));
    double runnable = 100.0 * child.value("runnable") / child.value("elapsed");
    Check.that(runnable > 30, "by the kernel's account the thread could run for only " + runnable + "% of the time");
    try (Check check = new Check(WokenThreadTest.class)) {
      // On a busy machine the rounds are late, and then often come just after the thread has gone back to sleep.
      check.share("woken", naps.where(stack -> stack.has("java/util/concurrent/locks/LockSupport.parkNanos")), 1, 1,
          stack -> stack.has("[no core]"));
      Profile rivals = Profile.convert("woken.hsr", "--total").thread("rival")
          .where(stack -> !stack.has("WokenThreadTest$Subject.run"));
      double starved = 100.0 * rivals.where(stack -> stack.has("[no core]")).count() / rivals.count();
      check.figure(Math.abs(starved - child.value("starved")) <= 10, rivals.heaviest(),
          "four threads on one core have none: %.0f%% for %d%% by their clocks (target 10 points)", starved,
          child.value("starved"));
    }
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      String cpu = new String(Files.readAllBytes(Paths.get("/proc/self/status")))
          .replaceAll("(?s).*Cpus_allowed_list:\\s*(\\d+).*", "$1");
      Work.running = true;
      Thread[] rivals = new Thread[4];
      for (int i = 0; i < rivals.length; i++) {
        rivals[i] = new Thread(() -> {
          run("taskset", "-pc", cpu);
          while (Work.running) Work.compute();
        }, "rival");
        rivals[i].start();
      }
      // Such a thread never takes the processor from another when it wakes.
      run("taskset", "-pc", cpu);
      run("chrt", "--batch", "-p", "0");
      long used = Stream.of(rivals).mapToLong(Work::cpuNanos).sum();
      long runnable = runnableNanos();
      long start = System.nanoTime();
      nap(start + 1_000_000_000);
      System.out.println("elapsed=" + (System.nanoTime() - start));
      System.out.println("runnable=" + (runnableNanos() - runnable));
      used = Stream.of(rivals).mapToLong(Work::cpuNanos).sum() - used;
      System.out.println("starved=" + (100 - 100 * used / rivals.length / (System.nanoTime() - start)));
      Work.running = false;
    }

    private static void nap(long until) {
      while (System.nanoTime() < until) LockSupport.parkNanos(1_000_000);
    }

    private static long runnableNanos() throws IOException {
      String[] fields = new String(Files.readAllBytes(Paths.get("/proc/thread-self/schedstat"))).split(" ");
      return Long.parseLong(fields[0]) + Long.parseLong(fields[1]);
    }

    /** With the current thread's id as the last argument. */
    private static void run(String... words) {
      try {
        Path task = Paths.get("/proc/thread-self").toRealPath();
        ProcessBuilder command = new ProcessBuilder(words);
        command.command().add(task.getFileName().toString());
        Check.that(command.start().waitFor() == 0, words[0] + " failed");
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
