package io.lancebeam.core.index;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.Indexes;
import io.lancebeam.core.table.TableState;
import java.util.ArrayList;
import java.util.List;

/** Builds all of a table's indexes anew, so that nothing of their old files is left in them. */
public final class Rebuild {
  private Rebuild() {}

  /** Plans that, and refuses a table that has an index which cannot be built again. */
  public static Work<?> all(TableState table) {
    List<IndexBuild> builds = new ArrayList<>();
    List<String> others = new ArrayList<>();
    for (String name : table.indexNames()) {
      Indexes.definition(table, name)
          .map(index -> IndexBuild.whole(table, index))
          .filter(build -> build.obstacle(table).isEmpty())
          .ifPresentOrElse(builds::add, () -> others.add(name));
    }
    Errors.require(
        others.isEmpty(),
        "Cannot purge %s: the indexes %s may hold erased values, and lance-beam cannot build them again, since they are of another kind or too few rows are left. Drop them (lance-beam index --drop), purge, and then create them again.",
        table.table(),
        Errors.quote(others));
    return new IndexWork(builds, List.of());
  }
}
