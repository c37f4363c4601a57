package io.lancebeam.core.job;

/**
 * Whether a job's work is kept. A dry run has the same stages as a real one, so it fails and counts
 * alike: it only discards its data files' rows, and ends before the commit.
 */
public enum Execution {
  COMMIT,
  DRY_RUN
}
