/*
 * @test
 * @summary A sample of any event has the name that its Java, virtual or native thread had at the time
 * @library /lib
 * @build hotseam.*
 * @run main/native RenamedThreadsTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Natives;
import hotseam.Profile;
import hotseam.Waits;
import hotseam.Work;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.CountDownLatch;

public class RenamedThreadsTest {
  private static final String VERSION = System.getProperty("java.specification.version");
  private static final boolean HAS_ALLOC = !VERSION.equals("1.8");
  private static final boolean HAS_VIRTUAL = HAS_ALLOC && Integer.parseInt(VERSION) >= 21;
  private static final String INVOICE = "job-invoice-\u00e9";
  private static final String EXPORT = "job-export-\u8ba1\ud83d\ude00" + String.join("", Collections.nCopies(200, "x"));
  private static final String SUBJECT = "RenamedThreadsTest$Subject.";

  public static void main(String[] args) throws Exception {
    new Launch(Subject.class).flags("-XX:+UseSerialGC")
        .options("event=cpu,interval=1ms,wall=5ms,file=jobs.hsr" + (HAS_ALLOC ? ",alloc=256k" : "")).run();
    try (Check check = new Check(RenamedThreadsTest.class)) {
      for (String event : HAS_ALLOC ? new String[] {"cpu", "wall", "alloc"} : new String[] {"cpu", "wall"}) {
        Profile all = Profile.convert("jobs.hsr", "-e", event);
        for (String kind : HAS_VIRTUAL ? new String[] {"platform", "virtual"} : new String[] {"platform"}) {
          Profile jobs = all.where(stack -> stack.has(SUBJECT + kind));
          // A sample in a pause has the name that was last read.
          check.share(event + ", " + kind + " jobs of 2 ms", jobs.where(
              stack -> stack.has(SUBJECT + "invoice") || stack.has(SUBJECT + "export")), 20, 97,
              stack -> stack.thread.equals(stack.has(SUBJECT + "invoice") ? INVOICE : EXPORT));
        }
      }
      Profile cpu = Profile.convert("jobs.hsr", "-e", "cpu");
      both(check, cpu.where(stack -> stack.has("subject::native_thread_main")), "native-worker", "second-worker");
      Profile wall = Profile.convert("jobs.hsr", "-e", "wall");
      both(check, wall.where(stack -> stack.has("subject::sleeper_main")), "native-sleeper", "second-sleeper");
      both(check, wall.where(stack -> stack.has(SUBJECT + "standStill")), "first-still", "second-still");
    }
  }

  private static void both(Check check, Profile thread, String... names) {
    for (String name : names) check.share(name, thread, 20, 10, stack -> stack.thread.equals(name));
  }

  public static class Subject {
    private static volatile Object sink;

    public static void main(String[] args) throws Exception {
      Waits.pageFaults();
      Natives.load();
      CountDownLatch done = new CountDownLatch(1);
      Thread still = new Thread(() -> standStill(done), "first-still");
      still.start();
      platform();
      if (HAS_VIRTUAL) {
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
            .invoke(null, (Runnable) Subject::virtual)).join();
      }
      still.setName("second-still");

      Thread starter = new Thread(() -> Waits.sleepOnNativeThread(1000));
      starter.start();
      Path sleeper = taskNamed("native-sleeper");
      Thread.sleep(400);
      Files.write(sleeper.resolve("comm"), "second-sleeper".getBytes());
      starter.join();

      starter = new Thread(Natives::runNativeThread);
      starter.start();
      Path worker = taskNamed("native-worker");
      while (Long.parseLong(read(worker.resolve("stat")).split(" ")[13]) < 15) Thread.sleep(5);
      Files.write(worker.resolve("comm"), "second-worker".getBytes());
      starter.join();
      done.countDown();
    }

    private static String read(Path file) {
      try {
        return new String(Files.readAllBytes(file)).trim();
      } catch (java.io.IOException ended) {
        return "";
      }
    }

    private static Path taskNamed(String name) throws InterruptedException {
      for (;; Thread.sleep(5)) {
        for (File task : new File("/proc/self/task").listFiles()) {
          if (read(task.toPath().resolve("comm")).equals(name)) return task.toPath();
        }
      }
    }

    private static void standStill(CountDownLatch done) {
      try {
        done.await();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    private static void platform() {
      runJobs();
    }

    private static void virtual() {
      runJobs();
    }

    private static void runJobs() {
      for (int round = 0; round < 120; round++) {
        Thread.currentThread().setName(INVOICE);
        invoice();
        Thread.currentThread().setName(EXPORT);
        export();
      }
      Thread.currentThread().setName("pool-idle");
    }

    private static void invoice() {
      work();
    }

    private static void export() {
      work();
    }

    private static void work() {
      for (int i = 0; i < 16; i++) {
        sink = new byte[8000];
        Work.compute();
      }
    }
  }
}
