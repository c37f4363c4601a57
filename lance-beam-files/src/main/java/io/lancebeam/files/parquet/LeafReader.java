package io.lancebeam.files.parquet;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.types.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.dictionary.DictionaryValuesReader;
import org.jspecify.annotations.Nullable;

/**
 * Steps through a column chunk's entries. Each has a repetition level, a definition level and, at
 * the highest definition level, a value.
 *
 * <p>parquet-java decodes the values. Its {@code ColumnReader} would do the stepping too, but it
 * gives a vector one float at a time, and the {@code vectors} benchmark then takes 1.7 times as
 * long. So levels are taken a window at a time, and plain floats are copied in runs.
 */
final class LeafReader {
  private static final int WINDOW = 4096;
  static final String CUT_SHORT = "a page ends before its values do";

  /** A page's repetition or definition levels. */
  @FunctionalInterface
  interface Levels {
    /** Puts the next levels at the start of a window. */
    void fill(byte[] window, int count) throws IOException;
  }

  /** Levels that can only be 0 are not stored, and their window is never written. */
  private static final Levels ZEROS = (window, count) -> {};

  private final ColumnDescriptor column;
  private final PageReader pages;
  private final @Nullable Dictionary dictionary;
  private final ValueConverter converter;
  private final int floatBytes;
  private final byte[] repetitions;
  private final byte[] definitions;
  private Levels repetitionLevels = ZEROS;
  private Levels definitionLevels = ZEROS;
  private @Nullable ValuesReader values;

  /** The page's values, if they are floats that lie as they do in a cell. */
  private @Nullable ByteBufferInputStream plainFloats;

  private long leftInChunk;
  private int leftInPage;

  /** How many more values the page has bytes for, as far as the library does not check that. */
  private long valuesLeft;

  private int next;
  private int count;

  LeafReader(Leaf leaf, ColumnDescriptor column, PageReader pages) {
    this.column = column;
    this.pages = pages;
    DictionaryPage entries = pages.readDictionaryPage();
    dictionary = entries == null || leaf.type().kind() == Kind.NULL ? null : entries.decode(column);
    converter = new ValueConverter(leaf);
    floatBytes = leaf.type().family() == Kind.Family.FLOAT ? leaf.type().width() : 0;
    leftInChunk = pages.getTotalValueCount();
    repetitions = new byte[(int) Math.min(WINDOW, leftInChunk)];
    definitions = new byte[repetitions.length];
  }

  boolean hasNext() {
    return next < count || leftInChunk > 0;
  }

  /** The next entry's definition level. */
  int definition() {
    if (next == count) {
      fillWindow();
    }
    return definitions[next];
  }

  /** The next entry's repetition level, or 0, which begins a row, if there is none. */
  int repetition() {
    if (next == count && leftInChunk > 0) {
      fillWindow();
    }
    return next == count ? 0 : repetitions[next];
  }

  /** Passes an entry that must have these levels. */
  void skip(int repetition, int definition) {
    checkLevels(definition() == definition && repetitions[next++] == repetition);
  }

  /** Writes the value of an entry that must have one, and this repetition level. */
  void writeValue(int repetition, ByteWriter out) {
    skip(repetition, column.getMaxDefinitionLevel());
    writeValues(1, out);
  }

  /**
   * The same, and also writes the window's further values that continue the innermost list. Returns
   * how many it wrote.
   */
  int writeRun(int repetition, ByteWriter out) {
    int defined = column.getMaxDefinitionLevel();
    int repeated = column.getMaxRepetitionLevel();
    skip(repetition, defined);
    int end = next;
    while (end < count && definitions[end] == defined && repetitions[end] == repeated) {
      end++;
    }
    int run = 1 + end - next;
    next = end;
    writeValues(run, out);
    return run;
  }

  private void writeValues(int run, ByteWriter out) {
    if (plainFloats != null) {
      int start = out.reserve(run * floatBytes);
      Corruption.check(
          plainFloats.read(ByteBuffer.wrap(out.array(), start, run * floatBytes))
              == run * floatBytes,
          CUT_SHORT);
      return;
    }
    valuesLeft -= run;
    Corruption.check(valuesLeft >= 0, CUT_SHORT);
    for (int i = 0; i < run; i++) {
      converter.write(requireNonNull(values), out);
    }
  }

  static void checkLevels(boolean agree) {
    Corruption.check(agree, "its lists and NULLs do not match its schema");
  }

  private void fillWindow() {
    Corruption.check(leftInChunk > 0, "a column has fewer rows than its row group");
    try {
      while (leftInPage == 0) {
        begin(pages.readPage());
      }
      next = 0;
      count = Math.min(leftInPage, repetitions.length);
      leftInPage -= count;
      leftInChunk -= count;
      repetitionLevels.fill(repetitions, count);
      definitionLevels.fill(definitions, count);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void begin(DataPage page) throws IOException {
    leftInPage = page.getValueCount();
    Corruption.check(leftInPage >= 0, "a page has an impossible number of values");
    int repeated = column.getMaxRepetitionLevel();
    int defined = column.getMaxDefinitionLevel();
    if (page instanceof DataPageV1 first) {
      ByteBufferInputStream in = first.getBytes().toInputStream();
      repetitionLevels = levels(first.getRlEncoding(), ValuesType.REPETITION_LEVEL, repeated, in);
      definitionLevels = levels(first.getDlEncoding(), ValuesType.DEFINITION_LEVEL, defined, in);
      beginValues(first.getValueEncoding(), in);
    } else if (page instanceof DataPageV2 second) {
      repetitionLevels = runs(repeated, second.getRepetitionLevels().toInputStream());
      definitionLevels = runs(defined, second.getDefinitionLevels().toInputStream());
      beginValues(second.getDataEncoding(), second.getData().toInputStream());
    }
  }

  private Levels levels(Encoding encoding, ValuesType type, int highest, ByteBufferInputStream in)
      throws IOException {
    if (highest == 0) {
      return ZEROS;
    } else if (encoding == Encoding.RLE) {
      return runs(highest, in.sliceStream(BytesUtils.readIntLittleEndian(in)));
    }
    ValuesReader reader = start(encoding.getValuesReader(column, type), in);
    return (window, length) -> {
      for (int i = 0; i < length; i++) {
        window[i] = (byte) reader.readInteger();
      }
    };
  }

  private static Levels runs(int highest, ByteBufferInputStream in) {
    return highest == 0 ? ZEROS : new LevelRuns(highest, in);
  }

  /**
   * How many values of this bit width the runs have bytes for. Some writers leave out the padding
   * of the last bit-packed run, so the library reads zeros for any bytes that it lacks.
   */
  private static long countValues(ByteBuffer runs, int start, int width) throws IOException {
    ByteBufferInputStream in = ByteBufferInputStream.wrap(runs);
    in.skipFully(start);
    long values = 0;
    while (in.available() > 0) {
      int header = BytesUtils.readUnsignedVarInt(in);
      long size = Integer.toUnsignedLong(header) >>> 1;
      boolean packed = (header & 1) == 1;
      long bytes = Math.min(packed ? size * width : (width + 7L) / 8, in.available());
      in.skipFully(bytes);
      values += !packed ? size : width == 0 ? 8 * size : 8 * bytes / width;
    }
    return values;
  }

  private void beginValues(Encoding encoding, ByteBufferInputStream in) throws IOException {
    plainFloats = encoding == Encoding.PLAIN && floatBytes > 0 ? in : null;
    values = null;
    valuesLeft = Long.MAX_VALUE;
    // A page of NULLs alone may have no bytes for values, not even a header.
    if (plainFloats != null || in.available() == 0) {
      return;
    }
    boolean ids = encoding.usesDictionary();
    if (ids || encoding == Encoding.RLE) {
      // Dictionary ids follow their bit width, and booleans follow their length.
      ByteBuffer runs = in.slice(in.available());
      valuesLeft =
          ids ? countValues(runs, 1, runs.get(runs.position()) & 0xff) : countValues(runs, 4, 1);
      in = ByteBufferInputStream.wrap(runs);
    }
    values =
        start(
            ids
                ? new DictionaryValues(dictionary)
                : encoding.getValuesReader(column, ValuesType.VALUES),
            in);
  }

  private ValuesReader start(ValuesReader reader, ByteBufferInputStream in) throws IOException {
    reader.initFromPage(leftInPage, in);
    return reader;
  }

  /**
   * The library's dictionaries hold booleans, but its reader of dictionaries has no call for them.
   */
  private static final class DictionaryValues extends DictionaryValuesReader {
    private final @Nullable Dictionary entries;

    DictionaryValues(@Nullable Dictionary entries) {
      super(entries);
      this.entries = entries;
    }

    @Override
    public boolean readBoolean() {
      return requireNonNull(entries).decodeToBoolean(readValueDictionaryId());
    }
  }
}
