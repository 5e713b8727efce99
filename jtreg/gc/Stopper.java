import java.util.Scanner;

/** Asks for safepoints, for GC and for thread dumps, while another thread is in a loop that never stops for them. */
public final class Stopper {
  private static volatile long sink;
  private static volatile boolean isSpinning;

  private Stopper() {}

  static long spin(int turns) {
    long value = sink;
    for (int i = 0; i < turns; i++) value = value * 31 + (value >>> 7 ^ i);
    return value;
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 20_000; i++) sink = spin(100);
    System.out.println("started");
    Scanner input = new Scanner(System.in);
    input.nextLine();
    for (Runnable operation : new Runnable[] {System::gc, Thread::getAllStackTraces}) {
      isSpinning = false;
      Thread spinner = new Thread(() -> {
        isSpinning = true;
        sink = spin(150_000_000);
      });
      spinner.start();
      while (!isSpinning) Thread.sleep(1);
      Thread.sleep(10);
      operation.run();
      spinner.join();
    }
    System.out.println("finished");
    input.nextLine();
  }
}
