import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** FixedWork JAVAC_ARGUMENT... runs javac once, and prints the ns of CPU time that the process took meanwhile. */
public final class FixedWork {
  private FixedWork() {
  }

  public static void main(String[] args) throws IOException {
    long before = processCpuNanos();
    if (ToolProvider.getSystemJavaCompiler().run(null, null, OutputStream.nullOutputStream(), args) != 0) {
      throw new IllegalStateException("javac failed");
    }
    System.out.println("cpu " + (processCpuNanos() - before));
  }

  // Java's own figure counts ticks of 10 ms. No thread ends during the work.
  private static long processCpuNanos() throws IOException {
    long sum = 0;
    try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
      for (Path thread : threads.toList()) {
        sum += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ")[0]);
      }
    }
    return sum;
  }
}
