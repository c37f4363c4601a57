package io.lancebeam.core.lance;

import io.lancebeam.core.table.TableRef;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.OpenDatasetBuilder;
import org.lance.WriteFragmentBuilder;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DescribeTableResponse;

/**
 * Keeps Lance supplied with vended credentials while a handle is open or a file is written. Lance
 * asks a namespace for new ones shortly before theirs expire, and this is one that answers just
 * that.
 */
class CredentialFeed implements LanceNamespace {
  static final List<String> TABLE_ID = List.of("table");

  final TableRef table;
  private final String id = UUID.randomUUID().toString();

  CredentialFeed(TableRef table) {
    this.table = table;
  }

  /** Lance caches object stores, with their credentials, by this id. */
  @Override
  public String namespaceId() {
    return id;
  }

  static OpenDatasetBuilder open(TableRef table) {
    return table.storage().vendor() == null
        ? Dataset.open().uri(table.folder())
        : Dataset.open().namespaceClient(new CredentialFeed(table)).tableId(TABLE_ID);
  }

  static WriteFragmentBuilder write(TableRef table) {
    WriteFragmentBuilder write =
        Fragment.write().datasetUri(table.folder()).storageOptions(table.storage().current());
    return table.storage().vendor() == null
        ? write
        : write.namespaceClient(new CredentialFeed(table)).tableId(TABLE_ID);
  }

  @Override
  public void initialize(Map<String, String> properties, BufferAllocator allocator) {}

  @Override
  public DescribeTableResponse describeTable(DescribeTableRequest request) {
    return new DescribeTableResponse()
        .location(table.folder())
        .storageOptions(table.storage().current());
  }
}
