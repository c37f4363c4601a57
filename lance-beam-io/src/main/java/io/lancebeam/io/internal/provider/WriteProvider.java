package io.lancebeam.io.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.io.LanceIO;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;

/** {@link LanceIO#write}. */
@AutoService({Provider.class, SchemaTransformProvider.class})
public final class WriteProvider extends SourceProvider {
  public WriteProvider() {
    super(
        "write",
        "Creates, appends to or overwrites a Lance table, in one commit.",
        LanceIO.Write.class,
        given -> LanceIO.write(given.table()));
  }
}
