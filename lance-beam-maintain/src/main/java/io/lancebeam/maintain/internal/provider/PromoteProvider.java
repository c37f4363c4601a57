package io.lancebeam.maintain.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.io.internal.provider.JobProvider;
import io.lancebeam.io.internal.provider.Options;
import io.lancebeam.io.internal.provider.Provider;
import io.lancebeam.maintain.LanceMaintain;
import io.lancebeam.maintain.Promote;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;

/** {@link LanceMaintain#promote}. */
@AutoService({Provider.class, SchemaTransformProvider.class})
public final class PromoteProvider extends JobProvider {
  public PromoteProvider() {
    super(
        "promote",
        "Brings columns from a branch to its Lance table.",
        Promote.class,
        given ->
            LanceMaintain.promote(given.table(), given.text("from_branch"), given.names("columns")),
        required(Options.FROM_BRANCH, FieldType.STRING),
        required(Options.PROMOTED_COLUMNS, NAMES));
  }
}
