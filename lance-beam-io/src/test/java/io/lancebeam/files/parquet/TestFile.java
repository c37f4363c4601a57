package io.lancebeam.files.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.airlift.compress.Compressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lzo.LzoCompressor;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.zstd.ZstdCompressor;
import io.lancebeam.core.row.ByteWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.page.mem.MemPageStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.GroupWriter;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;

/** Builds a file from pages that the Parquet library encodes, without Hadoop. */
public final class TestFile {
  final ParquetProperties.Builder properties = ParquetProperties.builder();
  CompressionCodec codec = CompressionCodec.UNCOMPRESSED;
  int groupRows = Integer.MAX_VALUE;
  boolean checksums;

  /** How many bytes each data page of the second version lacks, of its values and of its levels. */
  int valuesCut;

  int levelsCut;

  Consumer<FileMetaData> footerEdit = footer -> {};

  private final MessageType schema;
  private final List<Group> rows = new ArrayList<>();
  private final ByteArrayOutputStream file = new ByteArrayOutputStream();

  public TestFile(String fields) {
    schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
  }

  public TestFile metadata(String key, String value) {
    footerEdit =
        footerEdit.andThen(
            footer -> footer.addToKey_value_metadata(new KeyValue(key).setValue(value)));
    return this;
  }

  public TestFile row(Consumer<Group> fill) {
    rows.add(new SimpleGroup(schema));
    fill.accept(rows.get(rows.size() - 1));
    return this;
  }

  public Path write(Path path) throws IOException {
    file.reset();
    file.write("PAR1".getBytes(UTF_8));
    List<RowGroup> groups = new ArrayList<>();
    for (long start = 0; start < rows.size(); start += groupRows) {
      groups.add(group(rows.subList((int) start, (int) Math.min(rows.size(), start + groupRows))));
    }
    List<SchemaElement> elements = new ArrayList<>();
    flatten(schema, elements);
    FileMetaData footer = new FileMetaData(1, elements, rows.size(), groups);
    footerEdit.accept(footer);
    int start = file.size();
    Util.writeFileMetaData(footer, file);
    file.write(BytesInput.fromInt(file.size() - start).toInputStream().readAllBytes());
    file.write("PAR1".getBytes(UTF_8));
    Files.createDirectories(path.getParent());
    return Files.write(path, file.toByteArray());
  }

  private RowGroup group(List<Group> part) throws IOException {
    MemPageStore pages = new MemPageStore(part.size());
    ColumnWriteStore columns = properties.build().newColumnWriteStore(schema, pages);
    RecordConsumer records = new ColumnIOFactory().getColumnIO(schema).getRecordWriter(columns);
    part.forEach(new GroupWriter(records, schema)::write);
    records.flush();
    columns.flush();
    List<ColumnChunk> chunks = new ArrayList<>();
    for (ColumnDescriptor column : schema.getColumns()) {
      chunks.add(new ColumnChunk(0).setMeta_data(chunk(column, pages.getPageReader(column))));
    }
    return new RowGroup(chunks, 0, part.size());
  }

  private ColumnMetaData chunk(ColumnDescriptor column, PageReader pages) throws IOException {
    int start = file.size();
    long size = 0;
    List<Encoding> encodings = new ArrayList<>();
    DictionaryPage dictionary = pages.readDictionaryPage();
    if (dictionary != null) {
      encodings.add(Encoding.RLE_DICTIONARY);
      PageHeader header =
          new PageHeader(PageType.DICTIONARY_PAGE, 0, 0)
              .setDictionary_page_header(
                  new DictionaryPageHeader(dictionary.getDictionarySize(), Encoding.PLAIN));
      size += page(header, BytesInput.empty(), dictionary.getBytes());
    }
    for (long left = pages.getTotalValueCount(); left > 0; ) {
      DataPage page = pages.readPage();
      left -= page.getValueCount();
      size += page instanceof DataPageV1 first ? page(first) : page((DataPageV2) page);
    }
    return new ColumnMetaData(
        physical(column.getPrimitiveType()),
        encodings,
        List.of(column.getPath()),
        codec,
        pages.getTotalValueCount(),
        size,
        file.size() - start,
        start);
  }

  private int page(DataPageV1 page) throws IOException {
    DataPageHeader header =
        new DataPageHeader(
            page.getValueCount(),
            Encoding.valueOf(page.getValueEncoding().name()),
            Encoding.valueOf(page.getDlEncoding().name()),
            Encoding.valueOf(page.getRlEncoding().name()));
    return page(
        new PageHeader(PageType.DATA_PAGE, 0, 0).setData_page_header(header),
        BytesInput.empty(),
        page.getBytes());
  }

  private int page(DataPageV2 page) throws IOException {
    DataPageHeaderV2 header =
        new DataPageHeaderV2(
            page.getValueCount(),
            page.getNullCount(),
            page.getRowCount(),
            Encoding.valueOf(page.getDataEncoding().name()),
            (int) page.getDefinitionLevels().size() - levelsCut,
            (int) page.getRepetitionLevels().size());
    return page(
        new PageHeader(PageType.DATA_PAGE_V2, 0, 0).setData_page_header_v2(header),
        BytesInput.concat(
            page.getRepetitionLevels(), cut(page.getDefinitionLevels(), levelsCut, false)),
        cut(page.getData(), valuesCut, page.getDataEncoding().name().equals("RLE")));
  }

  private static BytesInput cut(BytesInput whole, int bytes, boolean startsWithLength)
      throws IOException {
    ByteArrayOutputStream copy = new ByteArrayOutputStream();
    whole.writeAllTo(copy);
    byte[] kept = copy.toByteArray();
    if (startsWithLength) {
      kept[0] = (byte) (kept[0] - bytes);
    }
    return BytesInput.from(kept, 0, copy.size() - bytes);
  }

  private int page(PageHeader header, BytesInput levels, BytesInput values) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    levels.writeAllTo(body);
    values.writeAllTo(plain);
    header.setUncompressed_page_size(body.size() + plain.size());
    body.write(compress(plain.toByteArray()));
    header.setCompressed_page_size(body.size());
    if (checksums) {
      CRC32 checksum = new CRC32();
      checksum.update(body.toByteArray());
      header.setCrc((int) checksum.getValue());
    }
    Util.writePageHeader(header, file);
    body.writeTo(file);
    return header.getUncompressed_page_size();
  }

  private byte[] compress(byte[] plain) throws IOException {
    return switch (codec) {
      case UNCOMPRESSED -> plain;
      case SNAPPY -> block(new SnappyCompressor(), plain);
      case ZSTD -> block(new ZstdCompressor(), plain);
      case LZ4_RAW -> block(new Lz4Compressor(), plain);
      case LZ4 -> framed(new Lz4Compressor(), plain);
      case LZO -> framed(new LzoCompressor(), plain);
      case GZIP -> {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
          gzip.write(plain);
        }
        yield bytes.toByteArray();
      }
      case BROTLI -> {
        // One uncompressed meta-block of up to 64 KiB, then an empty last one.
        ByteWriter out = new ByteWriter();
        out.writeFixed(((plain.length - 1L) << 4) | (1 << 20), 3);
        out.write(plain, 0, plain.length);
        out.writeByte(3);
        yield out.toArray();
      }
    };
  }

  private static byte[] block(Compressor compressor, byte[] plain) {
    byte[] packed = new byte[compressor.maxCompressedLength(plain.length)];
    return Arrays.copyOf(
        packed, compressor.compress(plain, 0, plain.length, packed, 0, packed.length));
  }

  private static byte[] framed(Compressor compressor, byte[] plain) {
    byte[] block = block(compressor, plain);
    ByteBuffer frame = ByteBuffer.allocate(8 + block.length);
    byte[] bytes = new byte[frame.capacity()];
    frame.putInt(plain.length).putInt(block.length).put(block).get(0, bytes);
    return bytes;
  }

  @SuppressWarnings("deprecation") // Converted types are the library's original types.
  private static void flatten(org.apache.parquet.schema.Type field, List<SchemaElement> elements) {
    SchemaElement element = new SchemaElement(field.getName());
    elements.add(element);
    element.setRepetition_type(FieldRepetitionType.valueOf(field.getRepetition().name()));
    if (field.getOriginalType() != null) {
      element.setConverted_type(ConvertedType.valueOf(field.getOriginalType().name()));
    }
    if (field.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
      element.setPrecision(decimal.getPrecision()).setScale(decimal.getScale());
    }
    if (field.isPrimitive()) {
      PrimitiveType primitive = field.asPrimitiveType();
      element.setType(physical(primitive)).setType_length(primitive.getTypeLength());
    } else {
      element.setNum_children(field.asGroupType().getFieldCount());
      field.asGroupType().getFields().forEach(child -> flatten(child, elements));
    }
  }

  private static org.apache.parquet.format.Type physical(PrimitiveType type) {
    return org.apache.parquet.format.Type.valueOf(
        type.getPrimitiveTypeName().name().replace("BINARY", "BYTE_ARRAY"));
  }
}
