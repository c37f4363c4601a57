package io.lancebeam.command;

import static io.lancebeam.command.Invocation.with;

import io.lancebeam.display.Display;
import io.lancebeam.evolve.JoinStrategy;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.evolve.LanceEvolve.Alter;
import io.lancebeam.evolve.LanceEvolve.ComputeColumns;
import io.lancebeam.evolve.LanceEvolve.WriteColumns;
import io.lancebeam.examples.TagFromAnotherTable;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.WriteResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.jspecify.annotations.Nullable;

/** The commands that write. */
final class Jobs {
  private enum SourceFormat {
    LANCE,
    PARQUET,
    CSV,
    JSONL
  }

  private Jobs() {}

  static void demo(Invocation call) {
    String folder = call.options().getDir();
    try {
      TagFromAnotherTable.run(
          call.options(),
          folder != null ? folder : Files.createTempDirectory("lance-beam-demo").toString(),
          call.out());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void importRows(Invocation call) {
    CommandOptions options = call.options();
    LanceIO.Write write = LanceIO.write(call.table()).from(source(call));
    write =
        with(
            write,
            options.getMode(),
            (t, mode) -> t.withMode(Flags.choice(mode, LanceIO.WriteMode.class, "mode")));
    write = with(write, options.getMaxRowsPerFile(), LanceIO.Write::withMaxRowsPerFile);
    write = with(write, options.getFormatVersion(), LanceIO.Write::withFormatVersion);
    write = with(write, options.getOperationId(), LanceIO.Write::withOperationId);
    run(call, options.getDryRun() ? write.withDryRun() : write);
  }

  static void addColumns(Invocation call) {
    writeColumns(
        call,
        LanceEvolve.addColumns(call.table(), Flags.names(call.options().getColumns(), "columns")));
  }

  static void updateColumns(Invocation call) {
    writeColumns(
        call,
        LanceEvolve.updateColumns(
            call.table(), Flags.names(call.options().getColumns(), "columns")));
  }

  static void upsert(Invocation call) {
    String columns = call.options().getColumns();
    writeColumns(
        call,
        LanceEvolve.upsert(
            call.table(), columns == null ? new String[0] : Flags.names(columns, "columns")));
  }

  private static void writeColumns(Invocation call, WriteColumns transform) {
    CommandOptions options = call.options();
    WriteColumns job =
        transform.matchingOn(Flags.names(options.getKey(), "key")).from(source(call));
    job =
        with(
            job,
            options.getSourceKey(),
            (t, keys) -> t.withSourceKeys(Flags.names(keys, "sourceKey")));
    job = with(job, options.getKeepGreatest(), WriteColumns::keepingGreatest);
    job = with(job, options.getMinCoverage(), WriteColumns::withMinimumCoverage);
    job =
        with(
            job,
            options.getStrategy(),
            (t, name) -> t.withStrategy(Flags.choice(name, JoinStrategy.class, "strategy")));
    job =
        with(
            job,
            options.getCheckpoints(),
            (t, folder) -> t.withCheckpoints(folder, options.getCheckpointVersion()));
    job = with(job, options.getOperationId(), WriteColumns::withOperationId);
    job = options.getAllowNoMatches() ? job.allowingNoMatches() : job;
    job = options.getOnlyNull() ? job.onlyWhereNull() : job;
    run(call, options.getDryRun() ? job.withDryRun() : job);
  }

  static void compute(Invocation call) {
    CommandOptions options = call.options();
    ComputeColumns job =
        LanceEvolve.computeColumn(
            call.table(),
            Flags.required(options.getColumn(), "column"),
            Flags.required(options.getExpression(), "expression"));
    job = withEach(job, types(options.getTypes(), "types"), ComputeColumns::withOutput);
    job = with(job, options.getFilter(), ComputeColumns::withFilter);
    job =
        with(
            job,
            options.getCheckpoints(),
            (t, folder) -> t.withCheckpoints(folder, options.getCheckpointVersion()));
    job = with(job, options.getOperationId(), ComputeColumns::withOperationId);
    job = options.getOnlyNull() ? job.onlyWhereNull() : job;
    run(call, options.getDryRun() ? job.withDryRun() : job);
  }

  /** Properties and columns take a commit each. The properties come first: they may make blobs. */
  static void alter(Invocation call) {
    CommandOptions options = call.options();
    Alter none =
        with(LanceEvolve.alter(call.table()), options.getOperationId(), Alter::withOperationId);
    none = options.getDryRun() ? none.withDryRun() : none;
    Alter columns = withEach(none, types(options.getAdd(), "add"), Alter::addColumn);
    columns = withEach(columns, Flags.pairs(options.getRename(), ':', "rename"), Alter::rename);
    columns = withEach(columns, types(options.getWiden(), "widen"), Alter::widen);
    columns = with(columns, options.getDrop(), (t, names) -> t.drop(Flags.names(names, "drop")));
    Alter properties =
        withEach(none, Flags.pairs(options.getSet(), '=', "set"), Alter::setProperty);
    if (options.getSet() == null) {
      run(call, columns);
    } else if (Stream.of(
            options.getAdd(), options.getRename(), options.getWiden(), options.getDrop())
        .allMatch(Objects::isNull)) {
      run(call, properties);
    } else {
      // Building the second job checks it, so that bad input leaves the table as it was.
      Pipeline.create(options).apply(columns);
      Progress.follow(
          call,
          Pipeline.create(options)
              .apply(
                  with(
                      properties,
                      options.getOperationId(),
                      (t, id) -> t.withOperationId(id + "/properties"))));
      run(call, columns);
    }
  }

  private static DataSource source(Invocation call) {
    CommandOptions options = call.options();
    String location = Flags.required(options.getSource(), "source");
    String format = options.getSourceFormat();
    DataSource source =
        format == null
            ? DataSource.at(location)
            : switch (Flags.choice(format, SourceFormat.class, "sourceFormat")) {
              case LANCE -> DataSource.lance(LanceTable.at(location));
              case PARQUET -> DataSource.parquet(location);
              case CSV -> DataSource.csv(location);
              case JSONL -> DataSource.jsonLines(location);
            };
    source = withEach(source, types(options.getTypes(), "types"), DataSource::withType);
    source =
        withEach(
            source,
            Flags.pairs(options.getSourceOptions(), '=', "sourceOptions"),
            DataSource::withOption);
    return source.withStorageOptions(call.storageOptions());
  }

  private static Map<String, ColumnType> types(@Nullable String list, String flag) {
    Map<String, ColumnType> types = new LinkedHashMap<>();
    Flags.pairs(list, ':', flag).forEach((name, type) -> types.put(name, ColumnType.parse(type)));
    return types;
  }

  private interface PairSetter<T, V> {
    T set(T target, String name, V value);
  }

  private static <T, V> T withEach(T target, Map<String, V> pairs, PairSetter<T, V> setter) {
    T result = target;
    for (Map.Entry<String, V> pair : pairs.entrySet()) {
      result = setter.set(result, pair.getKey(), pair.getValue());
    }
    return result;
  }

  private static void run(Invocation call, PTransform<? super PBegin, WriteResult> job) {
    WriteReport report = Progress.follow(call, Pipeline.create(call.options()).apply(job));
    call.out().println(call.options().getJson() ? report.toJson() : Display.report(report));
  }
}
