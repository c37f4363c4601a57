package io.lancebeam.core.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.types.Column;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** This JVM's one DuckDB. It starts at its first use, and works in the caller's thread. */
final class DuckDb {
  /** These enclose an error that is already in the user's terms. */
  static final String OURS = "<<lance-beam ";

  static final String OURS_END = " lance-beam>>";

  static final String DIVISION_BY_ZERO =
      "it divides by zero. To get NULL instead, write a / nullif(b, 0)";

  private static final String WIDEN =
      "Cast to a wider type first, such as bigint, decimal(38, 0) or double";

  private record Rule(Pattern pattern, Function<MatchResult, String> reason) {
    Rule(String pattern, Function<MatchResult, String> reason) {
      this(Pattern.compile(pattern, Pattern.DOTALL), reason);
    }
  }

  /** DuckDB tells its errors apart only by their text. The first that matches explains one. */
  private static final List<Rule> RULES =
      List.of(
          new Rule(OURS + "(.*?)" + OURS_END, found -> found.group(1)),
          new Rule("Division by zero", found -> DIVISION_BY_ZERO),
          new Rule(
              "Overflow in \\w+ of (U?INT\\d+) \\((-?\\d+) ([-+*]) (-?\\d+)\\)",
              found -> overflow(result(found), found.group(1))),
          new Rule(
              "with value (\\S+) can't be cast because the value is out of range for the destination type (\\w+)",
              found -> overflow(found.group(1), found.group(2))),
          new Rule(
              "(?:Could not cast|Casting) value \"?([^\\s\"]+)\"? to (?:type )?DECIMAL\\((\\d+)",
              found ->
                  "the value %s overflows a decimal of %s digits. Give the decimal more digits"
                      .formatted(found.group(1), found.group(2))),
          new Rule(
              "(?i)overflow|Out of Range Error|out of range for|Failed to cast decimal",
              found -> "a result overflows its type. " + WIDEN),
          new Rule(
              "Invalid Input Error: ((?:missing|invalid|bad|no argument|unexpected|trailing) [^\\n]*)",
              found -> "its regular expression is malformed: " + Errors.escape(found.group(1))),
          new Rule(
              "(?i)max expression depth", found -> "it is nested too deeply. Use fewer brackets"));

  private static @Nullable DuckDBConnection database;

  private DuckDb() {}

  /** SQL that fails the row, for a reason that is SQL too. */
  static String failure(String reason) {
    return "error('" + OURS + "' || " + reason + " || '" + OURS_END + "')";
  }

  /** The value of an expression that reads no column, as text. */
  static @Nullable String constant(String sql) {
    try (DuckDBConnection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT CAST(" + sql + " AS VARCHAR)")) {
      result.next();
      return result.getString(1);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** Refuses an expression that DuckDB cannot plan for these columns. */
  static void check(String sql, List<Column> inputs) {
    StringBuilder row = new StringBuilder("SELECT true AS present");
    for (int i = 0; i < inputs.size(); i++) {
      String type = Types.sql(Types.computed(inputs.get(i).type()));
      row.append(", CAST(NULL AS %s) AS c%s".formatted(type, i));
    }
    try (DuckDBConnection connection = connect()) {
      connection.prepareStatement("SELECT " + sql + " AS v FROM (" + row + ")").close();
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** Evaluates an expression on a batch that has rows. The caller closes both batches. */
  static ArrowRecordBatch evaluate(
      String sql, Schema schema, ArrowRecordBatch batch, BufferAllocator allocator) {
    Queue<ArrowRecordBatch> unread = new ArrayDeque<>(List.of(batch));
    try (ArrowArrayStream stream =
        BatchStream.export(allocator, schema, () -> Optional.ofNullable(unread.poll()))) {
      try (DuckDBConnection connection = connect();
          Statement statement = connection.createStatement()) {
        connection.registerArrowStream("batch", stream);
        try (ResultSet result = statement.executeQuery("SELECT " + sql + " AS v FROM batch");
            ArrowReader values =
                (ArrowReader)
                    ((DuckDBResultSet) result).arrowExportStream(allocator, batch.getLength())) {
          if (!values.loadNextBatch()
              || values.getVectorSchemaRoot().getRowCount() != batch.getLength()) {
            throw new IllegalStateException("DuckDB did not give one value for each row");
          }
          return new VectorUnloader(values.getVectorSchemaRoot()).getRecordBatch();
        }
      } finally {
        // DuckDB takes the stream over only once it starts to read.
        if (stream.snapshot().release != 0) {
          stream.release();
        }
      }
    } catch (SQLException | IOException e) {
      throw explain(e);
    }
  }

  /** A connection of the caller's own, which drops its views when it is closed. */
  static synchronized DuckDBConnection connect() throws SQLException {
    if (database == null) {
      database = start();
    }
    return database.duplicate();
  }

  private static DuckDBConnection start() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("threads", "1");
    settings.setProperty("temp_directory", "");
    settings.setProperty("enable_external_access", "false");
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    // The driver has the JVM delete the unpacked library, so an exit must wait until it is loaded.
    CompletableFuture<Void> unpacked = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(unpacked::join, "lance-beam-unpacking"));
    DuckDBConnection connection;
    try {
      connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
    } catch (LinkageError e) {
      RuntimeException failure =
          Errors.storage(
              "Cannot load DuckDB's native library (70 MB) from the temporary folder %s. Free some space there, or name another folder, as in JAVA_OPTS=-Djava.io.tmpdir=FOLDER."
                  .formatted(System.getProperty("java.io.tmpdir")));
      failure.initCause(e);
      throw failure;
    } finally {
      unpacked.complete(null);
    }
    JavaFunctions.register(connection);
    try (Statement statement = connection.createStatement()) {
      // These would evaluate a part for rows that do not reach it, or reorder the rows.
      statement.execute(
          "SET GLOBAL disabled_optimizers = 'expression_rewriter,in_clause,statistics_propagation,common_subexpressions,join_order,build_side_probe_side,projection_pullup,projection_placement'");
      statement.execute("SET GLOBAL lock_configuration = true");
    } catch (SQLException e) {
      connection.close();
      throw new IllegalStateException(
          "This version of DuckDB is not supported. Import lance-beam-bom in your build.", e);
    }
    return connection;
  }

  private static InvalidInput explain(Exception error) {
    String message = String.valueOf(error.getMessage());
    String line = message.lines().findFirst().orElse("");
    if (line.contains("Out of Memory Error")
        || line.contains("INTERNAL Error")
        || line.contains("FATAL Error")) {
      throw new IllegalStateException("DuckDB failed", error);
    }
    String reason = Errors.quote(line.substring(line.indexOf(": ") + 1).strip());
    for (Rule rule : RULES) {
      Matcher found = rule.pattern().matcher(message.contains(OURS) ? message : line);
      if (found.find()) {
        reason = rule.reason().apply(found);
        break;
      }
    }
    InvalidInput failure = Errors.invalid("%s", reason);
    failure.initCause(error);
    return failure;
  }

  private static BigInteger result(MatchResult overflow) {
    BigInteger left = new BigInteger(overflow.group(2));
    BigInteger right = new BigInteger(overflow.group(4));
    return switch (overflow.group(3)) {
      case "+" -> left.add(right);
      case "-" -> left.subtract(right);
      default -> left.multiply(right);
    };
  }

  private static String overflow(Object value, String type) {
    String name = type.equals("FLOAT") ? "float32" : type.toLowerCase(Locale.ROOT);
    return "the value %s overflows the type %s. %s".formatted(value, name, WIDEN);
  }
}
