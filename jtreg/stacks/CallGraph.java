import hotseam.Frame;
import hotseam.Stack;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Generates the program Graph, and knows which stacks it can have. Its methods lie in layers, and each calls a few of
 * the next layer's from known lines, so a frame that is dropped, doubled, stale or on the wrong line gives itself away.
 */
final class CallGraph {
  private static final int LAYERS = 6;
  private static final int WIDTH = 7;

  private final Random random;
  private final List<String> source = new ArrayList<>();
  /** "CALLER:LINE>CALLEE". */
  private final Set<String> calls = new HashSet<>();

  CallGraph(long seed) {
    random = new Random(seed);
    source.add("interface Node { int call(int x); }");
    source.add("final class Failure extends RuntimeException {");
    source.add("  Failure(boolean trace) { super(null, null, false, trace); }");
    source.add("}");
    addMain();
    for (int layer = 0; layer < LAYERS; layer++) {
      for (int i = 0; i < WIDTH; i++) addNode(layer, i);
    }
  }

  List<String> source() {
    return source;
  }

  private void addMain() {
    source.add("public class Graph implements Runnable {");
    source.add("  public static void main(String[] args) throws Exception {");
    source.add("    Thread[] workers = {new Thread(new Graph(), \"worker\"), new Thread(new Graph(), \"worker\")};");
    source.add("    for (Thread worker : workers) { worker.setDaemon(true); worker.start(); }");
    source.add("    for (Thread worker : workers) hotseam.Work.awaitCpu(worker, Long.parseLong(args[0]) / 2);");
    source.add("  }");
    List<String> firstLayer = new ArrayList<>();
    for (int i = 0; i < WIDTH; i++) firstLayer.add(node(0, i));
    addTargets(firstLayer);
    source.add("  public void run() {");
    source.add("    for (int i = 0, x = 0; ; i++) {");
    source.add("      try {");
    addCall("Graph.run", "x += TARGETS[(i >>> 1) % TARGETS.length].call(x + i);", firstLayer);
    source.add("      } catch (Failure failure) { x++; }");
    source.add("    }");
    source.add("  }");
    source.add("}");
  }

  private void addNode(int layer, int index) {
    String name = node(layer, index);
    String method = name + ".call";
    boolean last = layer == LAYERS - 1;
    // One target is inlined, two are inlined behind a type check, and more go through the interface table.
    List<String> targets = last ? new ArrayList<>() : pick(layer + 1, 1 + random.nextInt(4));
    source.add("final class " + name + " implements Node {");
    source.add("  static final " + name + " SELF = new " + name + "();");
    addTargets(targets);
    source.add("  public " + (layer > 1 && random.nextInt(6) == 0 ? "synchronized " : "") + "int call(int x) {");
    source.add("    x = x * 1103515245 + " + random.nextInt(100_000) + ";");
    source.add("    for (int i = x >>> " + (last ? 26 : 30) + "; i > 0; i--) x ^= (x << 5) + i;");
    if (layer > 1 && random.nextInt(3) == 0) {
      source.add("    if ((x & 0xfe00) == 0) throw new Failure((x & 0x30000) == 0);");
      calls.add(method + ":" + source.size() + ">Failure.<init>");
    }
    if (!last) {
      List<String> direct = pick(layer + 1, 1);
      boolean catches = random.nextInt(3) == 0;
      source.add(catches ? "    try {" : layer > 1 && random.nextInt(4) == 0 ? "    synchronized (this) {" : "    {");
      addCall(method, "x += TARGETS[(x >>> 12) % TARGETS.length].call(x);", targets);
      addCall(method, "if ((x & 0x300) == 0) x += " + direct.get(0) + ".SELF.call(x);", direct);
      source.add(catches ? "    } catch (Failure failure) { x--; }" : "    }");
    }
    source.add("    return x;");
    source.add("  }");
    source.add("}");
  }

  private void addTargets(List<String> targets) {
    String list = targets.stream().map(target -> target + ".SELF").collect(Collectors.joining(", "));
    source.add("  static final Node[] TARGETS = {" + list + "};");
  }

  private void addCall(String caller, String statement, List<String> targets) {
    source.add("      " + statement);
    for (String target : targets) calls.add(caller + ":" + source.size() + ">" + target + ".call");
  }

  private List<String> pick(int layer, int count) {
    return random.ints(0, WIDTH).distinct().limit(count).mapToObj(i -> node(layer, i)).collect(Collectors.toList());
  }

  private static String node(int layer, int index) {
    return "Layer" + layer + "Node" + index;
  }

  static boolean reachesLastLayer(Stack stack) {
    return stack.frames.stream().anyMatch(frame -> frame.name.startsWith("Layer" + (LAYERS - 1)));
  }

  /** Whether a worker can have had this stack. */
  boolean isTruePath(Stack stack) {
    List<Frame> frames = stack.frames;
    int at = 0;
    while (at < frames.size() && !frames.get(at).isJava()) at++;
    // Newer JDKs have Thread.runWith after Thread.run.
    int threadFrames = 0;
    for (; at < frames.size() && frames.get(at).name.startsWith("java/lang/Thread.run"); at++) threadFrames++;
    if (!stack.isWhole() || threadFrames == 0 || at == frames.size() || !frames.get(at).name.equals("Graph.run")) {
      return false;
    }
    while (at + 1 < frames.size() && isCall(frames.get(at), frames.get(at + 1))) at++;

    // What follows is the JVM's business: a stub, its runtime, class loading, or an exception's constructors.
    List<Frame> rest = frames.subList(at + 1, frames.size());
    boolean constructs = frames.get(at).name.equals("Failure.<init>");
    return (rest.isEmpty() || constructs || !rest.get(0).isJava())
        && rest.stream().noneMatch(frame -> frame.name.matches("Layer.*\\.call|Graph\\.run|Failure\\.<init>"));
  }

  private boolean isCall(Frame caller, Frame callee) {
    // JDK 8's C2 does not always record where an inlined call was made. Then no line is true, and a guessed one is not.
    if (caller.line == 0 && callee.mark.equals("i")) {
      return calls.stream().anyMatch(call -> call.startsWith(caller.name + ":") && call.endsWith(">" + callee.name));
    }
    return calls.contains(caller.name + ":" + caller.line + ">" + callee.name);
  }
}
