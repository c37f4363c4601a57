package io.lancebeam.evolve.internal.group;

import io.lancebeam.evolve.internal.sort.Run;
import io.lancebeam.evolve.internal.sort.SortedRows;
import io.lancebeam.evolve.internal.sort.Sorter;
import io.lancebeam.evolve.internal.write.ColumnFileWriter;
import io.lancebeam.evolve.internal.write.ColumnTarget;
import io.lancebeam.io.internal.job.JobHeader;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/** Sorts each range of a large fragment into a staged run. All else passes through. */
final class StageRanges extends DoFn<KV<Long, Iterable<byte[]>>, KV<Long, byte[]>> {
  private static final long serialVersionUID = 1L;

  private final ColumnTarget target;

  StageRanges(ColumnTarget target) {
    this.target = target;
  }

  @ProcessElement
  public void process(
      @Element KV<Long, Iterable<byte[]>> group, OutputReceiver<KV<Long, byte[]>> out) {
    long key = group.getKey();
    if (Parcels.needsStaging(key)) {
      target.job().outcomes().watch(() -> stage(Parcels.fragment(key), group.getValue(), out));
    } else {
      group.getValue().forEach(chunk -> out.output(KV.of(key, chunk)));
    }
  }

  private void stage(int fragment, Iterable<byte[]> chunks, OutputReceiver<KV<Long, byte[]>> out) {
    JobHeader job = target.job();
    try (Sorter sorter = new Sorter(job, fragment)) {
      Parcels.sort(chunks, sorter);
      try (SortedRows rows = sorter.finish()) {
        if (job.dryRun()) {
          out.output(
              KV.of(Parcels.TALLIES, Parcels.pack(ColumnFileWriter.write(target, fragment, rows))));
        } else {
          Run.stage(rows, job.stagingFolder(), job.table().storage())
              .forEach(run -> out.output(KV.of((long) fragment, Parcels.pack(run))));
        }
      }
    }
  }
}
