package io.lancebeam.io.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import java.util.List;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/** {@link LanceIO#read}. It gives no addresses, since each expansion pins a version of its own. */
@AutoService(SchemaTransformProvider.class)
public final class ReadProvider extends Provider {
  private static final List<Setting<LanceTable>> SNAPSHOT =
      List.of(
          Setting.integer("version", "The version to read.", LanceTable::atVersion),
          Setting.text("tag", "The tag to read.", LanceTable::atTag));
  private static final List<Setting<LanceIO.Read>> SETTINGS =
      List.of(
          Setting.names(
              "columns", "The columns to read; all by default.", LanceIO.Read::withColumns),
          Setting.text("filter", "A Lance SQL condition.", LanceIO.Read::withFilter),
          Setting.names(
              "blob_bytes",
              "The blob columns whose bytes are loaded.",
              LanceIO.Read::withBlobBytes));

  public ReadProvider() {
    super(
        "read",
        "Reads the rows of a Lance table.",
        List.of(Setting.fields(SNAPSHOT), Setting.fields(SETTINGS)));
  }

  @Override
  public SchemaTransform from(Row configuration) {
    LanceTable table = Setting.apply(SNAPSHOT, table(configuration), configuration);
    return new Reading(Setting.apply(SETTINGS, LanceIO.read(table), configuration));
  }

  private static final class Reading extends SchemaTransform {
    private static final long serialVersionUID = 1L;
    private final LanceIO.Read read;

    Reading(LanceIO.Read read) {
      this.read = read;
    }

    @Override
    public PCollectionRowTuple expand(PCollectionRowTuple input) {
      return PCollectionRowTuple.of(OUTPUT, input.getPipeline().apply(read));
    }
  }
}
