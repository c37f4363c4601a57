package io.lancebeam.evolve.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.internal.provider.JobProvider;
import io.lancebeam.io.internal.provider.Provider;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;

/** {@link LanceEvolve#alter}. */
@AutoService({Provider.class, SchemaTransformProvider.class})
public final class AlterProvider extends JobProvider {
  public AlterProvider() {
    super(
        "alter",
        "Changes the columns, constraints or properties of a Lance table.",
        LanceEvolve.Alter.class,
        given -> LanceEvolve.alter(given.table()));
  }
}
