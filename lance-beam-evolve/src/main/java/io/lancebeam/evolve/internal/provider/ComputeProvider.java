package io.lancebeam.evolve.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.internal.provider.JobProvider;
import io.lancebeam.io.internal.provider.Options;
import io.lancebeam.io.internal.provider.Provider;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;

/** {@link LanceEvolve#computeColumn}. */
@AutoService({Provider.class, SchemaTransformProvider.class})
public final class ComputeProvider extends JobProvider {
  public ComputeProvider() {
    super(
        "compute",
        "Adds or refreshes a column of a Lance table with a SQL expression.",
        LanceEvolve.ComputeColumns.class,
        given ->
            LanceEvolve.computeColumn(
                given.table(), given.text("column"), given.text("expression")),
        required(Options.COMPUTED_COLUMN, FieldType.STRING),
        required(Options.EXPRESSION, FieldType.STRING));
  }
}
