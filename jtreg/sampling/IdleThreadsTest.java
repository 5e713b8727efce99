/*
 * @test
 * @summary The findings of wall-clock time name the threads that are held up, and not the many that wait for work
 * @library /lib
 * @build hotseam.*
 * @run main IdleThreadsTest
 */

import hotseam.Check;
import hotseam.Launch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.ReentrantLock;

public class IdleThreadsTest {
  public static void main(String[] args) throws Exception {
    new Launch(Subject.class).options("event=wall,interval=20ms,file=wall.hsr").run();
    String summary = Launch.tool(Launch.CLI, "convert", "wall.hsr", "-f", "-").out();
    String findings = summary.substring(0, summary.indexOf("The run"));
    Check.contains(findings, "Subject.pay takes", "mostly parked, in ReentrantLock.lock", "Subject.fetch takes",
        "mostly sleeping, in Thread.sleep");
    String working = Launch.tool(Launch.CLI, "convert", "wall.hsr", "--tree", "--rows", "100000").out();
    String all = Launch.tool(Launch.CLI, "convert", "wall.hsr", "--tree", "--rows", "100000", "--idle").out();
    for (String wait : new String[] {"ThreadPoolExecutor.getTask", "ForkJoinPool.runWorker", "Subject.listen"}) {
      // A thread may be caught running on its way to the wait.
      Check.that(samplesOf(wait, all) > 50 && samplesOf(wait, working) < samplesOf(wait, all) / 4,
          wait + " is not idle in:\n" + working);
    }
  }

  private static int samplesOf(String function, String tree) {
    int samples = 0;
    for (String line : tree.split("\n")) {
      if (line.endsWith(function)) samples += Integer.parseInt(line.trim().split(" ")[0].replace(",", ""));
    }
    return samples;
  }

  public static class Subject {
    static final ReentrantLock LOCK = new ReentrantLock();

    public static void main(String[] args) throws Exception {
      ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(20);
      pool.prestartAllCoreThreads();
      new ForkJoinPool(1).submit(() -> 0).get();
      new Thread(Subject::listen).start();
      CountDownLatch fetched = new CountDownLatch(1);
      LOCK.lock();
      new Thread(Subject::pay).start();
      pool.submit(() -> fetch(fetched));
      fetched.await();
      System.exit(0);
    }

    static void pay() { LOCK.lock(); }

    static Void fetch(CountDownLatch fetched) throws InterruptedException {
      Thread.sleep(2500);
      fetched.countDown();
      return null;
    }

    static void listen() {
      try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        socket.accept().close();
      } catch (IOException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
