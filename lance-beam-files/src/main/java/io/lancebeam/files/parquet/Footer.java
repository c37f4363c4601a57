package io.lancebeam.files.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.files.SourceFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.crypto.ParquetCryptoRuntimeException;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** What planning needs of a file's footer. */
record Footer(
    SourceFile file,
    MessageType schema,
    Map<PrimitiveType, Integer> leaves,
    Map<String, ArrowHint> hints,
    WriterTraits writer,
    List<BlockMetaData> groups) {

  /** The footer's length and the closing magic bytes. */
  private static final int TRAILER = 8;

  static Footer read(SourceFile file) {
    long size = file.info().size();
    Errors.require(size > 0, "The file is empty. Remove it, or write it again.");
    try (SeekableInputStream in = new StoredFile(file).newStream()) {
      checkMagic(size, in);
      in.seek(size - TRAILER);
      int length = BytesUtils.readIntLittleEndian(in);
      Corruption.check(
          length > 0 && length <= size - TRAILER - 4, "its footer is longer than the file");
      Corruption.checkFitsMemory(length, "a footer");
      byte[] bytes = new byte[length];
      in.seek(size - TRAILER - length);
      in.readFully(bytes);
      FileMetaData stored = Util.readFileMetaData(new ByteArrayInputStream(bytes));
      // The format says to ignore a logical type that is unknown. The library's own readFooter
      // fails on one.
      stored.getSchema().stream()
          .filter(field -> field.isSetLogicalType() && !field.getLogicalType().isSet())
          .forEach(SchemaElement::unsetLogicalType);
      return of(file, new ParquetMetadataConverter().fromParquetMetadata(stored));
    } catch (ParquetCryptoRuntimeException e) {
      throw encrypted();
    } catch (IOException | RuntimeException | VirtualMachineError e) {
      throw Corruption.undecodable("its footer", e);
    }
  }

  static InvalidInput encrypted() {
    return Errors.invalid("The file is encrypted, which is not supported. Decrypt it first.");
  }

  /** The library cannot tell a truncated file from one of another format. */
  private static void checkMagic(long size, SeekableInputStream in) throws IOException {
    if (size >= 12) {
      in.seek(size - 4);
      String last = new String(in.readNBytes(4), ISO_8859_1);
      if (last.equals("PAR1")) {
        return;
      } else if (last.equals("PARE")) {
        throw encrypted();
      }
    }
    in.seek(0);
    throw Errors.invalid(
        new String(in.readNBytes((int) Math.min(4, size)), ISO_8859_1).matches("PAR[1E]")
            ? "The file is truncated: it has no Parquet footer. Wait until it is complete, or write or copy it again."
            : "It is not a Parquet file. Move it out of the source, or state the source's format.");
  }

  private static Footer of(SourceFile file, ParquetMetadata footer) {
    MessageType schema = footer.getFileMetaData().getSchema();
    IdentityHashMap<PrimitiveType, Integer> leaves = new IdentityHashMap<>();
    leavesOf(schema).forEachOrdered(leaf -> leaves.put(leaf, leaves.size()));
    for (BlockMetaData group : footer.getBlocks()) {
      Corruption.check(
          group.getColumns().size() == leaves.size(), "a row group does not match its schema");
      Corruption.check(group.getRowCount() >>> 48 == 0, "a row group has an impossible row count");
    }
    Map<String, String> metadata =
        Maps.transformValues(footer.getFileMetaData().getKeyValueMetaData(), Strings::nullToEmpty);
    return new Footer(
        file,
        schema,
        leaves,
        ArrowHint.parse(metadata.getOrDefault("ARROW:schema", ""), schema.getFieldCount()),
        WriterTraits.of(metadata, schema.getName()),
        footer.getBlocks().stream().filter(group -> group.getRowCount() > 0).toList());
  }

  private static Stream<PrimitiveType> leavesOf(Type field) {
    return field.isPrimitive()
        ? Stream.of(field.asPrimitiveType())
        : field.asGroupType().getFields().stream().flatMap(Footer::leavesOf);
  }

  List<String> names() {
    return schema.getFields().stream().map(Type::getName).toList();
  }
}
