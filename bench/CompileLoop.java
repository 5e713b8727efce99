import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import javax.tools.ToolProvider;

/** CompileLoop CPU_SECONDS JAVAC_ARGUMENT...: runs javac again and again until the process has used that much CPU. */
public final class CompileLoop {
  private CompileLoop() {
  }

  public static void main(String[] args) throws InterruptedException {
    Duration budget = Duration.ofMillis(Math.round(Double.parseDouble(args[0]) * 1000));
    String[] arguments = Arrays.copyOfRange(args, 1, args.length);
    Thread compiler = new Thread(() -> compileForever(arguments), "javac");
    compiler.setDaemon(true);
    compiler.start();
    while (ProcessHandle.current().info().totalCpuDuration().orElseThrow().compareTo(budget) < 0) {
      compiler.join(50);
      if (!compiler.isAlive()) {
        throw new IllegalStateException("javac failed");
      }
    }
  }

  private static void compileForever(String[] arguments) {
    int status = 0;
    while (status == 0) {
      status = ToolProvider.getSystemJavaCompiler().run(null, null, OutputStream.nullOutputStream(), arguments);
    }
  }
}
