package io.lancebeam.io.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.Row;

/** {@link LanceIO#write}. */
@AutoService(SchemaTransformProvider.class)
public final class WriteProvider extends SourceProvider<LanceIO.Write> {
  public WriteProvider() {
    super(
        "write",
        "Creates, appends to or overwrites a Lance table, in one commit.",
        LanceIO.Write.class,
        LanceIO.Write::from);
  }

  @Override
  protected LanceIO.Write job(LanceTable table, Row configuration) {
    return LanceIO.write(table);
  }
}
