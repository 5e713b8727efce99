import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.h2.tools.Server;

/**
 * LoadedServer ORDERS: an H2 server on loopback that ends when its clients have placed so many orders. They run in a
 * JVM of their own, which is not measured.
 */
public final class LoadedServer {
  private static final int CLIENTS = 8;
  private static final int CUSTOMERS = 100;

  private LoadedServer() {
  }

  public static void main(String[] args) throws Exception {
    System.setProperty("h2.bindAddress", "127.0.0.1");
    Server server = Server.createTcpServer("-tcpPort", "0", "-ifNotExists").start();
    ProcessBuilder clients = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), Clients.class.getName(),
        "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:shop", args[0]);
    clients.environment().remove("LD_PRELOAD");
    System.exit(clients.inheritIO().start().waitFor());
  }

  /** Clients URL ORDERS. */
  public static final class Clients {
    private Clients() {
    }

    public static void main(String[] args) throws Exception {
      ExecutorService pool = Executors.newFixedThreadPool(CLIENTS);
      try (Connection owner = DriverManager.getConnection(args[0]); Statement statement = owner.createStatement()) {
        statement.execute("create table orders(id identity primary key, customer int, amount int)");
        statement.execute("create index on orders(customer)");
        List<Callable<Void>> tasks = new ArrayList<>();
        for (int i = 0; i < CLIENTS; i++) {
          tasks.add(() -> placeOrders(args[0], Integer.parseInt(args[1]) / CLIENTS));
        }
        for (Future<Void> task : pool.invokeAll(tasks)) {
          task.get();
        }
      } finally {
        pool.shutdown();
      }
    }

    private static Void placeOrders(String url, int count) throws SQLException {
      try (Connection connection = DriverManager.getConnection(url);
          PreparedStatement add = connection.prepareStatement("insert into orders(customer, amount) values(?, ?)");
          PreparedStatement sum = connection.prepareStatement("select sum(amount) from orders where customer = ?")) {
        for (int i = 0; i < count; i++) {
          add.setInt(1, i % CUSTOMERS);
          add.setInt(2, i + 1);
          add.executeUpdate();
          sum.setInt(1, i % CUSTOMERS);
          try (ResultSet total = sum.executeQuery()) {
            if (!total.next() || total.getLong(1) <= i) throw new SQLException("an order is missing");
          }
        }
      }
      return null;
    }
  }
}
