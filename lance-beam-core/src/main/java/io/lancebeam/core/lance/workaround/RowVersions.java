package io.lancebeam.core.lance.workaround;

import com.google.common.primitives.UnsignedBytes;
import java.util.ArrayList;
import java.util.List;
import org.lance.fragment.VersionMeta;

/**
 * Lance's protobuf {@code RowDatasetVersionSequence}, as its Java library holds it: a version for
 * each row of a fragment.
 */
public final class RowVersions {
  // The columns in which a scan gives these versions.
  public static final String CREATED = "_row_created_at_version";
  public static final String UPDATED = "_row_last_updated_at_version";

  private RowVersions() {}

  public static VersionMeta allAt(long version, long rows) {
    return inline(List.of(run(0, rows, version)));
  }

  public static VersionMeta of(long[] versions) {
    List<ProtoMessage> runs = new ArrayList<>();
    for (int start = 0, end = 1; end <= versions.length; end++) {
      if (end == versions.length || versions[end] != versions[start]) {
        runs.add(run(start, end, versions[start]));
        start = end;
      }
    }
    return inline(runs);
  }

  /** A run is a segment that holds a range of offsets, and then their version. */
  private static ProtoMessage run(long start, long end, long version) {
    ProtoMessage range = ProtoMessage.EMPTY.with(1, start).with(2, end);
    return ProtoMessage.EMPTY.with(1, ProtoMessage.EMPTY.with(1, range)).with(2, version);
  }

  private static VersionMeta inline(List<ProtoMessage> runs) {
    byte[] bytes = ProtoMessage.EMPTY.with(1, runs).toBytes();
    return new VersionMeta("{\"inline\":[" + UnsignedBytes.join(", ", bytes) + "]}");
  }
}
