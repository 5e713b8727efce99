/*
 * @test
 * @summary Wall-clock time by thread and state is within 10%, at launch and by attach, and no wait is cut short
 * @library /lib
 * @build hotseam.*
 * @run main/native WallTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import hotseam.Waits;
import hotseam.Work;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

public class WallTest {
  private static final int MILLIS = 2000;
  private static final int CROWD = 300;
  private static final long INTERVAL_NANOS = 10_000_000;
  /** Each thread's name and state. */
  private static final String[][] STATES = {
    {"computing", "running"}, {"sleeping", "sleeping"}, {"waiting", "waiting"}, {"parked", "parked"},
    {"entering", "blocked on a monitor"}, {"accepting", "native I/O"}, {"joining", "native wait"}};

  public static void main(String[] args) throws Exception {
    try (Check check = new Check(WallTest.class)) {
      Child launched = new Launch(Subject.class).options("event=ctimer,wall=10ms,file=launch.hsr").run();
      measure(check, "launch", launched);

      try (Child child = new Launch(Subject.class).agent(null).start()) {
        child.await("main", () -> child.out().contains("ready"));
        Jcmd.agentLoad(child, "start,event=wall,interval=10ms,file=attach.hsr");
        measure(check, "attach", child.finish(0));
      }
    }
  }

  private static void measure(Check check, String name, Child child) throws Exception {
    Profile profile = Profile.convert(name + ".hsr", "-e", "wall", "--total");
    for (String[] expected : STATES) {
      Profile thread = profile.thread(expected[0]);
      // A thread that waits for a processor and then ends before the kernel's next tick has a state but no stack.
      Profile inState = thread.where(stack ->
          stack.leaf().name.replace("no core", "running").equals("[" + expected[1] + "]")
          && (!stack.isSampled() || stack.isWhole() && stack.has("WallTest$Subject.timed")));
      near(check, name + ", " + expected[1], inState.count(), child.value(expected[0]), thread);
    }
    check.share(name + ", running time with a stack", profile.thread("computing").where(
        stack -> stack.has("[running]")), 1, 75, Stack::isSampled);
    Profile sleeper = profile.thread("native-sleeper");
    near(check, name + ", native thread", sleeper.where(stack -> stack.isWhole() && stack.has("subject::sleeper_main"))
        .count(), child.value("joining"), sleeper);
    Profile crowd = profile.thread("crowd");
    near(check, name + ", " + CROWD + " idle threads", crowd.where(stack -> stack.has("WallTest$Subject.timed"))
        .count(), child.value("crowd"), crowd);
    Profile inStep = profile.thread("in-step");
    for (String half : new String[] {"firstHalf", "secondHalf"}) {
      double share = 100.0 * inStep.where(stack -> stack.has("WallTest$Subject." + half)).count() / inStep.count();
      // A thread that wakes late spends less than half of its time in the first.
      double truth = 100.0 * child.value(half) / (child.value("firstHalf") + child.value("secondHalf"));
      // With 200 samples, one standard deviation is 3.5 points.
      check.figure(Math.abs(share - truth) <= 20, inStep.heaviest(),
          "%s, %s of a loop in step with the interval: %.1f%% for %.1f%% (target 20 points)",
          name, half, share, truth);
    }
    check.share(name + ", whole stacks", profile.where(Stack::isSampled), 1, 99, Stack::isWhole);
    Check.that(!profile.thread("VM Thread").stacks.isEmpty(), "the JVM's own threads are missing");
    Check.that(child.value("interruptions") == 0, "system calls ended with EINTR: " + child.out());
    Check.that(profile.thread("polling").where(stack -> stack.has("[running]"))
        .count() > 0, "the polling thread was never seen running");
  }

  private static void near(Check check, String what, long nanos, long trueNanos, Profile detail) {
    double error = 100.0 * (nanos - trueNanos) / trueNanos;
    check.figure(Math.abs(error) <= 10, detail.heaviest(), "%s: %d ms for %d ms, %+.1f%% (target 10%%)",
        what, nanos / 1_000_000, trueNanos / 1_000_000, error);
  }

  public static class Subject {
    private static final List<Thread> THREADS = new ArrayList<>();
    private static final Object HELD = new Object();
    private static final Map<String, Long> NANOS = new ConcurrentHashMap<>();

    interface Task {
      void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
      Waits.pageFaults();
      Work.compute();
      CountDownLatch go = new CountDownLatch(1);
      // These are there before an attach, too.
      start("sleeping", go, () -> Thread.sleep(MILLIS));
      start("waiting", go, Subject::await);
      start("parked", go, () -> repeat(() -> LockSupport.parkNanos(100_000_000)));
      System.out.println("ready");
      System.in.read();
      CountDownLatch done = new CountDownLatch(1);
      for (int i = 0; i < CROWD; i++) start("crowd", new CountDownLatch(0), done::await);
      start("computing", go, () -> repeat(Work::compute));
      start("entering", go, Subject::enter);
      ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
      start("accepting", go, () -> accept(socket));
      start("joining", go, () -> Waits.sleepOnNativeThread(MILLIS));
      start("polling", go, () -> NANOS.put("interruptions", (long) Waits.countInterruptions(160)));
      start("in-step", go, () -> repeat(Subject::keepStep));
      synchronized (HELD) {
        go.countDown();
        Thread.sleep(MILLIS);
      }
      for (Thread thread : THREADS) {
        if (!thread.getName().equals("crowd")) thread.join();
      }
      done.countDown();
      for (Thread thread : THREADS) thread.join();
      NANOS.forEach((name, value) -> System.out.println(name + "=" + value));
    }

    private static void start(String name, CountDownLatch go, Task task) {
      Thread thread = new Thread(() -> {
        try {
          go.await();
          NANOS.merge(name, timed(task), Long::sum);
        } catch (Exception e) {
          throw new IllegalStateException(e);
        }
      }, name);
      THREADS.add(thread);
      thread.start();
    }

    private static long timed(Task task) throws Exception {
      long start = System.nanoTime();
      task.run();
      return System.nanoTime() - start;
    }

    private static void repeat(Runnable step) {
      long end = System.nanoTime() + MILLIS * 1_000_000L;
      while (System.nanoTime() < end) step.run();
    }

    private static void keepStep() {
      long now = System.nanoTime();
      long start = now / INTERVAL_NANOS * INTERVAL_NANOS;
      firstHalf(start);
      long between = System.nanoTime();
      secondHalf(start);
      NANOS.merge("secondHalf", System.nanoTime() - between, Long::sum);
      NANOS.merge("firstHalf", between - now, Long::sum);
    }

    private static void firstHalf(long start) {
      LockSupport.parkNanos(start + INTERVAL_NANOS / 2 - System.nanoTime());
    }

    private static void secondHalf(long start) {
      LockSupport.parkNanos(start + INTERVAL_NANOS - System.nanoTime());
    }

    private static void await() throws InterruptedException {
      synchronized (THREADS) {
        THREADS.wait(MILLIS);
      }
    }

    private static void enter() {
      synchronized (HELD) {
        Work.sink++;
      }
    }

    // A timeout that each sample started afresh would never end.
    private static void accept(ServerSocket socket) throws Exception {
      socket.setSoTimeout(MILLIS);
      try {
        socket.accept();
        throw new AssertionError("somebody connected");
      } catch (SocketTimeoutException e) {
        socket.close();
      }
    }
  }
}
