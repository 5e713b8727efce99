import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.ReentrantLock;

/** Does a little of everything that a recording can hold, and ends within a second. */
public class EveryEvent {
  static final class Door {
  }

  private static volatile Object sink;
  private static volatile long total;

  public static void main(String[] args) throws Exception {
    compute();
    for (int i = 0; i < 2000; i++) sink = new long[1000];
    System.gc();

    Door door = new Door();
    Thread blocked = new Thread(() -> {
      synchronized (door) {
        total++;
      }
    }, "blocked \u00e9\ud83d\ude00");
    synchronized (door) {
      startAndAwait(blocked, Thread.State.BLOCKED);
    }
    blocked.join();

    ReentrantLock lock = new ReentrantLock();
    Thread parked = new Thread(lock::lock, "parked");
    lock.lock();
    startAndAwait(parked, Thread.State.WAITING);
    lock.unlock();
    parked.join();
  }

  private static void startAndAwait(Thread thread, Thread.State state) throws InterruptedException {
    thread.start();
    while (thread.getState() != state) Thread.sleep(1);
    Thread.sleep(20);
  }

  private static void compute() {
    long until = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() + 150_000_000;
    while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < until) {
      for (int i = 0; i < 100_000; i++) total += price(i);
    }
    total += price(-1);
  }

  private static long price(int item) {
    return item < 0 ? 0 : item * 31L; // line: traps
  }
}
