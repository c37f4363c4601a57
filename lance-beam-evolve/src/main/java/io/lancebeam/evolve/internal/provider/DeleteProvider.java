package io.lancebeam.evolve.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.evolve.DeleteRows;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.internal.provider.SourceProvider;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.Row;

/** {@link LanceEvolve#delete}. */
@AutoService(SchemaTransformProvider.class)
public final class DeleteProvider extends SourceProvider<DeleteRows> {
  public DeleteProvider() {
    super(
        "delete",
        "Deletes rows of a Lance table, by a filter or by key, in one commit.",
        DeleteRows.class,
        DeleteRows::from);
  }

  @Override
  protected DeleteRows job(LanceTable table, Row configuration) {
    return LanceEvolve.delete(table);
  }
}
