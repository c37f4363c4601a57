package io.lancebeam.evolve.internal.catchup;

import io.lancebeam.core.report.Count;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Which of some equal rows take which values. */
public enum Rule {
  /** A row's values follow from its key or its inputs, so any equal row may take them. */
  BY_INPUTS {
    @Override
    void match(List<EqualRows> group, Bucket out) {
      List<EqualRows> changed = changed(group);
      List<EqualRows> targets = having(Side.Role.TARGET, group);
      out.countUnpaired(group, changed, targets);
      if (!changed.isEmpty() && EqualRows.agree(changed)) {
        targets.forEach(rows -> out.give(changed.get(0), 0, rows, 0, rows.count));
      } else {
        pairInOrder(changed, targets, out);
      }
    }
  },

  /** The job knew rows by their addresses, so it must be clear which value belongs to which row. */
  BY_ADDRESS {
    @Override
    void match(List<EqualRows> group, Bucket out) {
      List<EqualRows> changed = changed(group);
      List<EqualRows> targets = having(Side.Role.TARGET, group);
      long seen = EqualRows.total(having(Side.Role.SEEN, group));
      if (changed.isEmpty()
          || targets.isEmpty()
          || (EqualRows.agree(changed)
              && EqualRows.total(changed) == seen
              && EqualRows.total(targets) <= seen)) {
        BY_INPUTS.match(group, out);
      } else {
        out.conflict(
            targets.get(0).firstAddress(),
            "Another writer has moved %s. It equals other rows in all that the job read, and those did not all get the same values. Read a column that tells the rows apart, or match by key.");
      }
    }
  },

  /**
   * A branch's values replace those of its parent, where the branch has changed them and the parent
   * has not.
   */
  THREE_WAY {
    @Override
    long oldPart(EqualRows.Key key) {
      return 0;
    }

    @Override
    void match(List<EqualRows> group, Bucket out) {
      List<EqualRows> branch = changed(group);
      List<EqualRows> targets = having(Side.Role.TARGET, group);
      Set<Long> before =
          having(Side.Role.ANCESTOR, group).stream()
              .map(rows -> rows.key.old())
              .collect(Collectors.toSet());
      if (before.isEmpty()) {
        before.add(out.hashOfNulls());
      }
      if (branch.isEmpty() || targets.isEmpty()) {
        out.count(Count.ROWS_UNMATCHED_IN_TABLE, EqualRows.total(targets));
        out.count(Count.ROWS_UNMATCHED_IN_SOURCE, EqualRows.total(branch));
        return;
      }
      if (!EqualRows.agree(branch)) {
        out.conflict(
            targets.get(0).firstAddress(),
            "Several rows of the branch match %s, and their values differ. Name a key that tells them apart.");
        return;
      }
      long value = branch.get(0).value;
      for (EqualRows rows : before.equals(Set.of(value)) ? List.<EqualRows>of() : targets) {
        if (rows.key.old() != value && before.contains(rows.key.old())) {
          out.give(branch.get(0), 0, rows, 0, rows.count);
        } else if (rows.key.old() != value) {
          out.conflict(
              rows.firstAddress(),
              "Both the branch and the table have changed the values of %s. Make them agree in one of the two first, or promote one column at a time.");
        }
      }
    }
  };

  /** Settles a group of rows of all sides, which are in the order of their addresses. */
  abstract void match(List<EqualRows> group, Bucket out);

  /** What the rows of a group have in common beside their inputs. */
  long oldPart(EqualRows.Key key) {
    return key.old();
  }

  private static List<EqualRows> changed(List<EqualRows> group) {
    return group.stream().filter(rows -> rows.key.changed()).toList();
  }

  private static List<EqualRows> having(Side.Role role, List<EqualRows> group) {
    return group.stream().filter(rows -> rows.side.role() == role).toList();
  }

  /**
   * Gives each value to one row, so that random ids stay distinct. A compaction keeps the order.
   */
  private static void pairInOrder(List<EqualRows> changed, List<EqualRows> targets, Bucket out) {
    int group = 0;
    int row = 0;
    for (EqualRows from : changed) {
      for (int i = 0; i < from.count && group < targets.size(); i++) {
        out.give(from, i, targets.get(group), row, ++row);
        if (row == targets.get(group).count) {
          group++;
          row = 0;
        }
      }
    }
  }
}
