/*
 * @test
 * @key soak
 * @summary 200 runs in a loaded H2 server fail no request, and leave no memory, descriptors or threads behind
 * @library /lib
 * @build hotseam.*
 * @run main CyclesTest
 */

import hotseam.Check;
import hotseam.Child;
import hotseam.Jcmd;
import hotseam.Jdk;
import hotseam.Launch;
import hotseam.Profile;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class CyclesTest {
  private static final String H2 = "/usr/share/java/h2.jar";
  private static final String START =
      "start,quiet,event=cpu,page-faults,interval=1ms,wall=10ms,lock=0,nativemem=64k,live,file=cycle.hsr"
      + (Jdk.SAMPLES_ALLOCATIONS ? ",alloc=64k" : "");
  private static final int WARM_UP = 20;
  private static final int CYCLES = 200;
  private static final int CLIENTS = 3;
  private static final int REQUESTS_IN_A_RUN = 30;
  /** The JVM keeps a record of each load of an agent, two for a cycle, and compiles a little more now and then. */
  private static final double MOST_KB_IN_A_CYCLE = 2;

  private static final AtomicLong ANSWERED = new AtomicLong();
  private static volatile Throwable failure;
  private static volatile boolean running = true;

  public static void main(String[] args) throws Exception {
    Check.that(new File(H2).exists(), H2 + " is missing; install libh2-java");
    // A heap of fixed size and a compiler that is soon done, so that the JVM's own memory stands still.
    Launch launch = new Launch("org.h2.tools.Server", "-tcp", "-tcpPort", "0", "-ifNotExists").agent(null)
        .flags("-cp", H2, "-Dh2.bindAddress=127.0.0.1", "-Xms48m", "-Xmx48m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1", "-XX:CompileThresholdScaling=0.05");
    try (Check check = new Check(CyclesTest.class); Child server = launch.start();
        URLClassLoader h2 = new URLClassLoader(new URL[] {new File(H2).toURI().toURL()})) {
      Matcher port = Pattern.compile("tcp://\\S+:(\\d+) ").matcher("");
      server.await("the server", () -> port.reset(server.out()).find());
      Driver driver = (Driver) h2.loadClass("org.h2.Driver").getConstructor().newInstance();
      List<Thread> clients = startClients(driver, "jdbc:h2:tcp://127.0.0.1:" + port.group(1) + "/mem:shop");
      try {
        measure(check, server);
      } finally {
        running = false;
        for (Thread client : clients) client.join();
      }
      if (failure != null) throw new AssertionError("a request failed", failure);
      check.figure(ANSWERED.get() >= CYCLES * REQUESTS_IN_A_RUN, "", "requests: %d, none failed", ANSWERED.get());
    }
  }

  private static void measure(Check check, Child server) throws Exception {
    for (int i = 0; i < WARM_UP; i++) cycle(server);
    long[] sizes = new long[CYCLES];
    int threads = fewest(server, "task");
    int descriptors = fewest(server, "fd");
    for (int i = 0; i < CYCLES; i++) sizes[i] = cycle(server);
    int threadsAfter = fewest(server, "task");
    int descriptorsAfter = fewest(server, "fd");
    check.figure(threadsAfter <= threads, "", "threads: %d, then %d", threads, threadsAfter);
    check.figure(descriptorsAfter <= descriptors, "", "descriptors: %d, then %d", descriptors, descriptorsAfter);

    // The JVM grows by itself, in a few steps. A leak shows in most stretches.
    final int stretch = 20;
    long[] growth = new long[CYCLES - stretch];
    Arrays.setAll(growth, i -> sizes[i + stretch] - sizes[i]);
    Arrays.sort(growth);
    double median = (double) growth[growth.length / 2] / stretch;
    check.figure(median <= MOST_KB_IN_A_CYCLE, Arrays.toString(sizes),
        "memory: %d KB, then %d KB; median %.1f KB a cycle (target %.0f)", sizes[0], sizes[CYCLES - 1], median,
        MOST_KB_IN_A_CYCLE);
    Check.that(server.errLines("hotseam: error").isEmpty(), server.err());
    Profile last = Profile.convert("cycle.hsr");
    Check.that(last.where(stack -> stack.text.contains("org/h2/")).count() > 0, "no H2 in" + last.heaviest());
  }

  /** Gives the server's anonymous memory afterwards, in KB. */
  private static long cycle(Child server) throws Exception {
    Jcmd.agentLoad(server, START);
    long enough = ANSWERED.get() + REQUESTS_IN_A_RUN;
    server.await("requests", () -> ANSWERED.get() >= enough || failure != null);
    if (failure != null) throw new AssertionError("a request failed", failure);
    Jcmd.agentLoad(server, "stop,quiet");
    while (hasAgentThread(server)) Thread.sleep(1);
    return Long.parseLong(read("/proc/" + server.pid() + "/status").replaceFirst("(?s).*RssAnon:\\s*(\\d+).*", "$1"));
  }

  private static boolean hasAgentThread(Child server) throws IOException {
    for (File task : new File("/proc/" + server.pid() + "/task").listFiles()) {
      try {
        if (read(task + "/comm").startsWith("hotseam ")) return true;
      } catch (IOException e) {
        return true;  // it has just ended, so look again
      }
    }
    return false;
  }

  /** The JVM opens a file for a moment now and then. */
  private static int fewest(Child server, String folder) throws Exception {
    int fewest = Integer.MAX_VALUE;
    for (int i = 0; i < 10; i++) {
      fewest = Math.min(fewest, new File("/proc/" + server.pid() + "/" + folder).list().length);
      Thread.sleep(10);
    }
    return fewest;
  }

  private static String read(String file) throws IOException {
    return new String(Files.readAllBytes(Paths.get(file)));
  }

  private static List<Thread> startClients(Driver driver, String url) throws SQLException {
    List<Thread> clients = new ArrayList<>();
    for (int i = 0; i < CLIENTS; i++) {
      Connection connection = driver.connect(url, new Properties());
      connection.createStatement().execute("create table if not exists account(id int primary key, owner int, "
          + "balance bigint) as select x, mod(x, " + CLIENTS + "), 0 from system_range(0, 599)");
      int owner = i;
      clients.add(new Thread(() -> deposit(connection, owner)));
    }
    clients.forEach(Thread::start);
    return clients;
  }

  /** Each client knows what its accounts must add up to. */
  private static void deposit(Connection opened, int owner) {
    try (Connection connection = opened;
        PreparedStatement add = connection.prepareStatement("update account set balance = balance + 1 where id = ?");
        PreparedStatement sum = connection.prepareStatement("select sum(balance) from account where owner = ?")) {
      sum.setInt(1, owner);
      for (long total = 1; running; total++) {
        add.setLong(1, total % 200 * CLIENTS + owner);
        Check.that(add.executeUpdate() == 1, "no account was changed");
        try (ResultSet row = sum.executeQuery()) {
          Check.that(row.next() && row.getLong(1) == total, "the sum is not " + total);
        }
        ANSWERED.addAndGet(2);
        Thread.sleep(1);
      }
    } catch (SQLException | InterruptedException | AssertionError e) {
      failure = e;
    }
  }
}
