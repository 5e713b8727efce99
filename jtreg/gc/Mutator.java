import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Gives the collector work of a known kind. It reads "prepare STAGE"; "run STAGE NANOS", which goes on until the other
 * threads have used so much CPU time; and "clock NAME", which prints what they have used in all.
 */
public final class Mutator {
  private static final int REFERENCES_PER_CARD = 512 / 4;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final com.sun.management.OperatingSystemMXBean SYSTEM =
      (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

  private static volatile Object garbage;
  private static long sum;

  private Mutator() {}

  public static void main(String[] args) throws IOException {
    othersNanos();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    Runnable round = null;
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ");
      if (words[0].equals("prepare")) {
        round = prepare(words[1]);
        System.gc();
      } else if (words[0].equals("clock")) {
        System.out.println(words[1] + "=" + othersNanos());
      } else {
        long before = othersNanos();
        while (othersNanos() - before < Long.parseLong(words[2])) round.run();
        System.out.println(words[1] + "=" + (othersNanos() - before));
      }
      System.out.println("did " + line);
    }
  }

  private static long othersNanos() {
    return SYSTEM.getProcessCpuTime() - THREADS.getCurrentThreadCpuTime();
  }

  private static Runnable prepare(String stage) {
    switch (stage) {
      case "trace":
        return traceLiveTree();
      case "survive":
        return copySurvivors();
      case "fragment":
        return Mutator::copyOutOfSparseRegions;
      case "dirty":
        return pointFromOldToYoung();
      default:
        throw new IllegalArgumentException(stage);
    }
  }

  /** Many small objects and no garbage: all must be traced, and none has to move. The application works too. */
  private static Runnable traceLiveTree() {
    Object live = tree(18);
    return () -> {
      garbage = live;
      System.gc();
      for (int i = 0; i < 5_000_000; i++) sum = sum * 31 + i;
    };
  }

  private static Object tree(int depth) {
    return depth == 0 ? new Object() : new Object[] {tree(depth - 1), tree(depth - 1)};
  }

  /** Arrays with no references in them, which outlive a young collection: there is little to do but copy. */
  private static Runnable copySurvivors() {
    return () -> {
      byte[][] survivors = new byte[2000][];
      for (int i = 0; i < survivors.length; i++) survivors[i] = new byte[4000];
      garbage = survivors;
    };
  }

  /** The same for a collector that moves only what lies among garbage. */
  private static void copyOutOfSparseRegions() {
    garbage = null;
    byte[][] arrays = new byte[4000][];
    for (int i = 0; i < arrays.length; i++) arrays[i] = new byte[30_000];
    garbage = arrays;
    for (int first = 0; first < 2; first++) {
      for (int i = first; i < arrays.length; i += 3) arrays[i] = null;
      System.gc();
    }
  }

  /** Every card of an old array points to one young object, so there is much to scan and next to nothing to copy. */
  private static Runnable pointFromOldToYoung() {
    Object[] old = new Object[4_000_000];
    return () -> {
      Object young = new Object();
      // Once a card: each further reference only adds work for the barrier and for evacuation.
      for (int i = 0; i < old.length; i += REFERENCES_PER_CARD) old[i] = young;
      for (int i = 0; i < 2000; i++) garbage = new byte[4000];
    };
  }
}
