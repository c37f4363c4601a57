package io.lancebeam.evolve.internal.group;

import io.lancebeam.evolve.internal.join.Reducer;
import io.lancebeam.evolve.internal.sort.Sorter;
import io.lancebeam.io.internal.job.JobHeader;

/** A group of one fragment's rows and runs, which go into a sorter as they come. */
abstract class SortedGroup<T> implements Reducer.Group<T> {
  final int fragment;
  final Sorter sorter;

  SortedGroup(JobHeader job, long key) {
    this.fragment = Parcels.fragment(key);
    this.sorter = new Sorter(job, fragment);
  }

  @Override
  public final void add(byte[] chunk) {
    Parcels.sort(chunk, sorter);
  }

  @Override
  public final void close() {
    sorter.close();
  }
}
