import hotseam.Launch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;

/** Methods that are too long to write out. */
final class Generated {
  /** Of bytecode. */
  static final int STATEMENT_BYTES = 11;

  private Generated() {}

  /** Leaves a LongUnaryOperator of that name in the working folder. */
  static void compile(String name, int statements) throws IOException, InterruptedException {
    String source = "public class " + name + " implements java.util.function.LongUnaryOperator {"
        + "public long applyAsLong(long v) {"
        + String.join("", Collections.nCopies(statements, "v = v * 31 + (v >>> 7);")) + "return v; }}";
    Files.write(Paths.get(name + ".java"), source.getBytes(StandardCharsets.UTF_8));
    Launch.tool(System.getProperty("test.jdk") + "/bin/javac", "-J-XX:TieredStopAtLevel=1", "-XDignore.symbol.file",
        name + ".java");
  }
}
