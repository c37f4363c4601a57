package io.lancebeam.io.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.io.internal.cells.In;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Reads which operation made a version, and its commit properties, straight from the table's files.
 * Lance's own {@code readTransaction} aborts the JVM on operations that its Java library does not
 * know, such as the one that starts a branch.
 */
public final class Transactions {
  /** The name for an operation that is unknown, or whose record cannot be read. */
  public static final String UNKNOWN = "Unknown";

  // Field numbers from Lance's table.proto and transaction.proto.
  private static final int TRANSACTION_FILE = 12;
  private static final int TRANSACTION_SECTION = 21;
  private static final int PROPERTIES = 4;
  private static final int FIRST_OPERATION = 100;
  private static final List<String> OPERATIONS =
      List.of(
          "Append",
          "Delete",
          "Overwrite",
          "CreateIndex",
          "Rewrite",
          "Merge",
          "Restore",
          "ReserveFragments",
          "Update",
          "Project",
          "UpdateConfig",
          "DataReplacement",
          "UpdateMemWalState",
          "Clone",
          "UpdateBases");
  private static final int FOOTER_BYTES = 16;

  /** The record of one commit. */
  public record Transaction(String operation, Map<String, String> properties) {}

  /** A protobuf field: its varint, or the range of its bytes. */
  @SuppressWarnings("ArrayRecordComponent") // Fields are never compared.
  private record Field(int number, long value, byte[] file, int start) {
    List<Field> fields() {
      return Transactions.fields(file, start, (int) value);
    }

    String text() {
      return new String(file, start, (int) value, UTF_8);
    }
  }

  private Transactions() {}

  /** The record behind a version; its operation is {@link #UNKNOWN} if it is gone or damaged. */
  public static Transaction read(TableRef table, long version) {
    String versions = table.folder() + "/_versions/";
    String reversed =
        String.format(Locale.ROOT, "%20s", Long.toUnsignedString(~version)).replace(' ', '0');
    try {
      return table
          .storage()
          .readIfExists(versions + reversed + ".manifest")
          .or(() -> table.storage().readIfExists(versions + version + ".manifest"))
          .flatMap(manifest -> locate(table, manifest))
          .map(Transactions::parse)
          .orElse(new Transaction(UNKNOWN, Map.of()));
    } catch (IndexOutOfBoundsException damaged) {
      return new Transaction(UNKNOWN, Map.of());
    }
  }

  private static Optional<List<Field>> locate(TableRef table, byte[] file) {
    List<Field> manifest = section(file, new In().at(file, file.length - FOOTER_BYTES).readLong());
    return first(manifest, TRANSACTION_SECTION)
        .map(offset -> section(file, offset.value()))
        .or(
            () ->
                first(manifest, TRANSACTION_FILE)
                    .flatMap(
                        name ->
                            table
                                .storage()
                                .readIfExists(table.folder() + "/_transactions/" + name.text()))
                    .map(bytes -> fields(bytes, 0, bytes.length)));
  }

  private static Transaction parse(List<Field> fields) {
    String operation = UNKNOWN;
    Map<String, String> properties = new HashMap<>();
    for (Field field : fields) {
      int known = field.number() - FIRST_OPERATION;
      if (known >= 0 && known < OPERATIONS.size()) {
        operation = OPERATIONS.get(known);
      } else if (field.number() == PROPERTIES) {
        List<Field> entry = field.fields();
        properties.put(
            first(entry, 1).map(Field::text).orElse(""),
            first(entry, 2).map(Field::text).orElse(""));
      }
    }
    return new Transaction(operation, properties);
  }

  private static List<Field> section(byte[] file, long offset) {
    return fields(file, (int) offset + 4, new In().at(file, (int) offset).readInt());
  }

  private static Optional<Field> first(List<Field> fields, int number) {
    return fields.stream().filter(field -> field.number() == number).findFirst();
  }

  private static List<Field> fields(byte[] bytes, int start, int length) {
    List<Field> fields = new ArrayList<>();
    In in = new In().at(bytes, start);
    while (in.position() < start + length) {
      long tag = in.readVarint();
      int wireType = (int) tag & 7;
      long value = wireType == 1 ? 8 : wireType == 5 ? 4 : in.readVarint();
      fields.add(new Field((int) (tag >>> 3), value, bytes, in.position()));
      if (wireType != 0) {
        in.skip((int) Objects.checkIndex(value, bytes.length));
      }
    }
    return fields;
  }
}
