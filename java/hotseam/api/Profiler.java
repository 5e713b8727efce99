package hotseam.api;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;

/**
 * Starts and stops the profiler from inside the program. Each command takes the options of {@code -agentpath}, and
 * gives the agent's answer in a sentence.
 *
 * <p>If the JVM has no agent yet, {@code start} loads the one that the property {@code hotseam.library} names, or else
 * {@code libhotseam.so} from beside this jar or from {@code java.library.path}.
 *
 * <p>A mistaken option throws {@link IllegalArgumentException}, and a command that cannot be carried out
 * {@link IllegalStateException}.
 */
public final class Profiler {
  private Profiler() {}

  /**
   * Starts to record.
   *
   * @param options such as {@code "event=cpu,file=a.html"}
   * @return the answer
   */
  public static String start(String options) {
    load();
    return execute("start", options);
  }

  /**
   * Writes the profile so far, and goes on.
   *
   * @return the answer
   */
  public static String dump() {
    return dump("");
  }

  /**
   * Writes the profile so far in another way, and goes on.
   *
   * @param options such as {@code "file=b.txt"}
   * @return the answer
   */
  public static String dump(String options) {
    return execute("dump", options);
  }

  /**
   * Stops, and returns once the profile is written.
   *
   * @return the answer
   */
  public static String stop() {
    return stop("");
  }

  /**
   * Stops, and writes the profile in another way.
   *
   * @param options such as {@code "file=b.txt"}
   * @return the answer
   */
  public static String stop(String options) {
    return execute("stop", options);
  }

  /**
   * Tells whether a profile is being recorded.
   *
   * @return "not running", or what is recorded
   */
  public static String status() {
    return Agent.linked ? execute("status", "") : "not running";
  }

  private static String execute(String command, String options) {
    if (!Agent.linked) throw new IllegalStateException("not running; call Profiler.start first");
    byte[] reply = Agent.execute((command + "," + (options == null ? "" : options)).getBytes(StandardCharsets.UTF_8));
    if (reply == null) throw new IllegalStateException("the agent ran out of memory");
    String text = new String(reply, 1, reply.length - 1, StandardCharsets.UTF_8);
    if (reply[0] == '1') throw new IllegalArgumentException(text);
    if (reply[0] != '0') throw new IllegalStateException(text);
    return text;
  }

  private static synchronized void load() {
    if (Agent.linked) return;
    if (!Agent.tryToLink()) {
      try {
        loadLibrary();
      } catch (UnsatisfiedLinkError e) {
        throw new IllegalStateException("cannot load hotseam's agent: " + e.getMessage()
                + "; put libhotseam.so beside hotseam.jar, or give its path with -Dhotseam.library=",
            e);
      }
      if (!Agent.tryToLink()) {
        throw new IllegalStateException("the agent does not fit this jar; use both of one release");
      }
    }
    Agent.linked = true;
  }

  private static void loadLibrary() {
    String named = System.getProperty("hotseam.library");
    File library = named != null ? new File(named) : besideJar();
    if (named != null || library != null && library.isFile()) {
      System.load(library.getAbsolutePath());
    } else {
      System.loadLibrary("hotseam");
    }
  }

  /** Null if the jar is no plain file, as inside another jar. */
  private static File besideJar() {
    CodeSource source = Profiler.class.getProtectionDomain().getCodeSource();
    if (source == null || source.getLocation() == null) return null;
    try {
      return new File(new File(source.getLocation().toURI()).getParentFile(), "libhotseam.so");
    } catch (URISyntaxException | IllegalArgumentException e) {
      return null;
    }
  }
}
