package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.catchup.Carry;
import io.lancebeam.evolve.internal.catchup.Message;
import io.lancebeam.evolve.internal.catchup.Side;
import io.lancebeam.evolve.internal.catchup.Values;
import io.lancebeam.evolve.internal.checkpoint.Checkpoint;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints.Earlier;
import io.lancebeam.evolve.internal.sort.Run;
import io.lancebeam.evolve.internal.sort.SortedRows;
import io.lancebeam.evolve.internal.sort.Sorter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of checkpoints again after other writers have moved them, so that they are not
 * computed twice.
 */
final class EarlierResults {
  private EarlierResults() {}

  /** The parts, each with the values that checkpoints of earlier versions have for its rows. */
  static Flow<Part> addTo(ComputeSpec spec, List<Part> parts) {
    Flow<Part> plain = Flow.spread("Parts", parts, Part::weightInBytes, Part::rows);
    List<Side> sides =
        parts.isEmpty() ? List.of() : sides(spec, spec.checkpoints().ofChangedFragments());
    if (sides.isEmpty()) {
      return plain;
    }
    Snapshot pin = spec.job().pin();
    List<Side> targets =
        Side.of(Side.Role.TARGET, pin, parts.stream().map(Part::fragment).distinct().toList());
    List<Message> reads =
        Carry.tasks(pin, Stream.concat(sides.stream(), targets.stream()).toList());
    // The job's graph holds the list, and is smaller with it as one element.
    Flow<Message> tasks =
        Flow.of("EarlierCheckpoints", List.of(reads)).flatMap("EachCheckpoint", List::forEach);
    Flow<Message> all =
        Flow.union(
            "PartsAndMatches",
            List.of(spec.carry().match(tasks), plain.<Message>map("AsMessages", part -> part)));
    Flow<Part> carrying =
        Flow.group(
            "StageCarried",
            all,
            Message.class,
            Message::key,
            (group, out) -> stage(spec, group, out));
    return Part.spread("SpreadCarried", carrying);
  }

  private static List<Side> sides(ComputeSpec spec, List<Earlier> found) {
    Map<List<?>, List<Earlier>> byFragment =
        found.stream()
            .collect(Collectors.groupingBy(each -> List.of(each.version(), each.fragment())));
    List<Side> sides = new ArrayList<>();
    for (List<Earlier> all : byFragment.values()) {
      // The file of a whole fragment has all that its parts have staged.
      Optional<Earlier> whole =
          all.stream().filter(each -> isComplete(spec, each.finished())).findFirst();
      whole.map(List::of).orElse(all).forEach(each -> side(spec, each).ifPresent(sides::add));
    }
    return sides;
  }

  /** Whether all chosen rows of the fragment were computed, so that unchanged ones count too. */
  private static boolean isComplete(ComputeSpec spec, Checkpoint finished) {
    return finished.badRows().isEmpty()
        && finished.result().counts().containsKey(Count.ROWS_MATCHED)
        && spec.rowLimit() == 0;
  }

  private static Optional<Side> side(ComputeSpec spec, Earlier earlier) {
    Checkpoint finished = earlier.finished();
    Snapshot version = earlier.version();
    List<Column> columns = spec.target().columns();
    Optional<Values> file =
        finished.result().files().stream()
            .findFirst()
            .map(found -> new Values.InFile(version, found, columns));
    boolean complete = isComplete(spec, finished);
    Optional<Values> values =
        complete
            ? file.or(() -> Optional.of(new Values.InTable(version, earlier.fragment(), columns)))
            : finished.runs().isEmpty()
                ? file.filter(Values::isWhole)
                : Optional.of(new Values.InRuns(finished.runs(), version.table().storage()));
    Side.Role role = complete || !finished.runs().isEmpty() ? Side.Role.ANSWERED : Side.Role.SEEN;
    return values.map(given -> new Side(role, version, earlier.fragment(), null, given));
  }

  /** Each part gets staged files of its own, so that its checkpoint depends on no other part. */
  private static void stage(ComputeSpec spec, List<Message> group, Consumer<Part> out) {
    JobContext job = spec.job();
    String folder = spec.checkpoints().stagingFolder();
    List<Message.Matches> matches = Carry.only(Message.Matches.class, group);
    RoaringBitmap matched = Carry.offsets(matches);
    List<Part> parts =
        Carry.only(Part.class, group).stream()
            .sorted(Comparator.comparingLong(Part::start))
            .toList();
    if (matched.isEmpty()) {
      parts.forEach(out);
      return;
    }
    try (Sorter sorter = Carry.fetch(job, matches);
        SortedRows values = sorter.finish()) {
      for (Part part : parts) {
        RoaringBitmap answered = ChosenRows.offsets(spec, part);
        answered.and(matched);
        out.accept(
            part.carrying(Run.stage(values.at(answered), folder, job.table().storage()), answered));
      }
    }
  }
}
