package io.lancebeam.core.lance;

import io.lancebeam.core.lance.workaround.StagedManifest;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.lance.Branch;
import org.lance.Dataset;
import org.lance.Ref;
import org.lance.Tag;

/** A table's two kinds of names for versions. Neither makes a version. */
public enum Refs {
  TAG("[\\w-][\\w.-]*"),
  BRANCH("(?!main$)[\\w-][\\w.-]*(/[\\w-][\\w.-]*)*");

  /**
   * A tag with its version, or a branch with the version that it started from.
   *
   * @param branch that of the version; empty for the main one
   */
  public record Named(String name, String branch, long version) {
    public Named {
      branch = branch.equals("main") ? "" : branch;
    }

    Named(Tag tag) {
      this(tag.getName(), tag.getBranch().orElse(""), tag.getVersion());
    }

    Named(Branch branch) {
      this(branch.getName(), branch.getParentBranch().orElse(""), branch.getParentVersion());
    }
  }

  private final String names;

  Refs(String names) {
    this.names = names;
  }

  /** Whether Lance takes the name. It takes any letters, but reads back only those of ASCII. */
  public boolean allows(String name) {
    return name.length() <= 200
        && name.matches(names)
        && !name.contains("..")
        && !name.endsWith(".")
        && !name.endsWith(".lock");
  }

  /** Those of all branches, by name. */
  public List<Named> list(TableRef table) {
    return list(OpenTable.pin(table.onBranch("")));
  }

  /** The same as they are now, given any version of the main branch. */
  public List<Named> list(Snapshot main) {
    if (!main.exists()) {
      throw OpenTable.missing(main.table());
    }
    OpenTable open = OpenTable.shared(main);
    Stream<Named> all =
        this == TAG
            ? open.call(() -> open.dataset.tags().list()).stream().map(Named::new)
            : open.call(() -> open.dataset.branches().list()).stream().map(Named::new);
    return all.sorted(Comparator.comparing(Named::name)).toList();
  }

  public void create(String name, Snapshot version) {
    TableRef table = version.table();
    Ref ref =
        table.branch().isEmpty()
            ? Ref.ofMain(version.version())
            : Ref.ofBranch(table.branch(), version.version());
    if (this == TAG) {
      change(table, dataset -> dataset.tags().create(name, ref));
      return;
    }
    // A branch starts as a clone of the handle's own.
    change(
        table,
        dataset -> {
          Map<String, String> options = table.storage().current();
          (options.isEmpty()
                  ? dataset.createBranch(name, ref)
                  : dataset.createBranch(name, ref, options))
              .close();
        });
    StagedManifest.completeBranch(version, table.onBranch(name));
  }

  public void delete(TableRef table, String name) {
    change(
        table.onBranch(""),
        this == TAG
            ? dataset -> dataset.tags().delete(name)
            : dataset -> dataset.branches().delete(name));
  }

  private static void change(TableRef table, Consumer<Dataset> change) {
    try (OpenTable main = OpenTable.existing(table.onBranch(""));
        Dataset handle =
            main.dataset.checkout(
                table.branch().isEmpty() ? Ref.ofMain() : Ref.ofBranch(table.branch()))) {
      change.accept(handle);
    } catch (Exception e) {
      throw table.storage().failure("write to", table.uri(), e);
    }
  }
}
