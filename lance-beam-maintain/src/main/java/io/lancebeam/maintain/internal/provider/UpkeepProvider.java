package io.lancebeam.maintain.internal.provider;

import com.google.auto.service.AutoService;
import com.google.common.primitives.Ints;
import io.lancebeam.io.WriteResult;
import io.lancebeam.io.internal.provider.Configuration;
import io.lancebeam.io.internal.provider.JobProvider;
import io.lancebeam.io.internal.provider.Options;
import io.lancebeam.io.internal.provider.Provider;
import io.lancebeam.maintain.BuildIndex;
import io.lancebeam.maintain.Export;
import io.lancebeam.maintain.IndexType;
import io.lancebeam.maintain.LanceMaintain;
import io.lancebeam.maintain.Purge;
import io.lancebeam.maintain.TableJob;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.Row;

/** A job of {@link LanceMaintain}. Given an input, it starts when that is complete. */
public abstract class UpkeepProvider extends JobProvider {
  private <T extends PTransform<PInput, WriteResult>> UpkeepProvider(
      String name,
      String description,
      Class<T> builder,
      Function<Configuration, T> start,
      Schema.Field... ownFields) {
    super(name, description, builder, start, ownFields);
  }

  @Override
  protected PCollection<Row> input(PCollection<Row> rows, Configuration given) {
    return rows;
  }

  /** {@link LanceMaintain#createIndex}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Index extends UpkeepProvider {
    public Index() {
      super(
          "index",
          "Builds an index of a Lance table.",
          BuildIndex.class,
          given ->
              LanceMaintain.createIndex(
                  given.table(),
                  given.text("column"),
                  given.choice(Options.INDEX_TYPE, IndexType.class)),
          required(Options.INDEXED_COLUMN, FieldType.STRING),
          required(Options.INDEX_TYPE, FieldType.STRING));
    }
  }

  /** {@link LanceMaintain#refreshIndexes}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Refresh extends UpkeepProvider {
    public Refresh() {
      super(
          "refresh_indexes",
          "Brings the indexes of a Lance table up to date.",
          TableJob.class,
          given -> LanceMaintain.refreshIndexes(given.table()));
    }
  }

  /** {@link LanceMaintain#dropIndex}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Drop extends UpkeepProvider {
    public Drop() {
      super(
          "drop_index",
          "Removes an index of a Lance table.",
          TableJob.class,
          given -> LanceMaintain.dropIndex(given.table(), given.text("index_name")),
          required("index_name", FieldType.STRING, "The index's name."));
    }
  }

  /** {@link LanceMaintain#compact}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Compaction extends UpkeepProvider {
    public Compaction() {
      super(
          "compact",
          "Joins the small fragments of a Lance table.",
          TableJob.class,
          given ->
              given.has("target_rows")
                  ? LanceMaintain.compact(
                      given.table(), Ints.saturatedCast(given.number("target_rows")))
                  : LanceMaintain.compact(given.table()),
          optional(Options.TARGET_ROWS, FieldType.INT64));
    }
  }

  /** {@link LanceMaintain#purge}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Erasure extends UpkeepProvider {
    public Erasure() {
      super(
          "purge",
          "Erases deleted data from a Lance table's files, and with it all history.",
          Purge.class,
          given -> LanceMaintain.purge(given.table()));
    }
  }

  /** {@link LanceMaintain#restore}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Restore extends UpkeepProvider {
    public Restore() {
      super(
          "restore",
          "Makes an earlier version of a Lance table the newest.",
          TableJob.class,
          given -> LanceMaintain.restore(given.table(), given.number("version")),
          required(Options.RESTORED_VERSION, FieldType.INT64));
    }
  }

  /** {@link LanceMaintain#undo}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Undo extends UpkeepProvider {
    public Undo() {
      super(
          "undo",
          "Takes back what one version did.",
          TableJob.class,
          given -> LanceMaintain.undo(given.table(), given.number("version"), given.names("key")),
          required(Options.UNDONE_VERSION, FieldType.INT64),
          optional(Options.UNDO_KEY, NAMES));
    }
  }

  /** {@link LanceMaintain#export}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Files extends UpkeepProvider {
    public Files() {
      super(
          "export",
          "Writes the rows of a Lance table as files.",
          Export.class,
          given -> LanceMaintain.export(given.snapshot(), given.text("folder")),
          required(Options.EXPORT_FOLDER, FieldType.STRING));
    }

    @Override
    protected Stream<Schema.Field> sharedFields() {
      return snapshotFields();
    }
  }
}
