/** Works in bursts until it is killed. The tests rename it, so that no other JVM has its name. */
public final class Waiter {
  private static volatile long sink;

  private Waiter() {}

  public static void main(String[] args) throws InterruptedException {
    System.out.println("ready");
    while (true) {
      burst();
      Thread.sleep(20);
    }
  }

  private static void burst() {
    for (long end = System.nanoTime() + 2_000_000; System.nanoTime() < end; ) sink += Runtime.getRuntime().freeMemory();
  }
}
