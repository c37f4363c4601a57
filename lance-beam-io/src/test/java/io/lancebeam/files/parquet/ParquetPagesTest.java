package io.lancebeam.files.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.compress.zstd.ZstdCompressor;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.io.InvalidInputException;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Codecs, encodings and nesting, sound and damaged. */
class ParquetPagesTest {
  @TempDir Path folder;

  /** Every physical type and every kind of nesting, with NULL at each level. */
  private static TestFile mixed(int rows) {
    TestFile file =
        new TestFile(
            """
            required int64 id; optional int32 small (UINT_32); optional boolean flag;
            optional binary text (UTF8); optional double real;
            optional fixed_len_byte_array(9) price (DECIMAL(20,2));
            optional group floats (LIST) { repeated group list { optional float element; } }
            optional group tags (MAP) { repeated group key_value { required binary key (UTF8);
              optional group value { optional int32 a; repeated double b; } } }
            """);
    file.properties.withPageRowCountLimit(70).withMinRowCountForPageSizeCheck(10);
    Random random = new Random(1);
    for (int i = 0; i < rows; i++) {
      file.row(row -> fill(row, random));
    }
    return file;
  }

  private static void fill(Group row, Random random) {
    row.add("id", random.nextLong() >> random.nextInt(64));
    if (random.nextInt(5) == 0) {
      return;
    }
    byte[] price = new byte[9];
    Arrays.fill(price, 0, 5, (byte) -random.nextInt(2));
    price[8] = (byte) random.nextInt(9);
    row.append("small", random.nextInt())
        .append("flag", random.nextBoolean())
        .append("text", "tag é😀".repeat(random.nextInt(3)) + random.nextInt(9))
        .append("real", random.nextDouble())
        .append("price", Binary.fromConstantByteArray(price));
    Group floats = row.addGroup("floats");
    for (int i = random.nextInt(9) == 0 ? 130 : random.nextInt(4); i > 0; i--) {
      Group item = floats.addGroup("list");
      if (random.nextInt(60) > 0) {
        item.add("element", (float) random.nextInt(20));
      }
    }
    Group tags = row.addGroup("tags");
    for (int i = random.nextInt(4); i > 0; i--) {
      Group entry = tags.addGroup("key_value").append("key", "k" + i);
      if (random.nextBoolean()) {
        Group value = entry.addGroup("value");
        random.ints(random.nextInt(2)).forEach(a -> value.add("a", a));
        random.doubles(random.nextInt(3)).forEach(b -> value.add("b", b));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "PARQUET_1_0,true,false",
    "PARQUET_1_0,false,false",
    "PARQUET_2_0,true,false",
    "PARQUET_2_0,false,false",
    "PARQUET_2_0,false,true"
  })
  void readsEveryEncoding(WriterVersion version, boolean dictionary, boolean split)
      throws Exception {
    TestFile file = mixed(900);
    file.properties
        .withWriterVersion(version)
        .withPageRowCountLimit(500)
        .withDictionaryEncoding(dictionary)
        .withExtendedByteStreamSplitEncoding(split);
    Path path = file.write(folder.resolve("a.parquet"));
    NativeReader.assertAgrees(path, Reading.open(path));
  }

  @ParameterizedTest
  @EnumSource(CompressionCodec.class)
  void readsEveryCodec(CompressionCodec codec) throws IOException {
    TestFile file = mixed(200);
    List<byte[]> expected = Reading.cells(Reading.open(file.write(folder.resolve("plain"))));
    file.codec = codec;
    file.checksums = true;
    for (WriterVersion version : WriterVersion.values()) {
      file.properties.withWriterVersion(version);
      assertThat(Reading.cells(Reading.open(file.write(folder.resolve("packed")))))
          .containsExactlyElementsOf(expected);
    }
  }

  @Test
  void readsZstdFramesWithLargeWindows() throws IOException {
    byte[] plain = "lance ".repeat(200).getBytes(UTF_8);
    byte[] frame = new byte[2000];
    int length = new ZstdCompressor().compress(plain, 0, plain.length, frame, 1, 1900);
    // Turns the single segment into a frame that declares a window of 128 MiB.
    System.arraycopy(frame, 1, frame, 0, 5);
    frame[4] &= ~0x20;
    frame[5] = (byte) (17 << 3);
    assertThat(
            new PageCodecs()
                .getDecompressor(CompressionCodecName.ZSTD)
                .decompress(BytesInput.from(frame, 0, length + 1), plain.length)
                .toInputStream()
                .slice(plain.length))
        .isEqualTo(ByteBuffer.wrap(plain));
  }

  @Test
  void splitsAreRowGroupsThatSerialize() throws IOException {
    TestFile file = mixed(250);
    file.groupRows = 100;
    OpenSource source = Reading.open(file.write(folder.resolve("a")), "text", "ID");
    assertThat(Reading.types(source)).isEqualTo("text: string, ID: int64 not null");
    assertThat(source.splits()).extracting(Split::rows).containsExactly(100L, 100L, 50L);
    try (RowCursor cursor = SerializableUtils.clone(source.splits().get(2)).open()) {
      ByteWriter out = new ByteWriter();
      assertThat(cursor.next(out)).isTrue();
      assertThat(out.toArray()).isEqualTo(Reading.cells(source).get(200));
      assertThat(cursor.position()).isEqualTo("row 201 of " + folder.resolve("a"));
    }
  }

  @Test
  void estimatesDecodedSizeOfDictionaries() throws IOException {
    TestFile file = new TestFile("required binary text (UTF8);");
    for (int i = 0; i < 2000; i++) {
      file.row(row -> row.add("text", "x".repeat(1000)));
    }
    assertThat(Reading.open(file.write(folder.resolve("a"))).bytes())
        .isBetween(1_900_000L, 2_200_000L);
  }

  @Test
  void checksumsCatchChangedValues() throws IOException {
    TestFile file =
        new TestFile("required binary text;").row(row -> row.add("text", "x".repeat(99)));
    file.checksums = true;
    Path path = file.write(folder.resolve("a"));
    byte[] bytes = Files.readAllBytes(path);
    bytes[80]++;
    Files.write(path, bytes);
    assertThatThrownBy(() -> Reading.cells(Reading.open(path)))
        .hasMessageContainingAll(path.toString(), "checksum");
  }

  /** The values are one bit-packed run of 24, of which the rows use 17. An id takes two bits. */
  @ParameterizedTest
  @CsvSource({
    "int32, 1, 0, true",
    "int32, 2, 0, false",
    "boolean, 1, 0, false",
    "int32, 0, 1, false"
  })
  void refusesARunThatLacksMoreThanItsPadding(
      String type, int valuesCut, int levelsCut, boolean sound) throws IOException {
    TestFile file = new TestFile("optional " + type + " a;");
    file.properties.withWriterVersion(WriterVersion.PARQUET_2_0);
    for (int i = 0; i < 17; i++) {
      int value = i % 3;
      file.row(row -> {});
      file.row(type.equals("int32") ? row -> row.add(0, value) : row -> row.add(0, value == 1));
    }
    List<String> rows = Reading.rows(Reading.open(file.write(folder.resolve("whole"))));
    file.valuesCut = valuesCut;
    file.levelsCut = levelsCut;
    OpenSource cut = Reading.open(file.write(folder.resolve("cut")));
    if (sound) {
      assertThat(Reading.rows(cut)).isEqualTo(rows);
    } else {
      assertThatThrownBy(() -> Reading.rows(cut)).hasMessageContainingAll("cut", "ends before");
    }
  }

  @Test
  void namesWhatIsWrongAtOpen() throws IOException {
    byte[] sound = Files.readAllBytes(mixed(9).write(folder.resolve("a")));
    Map<String, byte[]> files =
        Map.of(
            "empty", new byte[0],
            "truncated", Arrays.copyOf(sound, sound.length - 9),
            "not a Parquet file", "id,name\n1,Ada\n".getBytes(UTF_8),
            "encrypted", "PARE........PARE".getBytes(UTF_8),
            "damaged", ("PAR1" + "ü".repeat(4) + "PAR1").getBytes(UTF_8));
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Path path = Files.write(folder.resolve("b"), file.getValue());
      assertThatThrownBy(() -> Reading.open(folder))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContainingAll(path.toString(), file.getKey());
    }
  }

  @Test
  void refusesFootersThatWouldExhaustStackOrHeap() throws IOException {
    byte[] deep = new byte[200_000];
    Arrays.fill(deep, (byte) 0xfc);
    for (byte[] footer : List.of(deep, HexFormat.of().parseHex("150219fcf0ffffff07"))) {
      byte[] magic = "PAR1".getBytes(UTF_8);
      Path path =
          Files.write(
              folder.resolve("a"),
              ByteBuffer.allocate(footer.length + 12)
                  .order(ByteOrder.LITTLE_ENDIAN)
                  .put(magic)
                  .put(footer)
                  .putInt(footer.length)
                  .put(magic)
                  .array());
      assertThatThrownBy(() -> Reading.open(path)).hasMessageContaining("damaged");
    }
  }

  @ParameterizedTest
  @EnumSource(CompressionCodec.class)
  void damageGivesOnlyNamedErrors(CompressionCodec codec) throws IOException {
    Random random = new Random(7);
    TestFile file = mixed(20);
    file.codec = codec;
    for (WriterVersion version : WriterVersion.values()) {
      file.properties.withWriterVersion(version);
      Path path = file.write(folder.resolve("a"));
      byte[] sound = Files.readAllBytes(path);
      for (int i = codec == CompressionCodec.UNCOMPRESSED ? 500 : 30; i > 0; i--) {
        byte[] bytes = sound.clone();
        int at = random.nextInt(bytes.length - 4);
        Arrays.fill(bytes, at, at + 1 + random.nextInt(2) * 3, (byte) random.nextInt());
        Files.write(path, bytes, StandardOpenOption.WRITE);
        try {
          Reading.cells(Reading.open(path));
        } catch (InvalidInputException e) {
          assertThat(e).hasMessageContaining(path.toString());
        }
      }
    }
  }

  @Test
  void aLargeRowGroupStaysOffTheHeap() throws IOException {
    TestFile file = new TestFile("required binary value;");
    file.properties.withDictionaryEncoding(false);
    file.checksums = true;
    byte[] value = new byte[1 << 12];
    new Random(1).nextBytes(value);
    for (int i = 0; i < 10_000; i++) {
      file.row(row -> row.add("value", Binary.fromConstantByteArray(value)));
    }
    OpenSource source = Reading.open(file.write(folder.resolve("a")));
    BufferPoolMXBean mapped =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals("mapped"))
            .findFirst()
            .orElseThrow();

    try (RowCursor cursor = source.splits().get(0).open()) {
      assertThat(cursor.next(new ByteWriter())).isTrue();
      assertThat(mapped.getTotalCapacity()).isGreaterThan(10_000L * value.length);
    }
    assertThat(Reading.values(source))
        .hasSize(10_000)
        .allMatch(row -> Arrays.equals((byte[]) row.get(0), value));
  }
}
