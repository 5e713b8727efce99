import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * Loses its compiled code in known ways. Each line of its input names a method of Scenes, and "done NAME" follows it.
 * With -Xbatch, a method is in its best tier after so many calls or laps.
 */
public final class Shop {
  static final int RETARGETS = 12;

  private static final int CALLS = 40_000;
  private static final int LAPS = 300_000;
  private static final MutableCallSite RATE = new MutableCallSite(constant(0));
  private static final MethodHandle RATE_NOW = RATE.dynamicInvoker();
  private static final MutableCallSite STOCK = new MutableCallSite(constant(0));
  private static final MethodHandle STOCK_NOW = STOCK.dynamicInvoker();

  private static Instrumentation instrumentation;
  private static volatile long laps;
  private static volatile boolean closing;
  private static long sink;

  private Shop() {}

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      Scenes.playAll();
      return;
    }
    Runnable play = Scenes::playAll;
    ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, play)).join();
  }

  static MethodHandle constant(int value) {
    return MethodHandles.constant(int.class, value);
  }

  static long price(int amount, long each) {
    return amount * each + surcharge(amount); // line: price
  }

  static int surcharge(int amount) {
    if (amount < 0) return 7; // line: surcharge
    return 1;
  }

  static int poll() throws Throwable {
    return (int) RATE_NOW.invokeExact(); // line: poll
  }

  static void watchStock() throws Throwable {
    while (!closing) laps += 1 + (int) STOCK_NOW.invokeExact() / 100;
  }

  static int total(Fee fee) {
    return fee.cents();
  }

  static int serve(Tip tip, String classToLoad) throws InterruptedException {
    int before = tip.cents();
    Scenes.loadElsewhere(classToLoad); // line: serve
    return before + tip.cents();
  }

  static void collect(Tax tax) {
    while (!closing) laps += tax.cents();
  }

  static int lookUp() {
    return Catalog.size();
  }

  static class Fee {
    int cents() {
      return 1;
    }
  }

  static class LateFee extends Fee {
    @Override
    int cents() {
      return 2;
    }
  }

  static class Tip {
    int cents() {
      return 1;
    }
  }

  static class LateTip extends Tip {
    @Override
    int cents() {
      return 2;
    }
  }

  static class Tax {
    int cents() {
      return 1;
    }
  }

  static class LateTax extends Tax {
    @Override
    int cents() {
      return 2;
    }
  }

  static class Catalog {
    static int size() {
      return 3;
    }
  }

  /** It is never compiled, so that only the methods above have code to lose. */
  static final class Scenes extends Thread {
    private static Scenes worker;

    private final String job;

    private Scenes(String name, String job) {
      super(name);
      this.job = job;
      start();
    }

    @Override
    public void run() {
      try {
        if (job.equals("watchStock")) {
          watchStock();
        } else if (job.equals("collect")) {
          collect(new Tax());
        } else {
          Class.forName(job); // line: load elsewhere
        }
      } catch (Throwable e) {
        fail(e);
      }
    }

    static void playAll() {
      try (BufferedReader in = new BufferedReader(new InputStreamReader(System.in))) {
        for (String name = in.readLine(); name != null; name = in.readLine()) {
          String[] words = name.split(" ");
          if (words[0].equals("snapshot")) {
            CodeSnapshot.take();
          } else if (words[0].equals("compare")) {
            System.out.println(words[1] + "=" + CodeSnapshot.changedBytesAround(Long.parseLong(words[2], 16)));
          } else {
            Scenes.class.getDeclaredMethod(name).invoke(null);
          }
          System.out.println("done ".concat(name));
        }
      } catch (Throwable e) {
        fail(e);
      }
    }

    private static void fail(Throwable cause) {
      cause.printStackTrace();
      System.exit(2);
    }

    static void trap() {
      for (int i = 0; i < CALLS; i++) sink += price(i, 3);
      if (price(-1, 3) != 4) throw new AssertionError("wrong price"); // line: trap
    }

    static void warmPoll() throws Throwable {
      for (int i = 0; i < CALLS; i++) sink += poll();
    }

    static void retarget() throws Throwable {
      for (int round = 1; round <= RETARGETS; round++) {
        warmPoll();
        RATE.setTarget(constant(round)); // line: retarget
        if (poll() != round) throw new AssertionError("stale target");
      }
    }

    static void warmLoop() throws InterruptedException {
      if (worker == null) worker = new Scenes("worker", "watchStock");
      awaitLaps();
    }

    static void retargetUnderLoop() throws InterruptedException {
      for (int round = 1; round <= RETARGETS; round++) {
        warmLoop();
        STOCK.setTarget(constant(round)); // line: retarget under loop
      }
      endWorker();
    }

    static void load() throws ClassNotFoundException {
      Fee fee = new Fee();
      for (int i = 0; i < CALLS; i++) sink += total(fee);
      Class.forName("Shop$LateFee"); // line: load
    }

    static void loadUnderFrame() throws InterruptedException {
      Tip tip = new Tip();
      for (int i = 0; i < CALLS; i++) sink += serve(tip, null);
      if (serve(tip, "Shop$LateTip") != 2) throw new AssertionError("wrong tip");
    }

    static void loadElsewhere(String name) throws InterruptedException {
      if (name != null) new Scenes("loader", name).join();
    }

    static void loadUnderLoop() throws Exception {
      worker = new Scenes("worker", "collect");
      awaitLaps();
      Class.forName("Shop$LateTax"); // line: load under loop
      endWorker();
    }

    static void redefine() throws Exception {
      byte[] bytes = Files.readAllBytes(Paths.get(Shop.class.getResource("Shop$Catalog.class").toURI()));
      for (int i = 0; i < CALLS; i++) sink += lookUp();
      instrumentation.redefineClasses(new ClassDefinition(Catalog.class, bytes)); // line: redefine
      for (int i = 0; i < CALLS; i++) sink += lookUp();
      instrumentation.retransformClasses(Catalog.class); // line: retransform
    }

    private static void awaitLaps() throws InterruptedException {
      for (long enough = laps + LAPS; laps < enough; ) Thread.sleep(1);
    }

    private static void endWorker() throws InterruptedException {
      closing = true;
      worker.join();
      worker = null;
      closing = false;
    }
  }
}
