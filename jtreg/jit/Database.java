import hotseam.Work;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Random;

/** Inserts, joins, groups and deletes in a database in memory, for so many seconds of CPU time. */
public class Database {
  public static void main(String[] args) throws Exception {
    // Debian's jar of Derby does not announce its driver.
    if (args[0].contains("derby")) Class.forName("org.apache.derby.jdbc.EmbeddedDriver");
    try (Connection db = DriverManager.getConnection(args[0])) {
      db.createStatement().execute("create table customers (id int primary key, name varchar(40), region int)");
      db.createStatement().execute("create table orders (id int primary key, customer int, total decimal(9, 2))");
      db.createStatement().execute("create index by_customer on orders (customer)");
      for (int id = 0; id < 500; id++) run(db, "insert into customers values (?, ?, ?)", id, "name " + id, id % 20);
      Random random = new Random(1);
      for (int id = 0; id % 100 != 0 || Work.processCpuNanos() < Long.parseLong(args[1]) * 1_000_000_000; id++) {
        run(db, "insert into orders values (?, ?, ?)", id, random.nextInt(500), random.nextInt(10_000));
        run(db, "update orders set total = total + 1 where id = ?", id - random.nextInt(100));
        run(db, "select name, sum(total) from customers c join orders o on o.customer = c.id"
            + " where c.id between ? and ? and name like '%1%' group by name order by 2", id % 500, id % 500 + 10);
        run(db, "delete from orders where id = ?", id - 3000);
      }
    }
  }

  private static void run(Connection db, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = db.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
      if (!statement.execute()) return;
      for (ResultSet rows = statement.getResultSet(); rows.next(); ) Work.sink += rows.getString(1).length();
    }
  }
}
