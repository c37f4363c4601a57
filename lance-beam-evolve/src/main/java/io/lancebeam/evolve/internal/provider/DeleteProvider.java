package io.lancebeam.evolve.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.evolve.DeleteRows;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.internal.provider.Provider;
import io.lancebeam.io.internal.provider.SourceProvider;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;

/** {@link LanceEvolve#delete}. */
@AutoService({Provider.class, SchemaTransformProvider.class})
public final class DeleteProvider extends SourceProvider {
  public DeleteProvider() {
    super(
        "delete",
        "Deletes rows of a Lance table, by a filter or by key, in one commit.",
        DeleteRows.class,
        given -> LanceEvolve.delete(given.table()));
  }
}
