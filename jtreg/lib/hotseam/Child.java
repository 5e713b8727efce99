package hotseam;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A process that a test started, and what it has printed. */
public final class Child implements AutoCloseable {
  /** Only there to end a hang. */
  private static final long PATIENCE_SECONDS = Jdk.IS_EMULATED ? 900 : 90;

  private final Process process;
  private final Path pidFile = Files.createTempFile(Paths.get("."), "child", ".pid");
  private final Capture out;
  private final Capture err;

  Child(List<String> command) throws IOException {
    System.out.println("$ " + String.join(" ", command));
    // Java 8 does not tell a child's pid.
    List<String> launch = new ArrayList<>(Arrays.asList("sh", "-c", "echo $$ >\"$0\"; exec \"$@\"", "" + pidFile));
    launch.addAll(command);
    ProcessBuilder builder = new ProcessBuilder(launch);
    builder.environment().put("HOTSEAM_CACHE", new File(System.getenv("HOTSEAM_BUILD"), "jtreg/cache").getPath());
    process = builder.start();
    out = new Capture(process.getInputStream());
    err = new Capture(process.getErrorStream());
  }

  public String out() {
    return out.text();
  }

  public String err() {
    return err.text();
  }

  /** The lines of standard error that hold the text. */
  public List<String> errLines(String text) {
    return Arrays.stream(err().split("\n")).filter(line -> line.contains(text)).collect(Collectors.toList());
  }

  /** The number that the child printed as "NAME=NUMBER". */
  public long value(String name) {
    Matcher line = Pattern.compile("(?m)^" + Pattern.quote(name) + "=(\\d+)$").matcher(out());
    Check.that(line.find(), "no " + name + " in: " + out());
    return Long.parseLong(line.group(1));
  }

  public String pid() throws IOException {
    return new String(Files.readAllBytes(pidFile)).trim();
  }

  public void type(String text) throws IOException {
    process.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
    process.getOutputStream().flush();
  }

  public void signal(String name) throws IOException, InterruptedException {
    Check.that(process.isAlive(), "the child ended before SIG" + name + ": " + err());
    Launch.tool("sh", "-c", "kill -" + name + " " + pid());
  }

  /** Waits until the condition holds. The child must still be running then. */
  public void await(String what, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    while (!condition.getAsBoolean() && process.isAlive() && System.nanoTime() < deadline) Thread.sleep(20);
    Check.that(condition.getAsBoolean() && process.isAlive(), "waited in vain for " + what + ": " + err());
  }

  /** Ends standard input, and waits for the given exit status. */
  public Child finish(int status) throws IOException, InterruptedException {
    process.getOutputStream().close();
    return awaitExit(status);
  }

  /** Ends standard input, and tells whether the child ends in time. */
  public boolean endsWithin(long seconds) throws IOException, InterruptedException {
    process.getOutputStream().close();
    return process.waitFor(seconds, TimeUnit.SECONDS);
  }

  public Child awaitExit(int status) throws InterruptedException {
    if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
      close();
      throw new AssertionError("the child hangs: " + err());
    }
    out.join(TimeUnit.SECONDS.toMillis(PATIENCE_SECONDS));
    err.join(TimeUnit.SECONDS.toMillis(PATIENCE_SECONDS));
    System.out.print(err());
    Check.that(process.exitValue() == status, "exit status " + process.exitValue() + ", not " + status + ": " + out());
    return this;
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  private static final class Capture extends Thread {
    private final InputStream stream;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    Capture(InputStream stream) {
      this.stream = stream;
      setDaemon(true);
      start();
    }

    @Override
    public void run() {
      byte[] buffer = new byte[65536];
      try {
        for (int size = stream.read(buffer); size >= 0; size = stream.read(buffer)) bytes.write(buffer, 0, size);
      } catch (IOException e) {
        // close() pulls the stream away.
        if (!"Stream closed".equals(e.getMessage())) throw new UncheckedIOException(e);
      }
    }

    String text() {
      return new String(bytes.toByteArray(), StandardCharsets.UTF_8);
    }
  }
}
