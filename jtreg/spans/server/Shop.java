import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;

/**
 * Jetty with HikariCP and SQL. "/checkout?CAUSE!" plants a cause of slowness in that request, and "/clock?NANOS" tells
 * what the shop's own clock says of the requests since "/reset".
 */
public final class Shop extends AbstractHandler {
  private final HikariDataSource pool = new HikariDataSource();
  private final Troubles troubles;
  private final Prices prices = new Prices();
  private final OwnClock clock = new OwnClock();

  private Shop(String database) throws Exception {
    pool.setJdbcUrl(database);
    pool.setMaximumPoolSize(Troubles.CONNECTIONS);
    try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
      statement.execute("create table item(name varchar(9), kind int, price int)");
      statement.execute("create index kinds on item(kind)");
      try (PreparedStatement insert = connection.prepareStatement("insert into item values (?, ?, 7)")) {
        for (int i = 0; i < 2000; i++) {
          insert.setString(1, "n" + i % 97);
          insert.setInt(2, i % 50);
          insert.execute();
        }
      }
    }
    troubles = new Troubles(pool, clock);
  }

  public static void main(String[] args) throws Exception {
    Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    server.setHandler(new Shop(args[0]));
    server.start();
    System.out.println("port=" + server.getURI().getPort());
    System.in.read();
    System.exit(0);
  }

  @Override
  public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String query = request.getQueryString();
    try {
      if (path.equals("/prepare")) prices.prepare(Integer.parseInt(query));
      if (path.equals("/reset")) clock.reset();
      if (path.equals("/clock")) response.getWriter().println(clock.read(Long.parseLong(query)));
      response.getWriter().println(path.equals("/checkout") ? checkout(query) : 0);
    } catch (Exception e) {
      throw new ServletException(e);
    }
    base.setHandled(true);
  }

  /** Each step is timed, and the clock keeps the time of the one that the cause is planted in. */
  private long checkout(String cause) throws Exception {
    boolean isPlanted = cause.endsWith("!");
    String step = cause.replace("!", "");
    long begin = System.nanoTime();
    long cpuBefore = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    if (isPlanted) troubles.begin(step);
    if (step.equals("warm")) Troubles.warmUp();
    long sum = Troubles.compute(500_000);
    long mark = System.nanoTime();
    if (isPlanted && step.equals("path")) sum += audit();
    mark = clock.add(step, "path", mark);
    if (step.equals("backend")) sum += troubles.stock.ask(isPlanted); // line: backend
    mark = clock.add(step, "backend", mark);
    sum += troubles.rates.get(); // line: monitor
    mark = clock.add(step, "monitor", mark);
    sum += troubles.taxes.get(); // line: reentrant
    mark = clock.add(step, "reentrant", mark);
    sum += prices.price(isPlanted && step.equals("deopt")); // line: deopt
    mark = clock.add(step, "deopt", mark);
    try (Connection connection = pool.getConnection()) { // line: pool
      clock.add(step, "pool", mark);
      sum += query(connection, (int) (begin % 50));
    }
    clock.add(step, "cores", begin + ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - cpuBefore);
    clock.end(begin);
    return sum;
  }

  private static long audit() {
    return Troubles.compute(Troubles.LONG_WORK); // line: path
  }

  private static long query(Connection connection, int kind) throws SQLException {
    String sql = "select name, sum(price) from item where kind = ? group by name";
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setInt(1, Math.abs(kind));
      long sum = 0;
      for (ResultSet rows = statement.executeQuery(); rows.next();) sum += rows.getLong(2);
      return sum;
    }
  }
}
