/*
 * @test
 * @summary Virtual threads that yield 40 frames down have whole stacks and their own identity, while the collector runs
 * @key short
 * @requires jdk.version.major >= 21
 * @library /lib
 * @build hotseam.* VirtualWork
 * @run main/native VirtualThreadTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Source;
import hotseam.Stack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class VirtualThreadTest {
  private static final String OPTIONS = "interval=500us,threads,lines,file=virtual.collapsed";
  private static final long CPU_NANOS = 1_500_000_000;

  public static void main(String[] args) throws Exception {
    boolean is21 = Jdk.VERSION == 21;
    try (Check check = new Check(VirtualThreadTest.class)) {
      play(check, "G1", false, "-XX:+UseG1GC");
      play(check, "ZGC", false, "-XX:+UseZGC");
      if (is21) {
        play(check, "generational ZGC, by attach", true, "-XX:+UseZGC", "-XX:+ZGenerational");
      } else {
        play(check, "Shenandoah, by attach", true, "-XX:+UseShenandoahGC", "-XX:+UnlockExperimentalVMOptions",
            Jdk.VERSION >= 24 ? "-XX:+UseCompactObjectHeaders" : "-Xshare:auto");
      }
    }
  }

  private static void play(Check check, String what, boolean attaches, String... flags) throws Exception {
    Launch launch = new Launch(VirtualWork.class).flags(flags).flags("-Xmx32m", "-Xlog:gc:stderr");
    if (attaches) launch.flags("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints");
    Map<Long, Integer> numbers = new HashMap<>();
    try (Child child = (attaches ? launch.agent(null) : launch.options(OPTIONS)).start()) {
      child.await("the threads", () -> child.out().contains("started"));
      if (attaches) Jcmd.agentLoad(child, OPTIONS);
      child.type(CPU_NANOS + "\n");
      child.finish(0);
      for (int i = 0; i < VirtualWork.THREADS; i++) numbers.put(child.value("id" + i), i);
      Check.that(child.errLines("][gc").size() > 5, "the collector hardly ran: " + child.err());
    }

    Profile all = Profile.read("virtual.collapsed");
    Profile virtual = all.where(stack -> stack.text.contains(" vthread="));
    check.share(what + ", whole stacks of virtual threads", virtual, 500, 99, Stack::isWhole);
    String[][] paths = {pathFrom("even", "left", "right"), pathFrom("odd", "right", "left")};
    check.share(what + ", true path and thread", all.where(stack -> stack.has("VirtualWork.work")), 300, 99, stack -> {
      Integer number = numbers.get(stack.tid);
      return number != null && stack.thread.equals(VirtualWork.NAME + number) && stack.isWhole()
          && stack.has(paths[number % 2]);
    });
  }

  private static String[] pathFrom(String task, String... methods) throws Exception {
    Source source = new Source("stacks/VirtualWork.java");
    List<String> path = new ArrayList<>(Arrays.asList("java/lang/VirtualThread.runContinuation",
        "jdk/internal/vm/Continuation.run", "jdk/internal/vm/Continuation.enterSpecial",
        "jdk/internal/vm/Continuation.enter", "...", source.at("VirtualWork." + task, task)));
    for (int i = 0; i < VirtualWork.DEPTH - 1; i++) {
      path.add(source.at("VirtualWork." + methods[i % 2], methods[i % 2]));
    }
    path.addAll(Arrays.asList("VirtualWork." + methods[1], "VirtualWork.bottom", "VirtualWork.work"));
    return path.toArray(new String[0]);
  }
}
