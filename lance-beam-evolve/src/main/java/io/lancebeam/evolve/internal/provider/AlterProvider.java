package io.lancebeam.evolve.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.internal.provider.JobProvider;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.Row;

/** {@link LanceEvolve#alter}. */
@AutoService(SchemaTransformProvider.class)
public final class AlterProvider extends JobProvider<LanceEvolve.Alter> {
  public AlterProvider() {
    super(
        "alter",
        "Changes the columns, constraints or properties of a Lance table.",
        LanceEvolve.Alter.class);
  }

  @Override
  protected LanceEvolve.Alter start(LanceTable table, Row configuration) {
    return LanceEvolve.alter(table);
  }
}
