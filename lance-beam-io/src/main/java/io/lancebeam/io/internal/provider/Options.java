package io.lancebeam.io.internal.provider;

import io.lancebeam.core.Vocabulary;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Every option, once: its Java method, its field in Python and YAML, its flag, and its help. The
 * schema transforms take their fields from this list, and the command its flags. The manual quotes
 * the first sentence of each description.
 *
 * <p>The label after a flag shows the form of its value in the help, and tells the command how to
 * parse it. The help starts without Beam, so this class must name none of Beam's types.
 */
public enum Options {
  STORAGE_OPTIONS(
      "withStorageOptions storage_options --storageOptions=NAME=VALUE,...",
      "Lance's storage options. They include the region, the endpoint and credentials."),
  BRANCH("onBranch branch --branch=NAME", "An existing branch. Default: main."),
  VERSION("atVersion version --version=N", "The version to read. Default: the latest."),
  TAG("atTag tag --tag=TAG", "The tag to read."),
  SOURCE_VERSION("atVersion source_version --sourceVersion=N", "The version of a Lance source."),
  SOURCE_TAG("atTag source_tag --sourceTag=TAG", "The tag of a Lance source."),

  // The methods of DataSource.
  SOURCE_TYPES(
      "withType source_types --types=COLUMN:TYPE,...",
      "The types to read the source's columns as. They include string, int64, float32 and vector(384)."),
  SOURCE_OPTIONS(
      "withOption source_options --sourceOptions=NAME=VALUE,...",
      "What a text file leaves ambiguous. The names are delimiter, escape, encoding, headerLine, dataLine, dateOrder, decimalMark, bytes and nullText."),
  SOURCE_FILTER(
      "withFilter source_filter --sourceFilter=SQL",
      "A SQL condition that chooses the source's rows."),
  SOURCE_COLUMNS(
      "withColumn source_columns --sourceColumn=COLUMN=SQL",
      "Columns to add or replace, each with a SQL expression. It sees the stored columns."),
  SOURCE_STORAGE_OPTIONS(
      "withStorageOptions source_storage_options --storageOptions",
      "The source's storage options."),

  // The methods of the transforms, in the order in which they are called.
  ONLY_NULL("onlyWhereNull only_null --onlyNull", "Write only where the table has NULL."),
  KEY("matchingOn key --key=COLUMN,...", "The columns to match on."),
  ROW_KEY("withKey key --key=COLUMN,...", "The columns that tell a row."),
  SOURCE_KEY(
      "withSourceKeys source_key --sourceKey=COLUMN,...",
      "The key's columns in the input, if they are named differently."),
  KEEP_GREATEST(
      "keepingGreatest keep_greatest --keepGreatest=COLUMN,...",
      "The columns whose greatest values win among the rows with one key, the table's included. Default: fail if the input's rows differ."),
  MIN_COVERAGE(
      "withMinimumCoverage min_coverage --minCoverage=SHARE",
      "The share of the table's rows that must match. It is from 0 to 1."),
  ALLOW_NO_MATCHES(
      "allowingNoMatches allow_no_matches --allowNoMatches",
      "Accept an input of which no row matches."),
  STRATEGY(
      "withStrategy strategy --strategy=auto|bucketed|broadcast",
      "How to join. A broadcast is for a small input. Default: auto."),
  SOURCE_SIZE_HINT("withSourceSizeHint source_size_hint", "About how many bytes the input takes."),
  UNMATCHED(
      "withUnmatchedSourceRowsTo unmatched --unmatched=FOLDER",
      "A folder for the input's rows that match none, as Parquet. A dry run writes them too."),
  ADDRESSES_FROM_VERSION(
      "withAddressesFromVersion addresses_from_version",
      "With no key: the version that the input's addresses are from."),
  COLUMNS_READ(
      "withColumnsRead columns_read", "The columns that the input's values were computed from."),
  ABSENT_AS_NULL(
      "withAbsentAsNull absent_as_null --absentAsNull",
      "Update to NULL what a file, a JSON object or a struct leaves out. Default: fail."),
  EVOLVE_SCHEMA(
      "withSchemaEvolution evolve_schema --evolveSchema",
      "Add the input's columns that the table lacks. They come in the same commit. Default: fail."),
  BAD_ROWS(
      "withBadRowsTo bad_rows --badRows=FOLDER",
      "A folder for the bad rows, without which the job goes on. A row is bad if it cannot be read, computed or written. Default: fail."),
  MAX_BAD_ROW_SHARE(
      "withMaxBadRowShare max_bad_row_share --maxBadRowShare=SHARE",
      "The share of rows that may be bad. It is from 0 to 1. Default for a source: 0.1."),
  SEQUENCE(
      "withSequence sequence --sequence=COLUMN,...",
      "The columns that order the events of one key. The table keeps them."),
  DELETE_IF(
      "deletingIf delete_if --deleteIf=SQL",
      "A SQL condition that tells a delete. For example: source.op = 'd'."),
  REMEMBER_DELETES(
      "rememberingDeletesFor remember_deletes_seconds --rememberDeletes=AGE",
      "For how long a delete keeps older events out. Default: 30 days."),
  REWRITE(
      "withRewrite rewrite --rewrite=columns|rows|auto",
      "How updated rows are stored. With columns, every row keeps its address; rows moves each changed row; auto takes whichever writes less in each fragment. Default: auto for a merge and for an upsert with no checkpoints, else columns."),
  SKIP_UNMATCHED_DELETES(
      "skippingUnmatchedDeletes skip_unmatched_deletes",
      "Insert no row that meets the condition of a delete clause."),
  COLUMNS(
      "withColumns columns --columns=COLUMN,...", "The columns to read or write; all by default."),
  FILTER("withFilter filter --filter=SQL", "A SQL condition that chooses rows."),
  DELETE_FILTER("where filter --filter=SQL", "Delete the rows that meet this SQL condition."),
  BLOB_BYTES(
      "withBlobBytes blob_bytes --blobBytes=[COLUMN,...]",
      "The blob columns whose bytes are loaded."),
  NEAREST(
      "withNearest nearest_column nearest_vector nearest_count --nearest=COLUMN=NUMBER,...",
      "Read only so many rows, whose vectors are nearest to this one."),
  SEARCH(
      "withFullTextSearch search_column search_query search_count --search=COLUMN=TEXT",
      "Read only so many rows, whose text is most relevant to this query. The column needs a full-text index."),
  SCORE_COLUMN(
      "withScoreColumn score_column --scoreColumn=NAME",
      "A further column, with each found row's distance or relevance."),
  LIMIT("withLimit limit --limit=N", "Read only the first rows."),
  FROM_VERSION(
      "fromVersion from_version --from=N",
      "The version that the changes follow. An empty table is version 0."),
  TO_VERSION(
      "toVersion to_version --to=N", "The version that the changes lead to. Default: the latest."),
  POLLING("polling polling_seconds", "Give a stream, and look for new versions at this interval."),
  MODE(
      "withMode mode --mode=create|append|create_or_append|overwrite",
      "What becomes of the table's present rows. Default: create."),
  FORMAT_VERSION(
      "withFormatVersion format_version --formatVersion=VERSION",
      "2.0, 2.1 or 2.2. This is the Lance file format of a new table."),
  MAX_ROWS_PER_FILE(
      "withMaxRowsPerFile max_rows_per_file --maxRowsPerFile=N", "The most rows in a fragment."),
  COLUMN_TYPES("withColumnType column_types --types=COLUMN:TYPE,...", "The types of new columns."),
  OUTPUT_TYPE(
      "withOutput column_types --types=COLUMN:TYPE",
      "The type of a new column. Default: the expression's."),
  STABLE_ROW_IDS(
      "withStableRowIds stable_row_ids --stableRowIds",
      "Give a new table stable row ids. Its rows keep them when they move."),
  ONLY_STALE(
      "onlyWhereStale only_stale --onlyStale",
      "Compute only the rows that are new, or whose inputs or expression changed."),
  ROW_LIMIT(
      "withRowLimit row_limit --rowLimit=N",
      "Compute at most this many rows. The job must be one for NULL or stale rows only."),
  SKIP_CONFLICTS(
      "skipConflicts skip_conflicts --skipConflicts",
      "Leave out the rows whose outputs another writer changes meanwhile."),
  BATCH_SIZE("withBatchSize batch_size", "The most rows that are evaluated at once."),
  ROWS_PER_TASK("withRowsPerTask rows_per_task", "The most rows in a task."),
  ADD(
      "addColumn add --add=COLUMN:TYPE,...",
      "The columns to add, with their types. They are NULL in every row. Types include string, int64, float32 and vector(384)."),
  RENAME("rename rename --rename=OLD:NEW,...", "The columns to rename, with their new names."),
  DROP("drop drop --drop=COLUMN,...", "The columns to drop."),
  WIDEN("widen widen --widen=COLUMN:TYPE,...", "The columns to widen, with their new types."),
  NOT_NULL(
      "notNull not_null --notNull=COLUMN,...",
      "The columns to make NOT NULL. No row may be NULL in them."),
  NULLABLE("nullable nullable --nullable=COLUMN,...", "The columns that may hold NULL afterwards."),
  CHECKS(
      "addCheck checks --check=NAME:SQL",
      "The check constraints to add, with their conditions. No row may make one false, now or in a later job."),
  DROP_CHECKS("dropCheck drop_checks --dropCheck=NAME,...", "The check constraints to remove."),
  PROPERTIES("setProperty properties --set=NAME=VALUE,...", "The table properties to set."),
  INDEX_NAME("withName index_name --name=NAME", "The index's name. Default: COLUMN_idx."),
  METRIC("withMetric metric --metric=l2|cosine|dot", "The distance between vectors. Default: l2."),
  PARTITIONS(
      "withPartitions partitions --partitions=N",
      "The partitions of a vector index. Default: one for each 4,096 rows."),
  SUB_VECTORS(
      "withSubVectors sub_vectors --subVectors=N",
      "The bytes that IVF_PQ keeps of each vector. It must divide the vectors' length."),
  TOKENIZER(
      "withTokenizer tokenizer --tokenizer=NAME",
      "simple, whitespace, raw or ngram. It splits the text of an inverted index. Default: simple."),
  LANGUAGE(
      "withLanguage language --language=NAME",
      "The language of stems and stop words. Default: English."),
  POSITIONS(
      "withPositions positions --positions", "Keep the positions of words, to search for phrases."),
  FORMAT("withFormat format --format=parquet|jsonl", "The format of the files. Default: parquet."),
  TRIGGERING_FREQUENCY(
      "withTriggeringFrequency triggering_frequency_seconds",
      "Commit an unbounded input in batches of so long."),
  CHECKPOINTS(
      "withCheckpoints checkpoints checkpoint_version --checkpoints=FOLDER --checkpointVersion",
      "A folder in which a rerun finds finished fragments, and a text that changes with the values."),
  OPERATION_ID(
      "withOperationId operation_id --operationId=ID",
      "An id under which the job commits at most once. A rerun with it commits nothing."),
  REFRESH_INDEXES(
      "withIndexRefresh refresh_indexes --refreshIndexes",
      "Whether indexes are brought up to date afterwards. That makes a version of its own, and false declines it. Default: where a search would lose its index, and after a compaction."),
  DRY_RUN("withDryRun dry_run --dryRun", "Only check and count. Nothing is written."),

  // The methods that messages name, but which take more than one plain value.
  SOURCE(
      "from source --source=SOURCE",
      "A Lance table, or Parquet, CSV or JSON Lines files: a file, folder or glob."),
  DELETE_CLAUSE(
      "whenMatchedDelete clauses --deleteIf=SQL",
      "Delete a matched row if this is true. A source row that meets it is not inserted. If it names the target, --updateIf and --insertIf must be given, and decide alone."),
  UPDATE_CLAUSE(
      "whenMatchedUpdate clauses --updateIf=SQL --set",
      "Update a matched row only if this is true. Default: true."),
  INSERT_CLAUSE(
      "whenNotMatchedInsert clauses --insertIf=SQL --setOnInsert",
      "Insert an unmatched source row only if this is true. Default: true."),
  DELETE_UNMATCHED_CLAUSE(
      "whenNotMatchedBySourceDelete clauses --deleteUnmatchedIf=SQL",
      "Delete a row that no source row matches if this is true. It sees the target alone."),
  ROW_ADDRESS("readWithRowAddress row_address", "Also give each row's address."),

  // The parameters of the static methods that make a table, a source or a transform.
  TABLE(
      "at table --table=TABLE",
      "The table: a folder, or an s3://, gs:// or az:// location. With a namespace: its id, joined by dots."),
  NAMESPACE(
      "inNamespace namespace --namespace=KIND",
      "The kind of Lance namespace that knows the table, such as dir or rest."),
  NAMESPACE_OPTIONS(
      "inNamespace namespace_options --namespaceOptions=NAME=VALUE,...",
      "The namespace's properties, such as root or uri."),
  SOURCE_FORMAT(
      "at source_format --sourceFormat=lance|parquet|csv|jsonl",
      "The source's format, such as csv. Default: found from the files."),
  COMPUTED_COLUMN(
      "computeColumn column --column=COLUMN",
      "The column to write. It is added if the table lacks it."),
  EXPRESSION("computeColumn expression --expression=SQL", "The column's value, in SQL."),
  INDEXED_COLUMN(
      "createIndex column --column=COLUMN",
      "The column to index. Name a field of a struct as dims.w."),
  INDEX_TYPE(
      "createIndex index_type --type=btree|bitmap|inverted|ivf_flat|ivf_pq",
      "The kind of index: btree or bitmap for values, inverted for full text, and ivf_flat or ivf_pq for vectors."),
  TARGET_ROWS(
      "compact target_rows --targetRows=N",
      "The most rows in a fragment that is made of several. Default: 1,048,576."),
  RESTORED_VERSION("restore version --version=N", "The version to go back to."),
  UNDONE_VERSION("undo version --version=N", "The version to take back, as the history lists it."),
  UNDO_KEY(
      "undo key --key=COLUMN,...",
      "The columns that tell the version's rows apart, if it inserted, deleted or moved any. Default: the key of its job."),
  FROM_BRANCH("promote from_branch --from=BRANCH", "The branch that has the columns."),
  PROMOTED_COLUMNS(
      "promote columns --columns=COLUMN,...",
      "The columns to bring. Those that the table lacks are added."),
  EXPORT_FOLDER("export folder --to=FOLDER", "A new or empty folder for the files.");

  public static final List<Options> OF_TABLE = range(STORAGE_OPTIONS, BRANCH);
  public static final List<Options> OF_SNAPSHOT = range(VERSION, TAG);
  public static final List<Options> OF_SOURCE_SNAPSHOT = range(SOURCE_VERSION, SOURCE_TAG);
  public static final List<Options> OF_SOURCE = range(SOURCE_TYPES, SOURCE_STORAGE_OPTIONS);
  public static final List<Options> OF_TRANSFORMS = range(ONLY_NULL, DRY_RUN);

  private final String names;
  private final String description;

  /** Takes the method, the fields and the flags, with spaces between. */
  Options(String names, String description) {
    this.names = names;
    this.description = description;
  }

  private static List<Options> range(Options first, Options last) {
    return List.copyOf(EnumSet.range(first, last));
  }

  private Stream<String> words() {
    return Stream.of(names.split(" ", -1));
  }

  public String method() {
    return words().findFirst().orElseThrow();
  }

  /** One field for each parameter, or one in all for a switch and for a method that is repeated. */
  public List<String> fields() {
    return words().skip(1).filter(word -> !word.startsWith("--")).toList();
  }

  public String field() {
    return fields().get(0);
  }

  public List<String> flags() {
    return words()
        .filter(word -> word.startsWith("--"))
        .map(word -> word.split("=", 2)[0])
        .toList();
  }

  /** The first flag with its label, such as {@code --key=COLUMN,...}; empty if there is none. */
  public String usage() {
    return words().filter(word -> word.startsWith("--")).findFirst().orElse("");
  }

  public String description() {
    return description;
  }

  /** A message as the command gives it: with flags in the place of Java's methods. */
  public static String inFlags(String message) {
    return new Vocabulary(mentions(option -> String.join(", ", option.flags()))).translate(message);
  }

  /** The words of schema transforms. */
  static Vocabulary asFields() {
    Map<String, String> names = mentions(Options::field);
    names.put("`updateColumns`", "update_columns");
    // Some messages give a whole flag with its value, for users of the command to copy.
    OF_SOURCE.forEach(option -> names.put(option.flags().get(0) + "=", option.field() + "="));
    return new Vocabulary(names);
  }

  /** Where two options share a method's name, a message means the later one in this order. */
  private static Map<String, String> mentions(Function<Options, String> name) {
    Map<String, String> names = new HashMap<>();
    Stream.of(OF_SOURCE, OF_SNAPSHOT, OF_TABLE, range(ONLY_NULL, ROW_ADDRESS))
        .flatMap(List::stream)
        .filter(option -> !name.apply(option).isEmpty())
        .forEach(option -> names.put("`" + option.method() + "`", name.apply(option)));
    return names;
  }
}
