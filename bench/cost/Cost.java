import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import javax.tools.ToolProvider;

/**
 * A subject whose stack depth, threads, classes and amount of work are given.
 *
 * <p>Cost write FOLDER FRAMES CLASSES compiles a chain of FRAMES distinct methods that ends in one of CLASSES classes.
 * Cost THREADS STEPS, with that folder on the class path, has the threads share STEPS calls of the chain, of about 50
 * microseconds each. The options in Cost.flags have the chain compiled by C2 before the work begins, and never inlined.
 */
public final class Cost {
  private static final int WARM_UP_CALLS = 2_000;
  private static final int TURNS_IN_A_STEP = 25_000;
  private static LongUnaryOperator[] leaves;
  private static int turns = 20;
  private static volatile long sink;

  private Cost() {
  }

  public static void main(String[] args) throws Exception {
    if (args[0].equals("write")) {
      write(Path.of(args[1]), Integer.parseInt(args[2]), Integer.parseInt(args[3]));
    } else {
      run(Integer.parseInt(args[0]), Long.parseLong(args[1]));
    }
  }

  private static void write(Path folder, int frames, int classes) throws IOException {
    String operator = " implements java.util.function.LongUnaryOperator {\n public long applyAsLong(long x) { return ";
    StringBuilder text = new StringBuilder("public class Chain" + operator + "link1(x); }\n");
    text.append("public static final int CLASSES = " + classes + ";\n");
    for (int i = 1; i <= frames; i++) {
      String next = i < frames ? "link" + (i + 1) : "Cost.fork";
      text.append("static long link" + i + "(long x) { return " + next + "(x) + " + i + "; }\n");
    }
    text.append("}\n");
    // Not nested, since loading n nested classes takes time of the order of n squared.
    for (int i = 0; i < classes; i++) {
      text.append("class Leaf" + i + operator + "Cost.spin(x) + " + i + "; } }\n");
    }
    Path source = Files.writeString(Files.createDirectories(folder).resolve("Chain.java"), text);
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()) != 0) {
      throw new IOException("cannot compile " + source);
    }
  }

  private static LongUnaryOperator create(String name) throws ReflectiveOperationException {
    return (LongUnaryOperator) Class.forName(name).getDeclaredConstructor().newInstance();
  }

  private static void run(int threads, long steps) throws ReflectiveOperationException, InterruptedException {
    LongUnaryOperator chain = create("Chain");
    leaves = new LongUnaryOperator[chain.getClass().getField("CLASSES").getInt(null)];
    for (int i = 0; i < leaves.length; i++) {
      leaves[i] = create("Leaf".concat(Integer.toString(i)));
    }
    work(chain, WARM_UP_CALLS);
    turns = TURNS_IN_A_STEP;
    List<Thread> workers = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      workers.add(new Thread(() -> work(chain, steps / threads)));
    }
    workers.forEach(Thread::start);
    for (Thread worker : workers) {
      worker.join();
    }
  }

  private static void work(LongUnaryOperator chain, long steps) {
    for (long step = 0; step < steps; step++) {
      sink = chain.applyAsLong(step);
    }
  }

  static long fork(long step) {
    return leaves[(int) (step % leaves.length)].applyAsLong(step);
  }

  static long spin(long seed) {
    long x = seed | 1;
    for (int i = 0; i < turns; i++) {
      x ^= x << 13;
      x ^= x >>> 7;
      x ^= x << 17;
    }
    return x;
  }
}
