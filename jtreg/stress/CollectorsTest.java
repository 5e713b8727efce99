/*
 * @test
 * @summary Every collector that the JDK has
 * @key stress
 * @library /lib
 * @build hotseam.* Stress
 * @run main CollectorsTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Stack;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

public class CollectorsTest {
  private static final int TREES = Stress.scaled(300);
  private static final int DEPTH = 12;
  private static final String UNLOCK = "-XX:+UnlockExperimentalVMOptions";

  public static void main(String[] args) throws Exception {
    List<String> collectors = new ArrayList<>(Arrays.asList("Serial", "Parallel", "G1"));
    if (Stress.JDK <= 11) collectors.add("ConcMarkSweep");
    if (Stress.JDK >= 11) collectors.addAll(Arrays.asList("Z", "Epsilon"));
    if (Stress.JDK == 21) collectors.add("Z +ZGenerational");
    // Some vendors leave it out.
    String probe = "\"$0\" " + UNLOCK + " -XX:+UseShenandoahGC -version || echo no";
    if (Launch.tool("sh", "-c", probe, Launch.JAVA).out().isEmpty()) {
      collectors.add("Shenandoah");
      if (Stress.JDK >= 25) collectors.add("Shenandoah ShenandoahGCMode=generational");
    }
    try (Stress stress = new Stress(CollectorsTest.class)) {
      for (String collector : collectors) play(stress, collector.split(" "));
    }
  }

  private static void play(Stress stress, String[] words) throws Exception {
    String name = words[0] + (words.length > 1 ? "-generational" : "");
    boolean collects = !name.equals("Epsilon");
    Launch launch = new Launch(Subject.class).flags(UNLOCK, "-XX:+Use" + words[0] + "GC");
    launch.flags("-Xmx" + (collects ? 96 : Stress.scaled(200)) + "m");
    if (words.length > 1) launch.flags("-XX:" + words[1]);
    long answer = TREES * ((1L << DEPTH) - 1);
    Stress.Run run = stress.run(name, launch, answer, "CollectorsTest$Tree.<init>");
    Check.that(collects == run.child.value("collections") > 0, name + ": " + run.child.out());
    stress.check.share(name + ", whole stacks", run.profile.where(Stack::isSampled), 500, 98.5, Stack::isWhole);
  }

  static final class Tree {
    private final Tree left;
    private final Tree right;

    Tree(int depth) {
      left = depth > 1 ? new Tree(depth - 1) : null;
      right = depth > 1 ? new Tree(depth - 1) : null;
    }

    long size() {
      return left == null ? 1 : 1 + left.size() + right.size();
    }
  }

  public static class Subject {
    private static final Tree[] FOREST = new Tree[32];

    public static void main(String[] args) throws Exception {
      long[] sizes = new long[2];
      Thread other = new Thread(() -> sizes[1] = grow(1));
      other.start();
      sizes[0] = grow(0);
      other.join();
      System.out.println("collections=" + ManagementFactory.getGarbageCollectorMXBeans().stream()
          .mapToLong(collector -> collector.getCollectionCount()).sum());
      Stress.report(sizes[0] + sizes[1]);
    }

    private static long grow(int first) {
      long size = 0;
      for (int i = first; i < TREES; i += 2) {
        FOREST[i % FOREST.length] = new Tree(DEPTH);
        if (i % 100 == 50) System.gc();
        size += FOREST[i % FOREST.length].size();
      }
      return size;
    }
  }
}
