import hotseam.Work;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** In each scene two threads wait for a lock. It prints how long they waited, under the name of the holder. */
public final class Holders {
  static final int MILLIS = 250;
  private static ThreadFactory threads = Thread::new;

  private Holders() {}

  private interface Guard {
    void around(Contender.Work job) throws Exception;
  }

  public static void main(String[] args) throws Exception {
    if (args[0].equals("virtual")) {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      threads = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }
    scene("monitor sleeps", monitor(), Holders::sleep);
    scene("monitor runs", monitor(), Holders::compute);
    scene("lock sleeps", lock(), Holders::sleep);
    scene("lock runs", lock(), Holders::compute);

    Guard inner = lock();
    Thread last = holding("end of chain", inner, Holders::sleep);
    scene("middle of chain", monitor(), () -> inner.around(() -> { }));
    last.join();

    deadlock(monitor(), lock());
    System.exit(0);
  }

  private static void sleep() throws InterruptedException {
    Thread.sleep(MILLIS); // line: sleep
  }

  private static void compute() {
    for (long end = System.nanoTime() + MILLIS * 1_000_000L; System.nanoTime() < end;) Work.compute();
  }

  private static void scene(String name, Guard guard, Contender.Work job) throws InterruptedException {
    Thread holder = holding(name, guard, job);
    long begin = System.nanoTime();
    Thread first = Contender.start("waiter", threads, () -> guard.around(() -> { }));
    Thread second = Contender.start("waiter", threads, () -> guard.around(() -> { }));
    holder.join();
    System.out.println(name + "=" + 2 * (System.nanoTime() - begin));
    first.join();
    second.join();
  }

  private static void deadlock(Guard one, Guard other) throws InterruptedException {
    CountDownLatch both = new CountDownLatch(2);
    for (boolean isLeft : new boolean[] {true, false}) {
      Contender.start(isLeft ? "left" : "right", threads, () -> (isLeft ? one : other).around(() -> {
        both.countDown();
        both.await();
        (isLeft ? other : one).around(() -> { }); // line: deadlock
      }));
    }
    Thread.sleep(3 * MILLIS);
  }

  private static Thread holding(String name, Guard guard, Contender.Work job) throws InterruptedException {
    CountDownLatch held = new CountDownLatch(1);
    Thread holder = Contender.start(name, threads, () -> guard.around(() -> {
      held.countDown();
      job.run();
    }));
    held.await();
    return holder;
  }

  private static Guard monitor() {
    Object monitor = new Object();
    return job -> {
      synchronized (monitor) {
        job.run();
      }
    };
  }

  private static Guard lock() {
    Lock lock = new ReentrantLock();
    return job -> {
      lock.lock();
      job.run();
      lock.unlock();
    };
  }
}
