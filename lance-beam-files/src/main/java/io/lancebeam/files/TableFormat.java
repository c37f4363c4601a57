package io.lancebeam.files;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.storage.Storage;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The table formats whose folders keep replaced, deleted or uncommitted rows. Only a format's log
 * tells which files count, so its files are refused as a source.
 */
enum TableFormat {
  DELTA("a Delta Lake table", "_delta_log", ".+", ".*\\.parquet"),
  ICEBERG(
      "an Apache Iceberg table",
      "metadata",
      "(v?\\d[^/]*\\.metadata\\.json(\\.gz)?|version-hint\\.text|snap-[^/]*\\.avro)",
      "(data|metadata)/.*"),
  HUDI("an Apache Hudi table", ".hoodie", ".+", ".*\\.(parquet|orc|hfile)"),
  PAIMON(
      "an Apache Paimon table",
      "snapshot",
      "snapshot-\\d+",
      "((.*/)?bucket-[^/]+|snapshot|schema|manifest)/.*"),
  SPARK_STREAM("the output of a Spark streaming query", "_spark_metadata", ".+", ".*"),
  LANCE("a Lance table", "_versions", ".+\\.manifest", "data/.*\\.lance");

  /** Hive keeps the log of a transactional table in its metastore, so only the names tell. */
  private static final Pattern HIVE =
      Pattern.compile("/((delete_)?delta_\\d{7,}_\\d{7,}(_\\d+)?|base_\\d{7})(_v\\d+)?/");

  private static final String EXPORT =
      "Export its current rows with an engine that reads the format, and name that export as the source.";

  private static final String NAME_TABLE =
      "Name the table itself as the source, with no other format, or use DataSource.lance.";

  private final String title;
  private final String logFolder;
  private final Pattern logFile;
  private final Pattern dataFile;

  /** The patterns are for paths below the log's folder, and below the table's. */
  TableFormat(String title, String logFolder, String logFile, String dataFile) {
    this.title = title;
    this.logFolder = logFolder;
    this.logFile = Pattern.compile(logFile, Pattern.DOTALL);
    this.dataFile = Pattern.compile(dataFile, Pattern.DOTALL);
  }

  /**
   * Refuses a source with files of a table that lies at, below or above its root.
   *
   * @param listing all files below the root, hidden ones too
   */
  static void refuseTables(SourceFiles source, List<FileInfo> listing) {
    for (TableFormat format : values()) {
      // Looking above the root takes requests, so it is done only for a format whose data is there.
      Predicate<String> hasData = folder -> format.hasData(folder, source);
      Stream<String> above =
          above(source.root())
              .filter(hasData)
              .filter(folder -> format.hasLog(folder, source.storage()));
      Optional<String> table =
          format.tablesIn(listing).filter(hasData).findFirst().or(above::findFirst);
      if (table.isPresent()) {
        throw refusal(source, table.get(), format.title, format == LANCE ? NAME_TABLE : EXPORT);
      }
    }
    for (FileInfo file : source.files()) {
      Matcher hive = HIVE.matcher(file.uri());
      if (hive.find()) {
        String table = file.uri().substring(0, hive.start());
        throw refusal(source, table, "part of a transactional Hive table", EXPORT);
      }
    }
  }

  private static InvalidInput refusal(SourceFiles source, String table, String title, String fix) {
    return Errors.invalid(
        "Cannot read %s as plain files: %s is %s, whose files may also hold rows that were replaced, deleted or never committed. %s",
        source.location(), table, title, fix);
  }

  private Stream<String> tablesIn(List<FileInfo> files) {
    String log = "/" + logFolder + "/";
    return files.stream()
        .map(FileInfo::uri)
        .filter(uri -> uri.contains(log))
        .filter(
            uri -> logFile.matcher(uri.substring(uri.lastIndexOf(log) + log.length())).matches())
        .map(uri -> uri.substring(0, uri.lastIndexOf(log)))
        .distinct();
  }

  /** The folders above one, up to the bucket or the top of the disk. */
  private static Stream<String> above(String folder) {
    return Stream.iterate(
            folder,
            inner -> inner.contains("/") && !inner.endsWith("/"),
            inner -> inner.substring(0, inner.lastIndexOf('/')))
        .skip(1);
  }

  private boolean hasData(String table, SourceFiles source) {
    String start = table + "/";
    return source.files().stream()
        .map(FileInfo::uri)
        .filter(uri -> uri.startsWith(start))
        .map(uri -> uri.substring(start.length()))
        .anyMatch(below -> dataFile.matcher(below).matches() && !SourceFiles.isHidden(below));
  }

  private boolean hasLog(String table, Storage storage) {
    try {
      return tablesIn(storage.list(table + "/" + logFolder)).anyMatch(table::equals);
    } catch (InvalidInput denied) {
      // Credentials often reach no further up than the source.
      return false;
    }
  }
}
