/*
 * @test
 * @summary On a generated call graph with interface calls, locks and exceptions, 99.99% of stacks are true paths
 * @key accuracy emulated
 * @library /lib
 * @build hotseam.* CallGraph
 * @run main CallGraphTest
 */

import hotseam.Check;
import hotseam.Launch;
import hotseam.Profile;
import hotseam.Stack;
import java.nio.file.Files;
import java.nio.file.Paths;
import javax.tools.ToolProvider;

public class CallGraphTest {
  public static void main(String[] args) throws Exception {
    CallGraph graph = new CallGraph(1);
    Files.write(Paths.get("Graph.java"), graph.source());
    String classPath = System.getProperty("test.class.path");
    Check.that(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-cp", classPath, "Graph.java") == 0,
        "Graph.java does not compile");

    // With CPU timers one sample stands for sixteen, and a single miss would weigh more than the target allows.
    int scale = Launch.usesTimers() ? 4 : 1;
    try (Check check = new Check(CallGraphTest.class)) {
      Profile tiered = profile("tiered", "-Xmixed", 4000 * scale);
      check.share("true paths, default tiers", tiered, 10_000, 99.9, graph::isTruePath);
      Profile interpreted = profile("interpreted", "-Xint", 3000 * scale);
      check.share("true paths, -Xint", interpreted, 10_000, 99.9, graph::isTruePath);
      Profile c1 = profile("c1", "-XX:TieredStopAtLevel=1", 3000 * scale);
      check.share("true paths, C1", c1, 10_000, 99.9, graph::isTruePath);
      // One run has too few samples to tell 99.99% from chance, and so have all three with timers.
      if (!Launch.usesTimers()) {
        check.share("true paths of the stacks that were walked, in all three",
            tiered.plus(interpreted).plus(c1).where(Stack::isSampled), 30_000, 99.99, graph::isTruePath);
      }

      // A walk that lost the frames nearest the leaf would still give true paths.
      check.share("stacks that reach the last layer", tiered, 10_000, 10, CallGraph::reachesLastLayer);
      CallGraph other = new CallGraph(2);
      check.share("control, false paths of another graph", tiered, 10_000, 50, stack -> !other.isTruePath(stack));
    }
  }

  private static Profile profile(String name, String flag, int cpuMillis) throws Exception {
    new Launch("Graph", "" + cpuMillis).flags(flag)
        .options("interval=250us,threads,lines,ann,file=" + name + ".collapsed").run();
    Profile all = Profile.read(name + ".collapsed").thread("worker");
    // A whole stack of the thread's start or end is no path of the graph, and one tick there stands for sixteen.
    Profile inGraph = all.where(stack -> !stack.isWhole() || stack.text.matches(".*;(Graph\\.run|Layer).*"));
    Check.that(inGraph.count() >= all.count() * 0.995, "too many stacks lack the graph:" + all.heaviest());
    return inGraph;
  }
}
