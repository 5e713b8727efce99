import com.zaxxer.hikari.HikariDataSource;
import hotseam.api.Profiler;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;

/**
 * Catalog ROUNDS OPTIONS: Jetty, HikariCP and H2 under load from another JVM. It is profiled in every other window, so
 * that both are of the same compiled code. Each round prints the CPU time of a request with and without.
 */
public final class Catalog extends AbstractHandler {
  private static final int CLIENTS = 8;
  private final HikariDataSource pool = new HikariDataSource();
  private final AtomicLong requests = new AtomicLong();

  private Catalog() throws SQLException {
    pool.setJdbcUrl("jdbc:h2:mem:catalog");
    pool.setMaximumPoolSize(CLIENTS / 2);
    try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
      statement.execute("create table item(name varchar, kind int, price int); create index on item(kind);"
          + "insert into item select 'n' || mod(x, 97), mod(x, 50), x from system_range(1, 10000)");
    }
  }

  public static void main(String[] args) throws Exception {
    Catalog catalog = new Catalog();
    Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    server.setHandler(catalog);
    server.start();
    Process clients = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Dhttp.maxConnections=" + CLIENTS, "-cp", System.getProperty("java.class.path"), Clients.class.getName(),
        server.getURI().toString()).start();
    try {
      Thread.sleep(25_000);
      double before = catalog.window();
      for (int round = Integer.parseInt(args[0]); round > 0; round--) {
        Profiler.start(args[1]);
        double with = catalog.window();
        Profiler.stop();
        double after = catalog.window();
        System.out.printf("cost %.0f %.0f%n", with, (before + after) / 2);
        before = after;
      }
    } finally {
      clients.destroy();
      server.stop();
    }
  }

  /** It first lets the JIT compile the changed method again. */
  private double window() throws InterruptedException {
    var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    var jit = ManagementFactory.getCompilationMXBean();
    for (long busy = -100; jit.getTotalCompilationTime() - busy > 5;) {
      busy = jit.getTotalCompilationTime();
      Thread.sleep(1000);
    }
    long cpu = system.getProcessCpuTime();
    long count = requests.get();
    Thread.sleep(2000);
    return (double) (system.getProcessCpuTime() - cpu) / (requests.get() - count);
  }

  @Override
  public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try {
      response.getWriter().print(list(ThreadLocalRandom.current().nextInt(50)));
    } catch (SQLException e) {
      throw new IOException(e);
    }
    base.setHandled(true);
    requests.incrementAndGet();
  }

  private String list(int kind) throws SQLException {
    try (Connection connection = pool.getConnection(); PreparedStatement statement =
        connection.prepareStatement("select name, sum(price) from item where kind = ? group by name")) {
      statement.setInt(1, kind);
      StringBuilder text = new StringBuilder();
      for (ResultSet rows = statement.executeQuery(); rows.next();) {
        text.append(rows.getString(1)).append(' ').append(rows.getLong(2)).append('\n');
      }
      return text.toString();
    }
  }

  /** Clients URL. Each ends when the server has gone. */
  public static final class Clients {
    private Clients() {
    }

    public static void main(String[] args) {
      for (int i = 0; i < CLIENTS; i++) {
        new Thread(() -> {
          while (true) {
            try (InputStream in = URI.create(args[0]).toURL().openStream()) {
              in.readAllBytes();
            } catch (IOException e) {
              return;
            }
          }
        }).start();
      }
    }
  }
}
