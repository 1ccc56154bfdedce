import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Inserts orders and items with JDBC, and prints their IDs. */
public final class Example {
  private static final String INSERT_ORDER = "INSERT INTO orders (customer) VALUES (?)";
  private static final String INSERT_ITEM = "INSERT INTO items (order_id) VALUES (?)";

  private Example() {}

  private static long insertOne(Connection db, String sql, Object value) throws SQLException {
    try (PreparedStatement insert = db.prepareStatement(sql, new String[] {"id"})) {
      insert.setObject(1, value);
      insert.executeUpdate();
      ResultSet keys = insert.getGeneratedKeys();
      keys.next();
      return keys.getLong("id");
    }
  }

  private static List<Long> insertMany(Connection db, String sql, List<?> values)
      throws SQLException {
    try (PreparedStatement insert = db.prepareStatement(sql, new String[] {"id"})) {
      for (Object value : values) {
        insert.setObject(1, value);
        insert.addBatch();
      }
      insert.executeBatch();
      List<Long> ids = new ArrayList<>();
      for (ResultSet keys = insert.getGeneratedKeys(); keys.next(); ) {
        ids.add(keys.getLong("id"));
      }
      return ids;
    }
  }

  /** Takes a JDBC URL. */
  public static void main(String[] args) throws SQLException {
    try (Connection db = DriverManager.getConnection(args[0])) {
      long orderId = insertOne(db, INSERT_ORDER, "ann");
      System.out.println("ann " + orderId + " " + insertOne(db, INSERT_ITEM, orderId));

      List<String> customers = IntStream.range(0, 100).mapToObj(n -> "customer" + n).toList();
      List<Long> orderIds = insertMany(db, INSERT_ORDER, customers);
      List<Long> itemIds = insertMany(db, INSERT_ITEM, orderIds);
      for (int n = 0; n < customers.size(); n++) {
        System.out.println(customers.get(n) + " " + orderIds.get(n) + " " + itemIds.get(n));
      }
    }
  }
}
