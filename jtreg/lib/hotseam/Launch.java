package hotseam;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** The command line of a child JVM of the JDK under test, with the agent. It runs in the test's scratch folder. */
public final class Launch {
  public static final String JDK =
      Jdk.IS_EMULATED ? System.getenv("HOTSEAM_EMULATED_JDK") : System.getProperty("test.jdk");
  public static final String JAVA = JDK + "/bin/java";
  public static final String AGENT = System.getenv("HOTSEAM_BUILD") + "/lib/libhotseam.so";
  public static final String JAR = System.getenv("HOTSEAM_BUILD") + "/lib/hotseam.jar";
  public static final String CLI = System.getenv("HOTSEAM_BUILD") + "/bin/hotseam";

  private final List<String> wrapper = new ArrayList<>();
  private final List<String> flags = new ArrayList<>();
  private final List<String> program = new ArrayList<>();
  private String agent = AGENT;
  private String options = "";

  public Launch(Class<?> subject, String... args) {
    this(subject.getName(), args);
  }

  public Launch(String subject, String... args) {
    program.add(subject);
    program.addAll(Arrays.asList(args));
  }

  /** The agent's options. */
  public Launch options(String text) {
    options = text;
    return this;
  }

  public Launch flags(String... jvmFlags) {
    flags.addAll(Arrays.asList(jvmFlags));
    return this;
  }

  /** Puts a command such as env or prlimit before java. */
  public Launch under(String... command) {
    wrapper.addAll(Arrays.asList(command));
    return this;
  }

  /** Another copy of the agent, or null for none. */
  public Launch agent(String path) {
    agent = path;
    return this;
  }

  public Child start() throws IOException {
    List<String> command = new ArrayList<>(wrapper);
    command.add(JAVA);
    if (agent != null) command.add("-agentpath:" + agent + (options.isEmpty() ? "" : "=" + options));
    command.add("-Djava.library.path=" + System.getProperty("test.nativepath"));
    command.add("-cp");
    command.add(System.getProperty("test.class.path") + File.pathSeparator + ".");
    command.addAll(flags);
    command.addAll(program);
    return new Child(command);
  }

  /** Runs to the end, which must be exit status 0. */
  public Child run() throws IOException, InterruptedException {
    return start().finish(0);
  }

  /** Whether this user gets CPU timers by default, and so one real sample for each tick of the kernel at most. */
  public static boolean usesTimers() throws IOException, InterruptedException {
    new Launch("-version").options("file=clock.hsr").run();
    return tool(CLI, "convert", "clock.hsr", "--summary", "-f", "-").out().contains("CPU timers");
  }

  /** Compiles the subjects in a folder beside the test, which need more than the JDK. Gives their class path. */
  public static String compile(String folder, String jars) throws IOException, InterruptedException {
    new File(folder).mkdir();
    String path = folder + File.pathSeparator + jars + File.pathSeparator + System.getProperty("test.class.path");
    // The javac of JDK 10 often throws as it looks for the JDK's hidden classes, so jtreg turns that off too.
    List<String> javac = new ArrayList<>(
        Arrays.asList(JDK + "/bin/javac", "-XDignore.symbol.file", "-g", "-d", folder, "-cp", path));
    for (File file : new File(System.getProperty("test.src"), folder).listFiles()) javac.add(file.getPath());
    new Child(javac).finish(0);
    return path;
  }

  /** Makes the class a Java agent that may retransform. Gives the JVM's flag for it. */
  public static String javaAgent(Class<?> premain) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", premain.getName());
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    new JarOutputStream(new FileOutputStream("agent.jar"), manifest).close();
    return "-javaagent:agent.jar";
  }

  /** Starts the hotseam command. */
  public static Child cli(String... words) throws IOException {
    List<String> command = new ArrayList<>(Arrays.asList(words));
    command.add(0, CLI);
    return new Child(command);
  }

  /** Starts any other command. */
  public static Child command(String... command) throws IOException {
    return new Child(Arrays.asList(command));
  }

  /** Runs any other command to its end, which must be exit status 0. */
  public static Child tool(String... command) throws IOException, InterruptedException {
    return command(command).finish(0);
  }
}
