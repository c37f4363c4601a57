package io.lancebeam.evolve.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.core.Errors;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.evolve.LanceEvolve.WriteColumns;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.internal.provider.Configuration;
import io.lancebeam.io.internal.provider.Options;
import io.lancebeam.io.internal.provider.Provider;
import io.lancebeam.io.internal.provider.SourceProvider;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;

/** {@link WriteColumns}, by key or by address. */
public abstract class ColumnsProvider extends SourceProvider {
  private final Set<Options> leftOut;

  private ColumnsProvider(
      String name,
      String description,
      BiFunction<LanceTable, String[], WriteColumns> start,
      Options... leftOut) {
    super(
        name,
        description,
        WriteColumns.class,
        given -> withColumnsRead(start.apply(given.table(), given.names("columns")), given),
        optional("columns", NAMES, "The columns to write."));
    this.leftOut = Set.of(leftOut);
  }

  @Override
  protected Set<Options> leftOut() {
    return leftOut;
  }

  @Override
  protected boolean takesAddresses(Configuration given) {
    return !given.has("key");
  }

  private static WriteColumns withColumnsRead(WriteColumns job, Configuration given) {
    if (given.has("key")) {
      return job;
    }
    Errors.require(
        given.has("addresses_from_version"),
        "The job on the table %s has no key. Give key, or else rows with their addresses and addresses_from_version.",
        given.table());
    if (given.has("columns_read")) {
      return job;
    }
    // Another expansion read the rows. Unless the caller says which columns, it may have been any.
    LanceTable read = given.table().atVersion(given.number("addresses_from_version"));
    return job.withColumnsRead(
        LanceIO.read(read).readSchema().getFieldNames().toArray(String[]::new));
  }

  /** {@link LanceEvolve#addColumns}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Add extends ColumnsProvider {
    public Add() {
      super(
          "add_columns",
          "Adds columns to a Lance table, in one commit.",
          LanceEvolve::addColumns,
          Options.ONLY_NULL,
          Options.ABSENT_AS_NULL,
          Options.EVOLVE_SCHEMA,
          Options.REWRITE,
          Options.TRIGGERING_FREQUENCY);
    }
  }

  /** {@link LanceEvolve#updateColumns}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Update extends ColumnsProvider {
    public Update() {
      super(
          "update_columns",
          "Updates columns of a Lance table, in one commit.",
          LanceEvolve::updateColumns,
          Options.COLUMN_TYPES);
    }
  }

  /** {@link LanceEvolve#upsert}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Upsert extends ColumnsProvider {
    public Upsert() {
      super(
          "upsert",
          "Updates a Lance table by key and inserts the other rows, in one commit.",
          LanceEvolve::upsert,
          Options.COLUMN_TYPES,
          Options.ADDRESSES_FROM_VERSION);
    }
  }
}
