package io.lancebeam.evolve.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.evolve.ApplyChanges;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.internal.provider.Provider;
import io.lancebeam.io.internal.provider.SourceProvider;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;

/** {@link LanceEvolve#applyChanges}. */
@AutoService({Provider.class, SchemaTransformProvider.class})
public final class ApplyChangesProvider extends SourceProvider {
  public ApplyChangesProvider() {
    super(
        "apply_changes",
        "Applies a feed of changes to a Lance table, whatever the order of its events.",
        ApplyChanges.class,
        given -> LanceEvolve.applyChanges(given.table()));
  }
}
