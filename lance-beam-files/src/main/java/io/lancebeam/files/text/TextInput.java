package io.lancebeam.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.StorageFailure;
import io.lancebeam.files.Compression;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.Objects;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** A file's text, decompressed and decoded. Every failure is unchecked and names the file. */
final class TextInput extends Reader {
  /** Takes the place of bytes that do not decode. Half of a surrogate pair is in no valid text. */
  private static final char UNDECODABLE = Character.MAX_LOW_SURROGATE;

  private final TextFile file;
  private final FileBytes stored;

  private final Charset charset;

  private final Reader decoded;
  private final CharBuffer chars = CharBuffer.allocate(1 << 13).flip();
  private final RecordSize size = new RecordSize();
  private String codec = "";

  private long characters;
  private long line = 1;
  private long recordLine = 1;
  private char previous;

  TextInput(TextFile file) {
    this.file = file;

    stored = new FileBytes(file.source());
    try {
      InputStream raw = new BufferedInputStream(stored);
      raw.mark(Compression.SIGNATURE_BYTES);
      codec =
          Compression.codecOf(file.source().uri(), raw.readNBytes(Compression.SIGNATURE_BYTES))
              .orElse("");
      raw.reset();
      // A byte order mark is read byte by byte, and the buffer spares the codec such reads.
      InputStream plain =
          codec.isEmpty() ? raw : new BufferedInputStream(Compression.decompress(codec, raw));
      BOMInputStream text =
          BOMInputStream.builder()
              .setInputStream(plain)
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8,
                  ByteOrderMark.UTF_16LE,
                  ByteOrderMark.UTF_16BE,
                  ByteOrderMark.UTF_32LE,
                  ByteOrderMark.UTF_32BE)
              .get();
      charset =
          text.hasBOM()
              ? Charset.forName(text.getBOMCharsetName())
              : file.options().encoding().orElse(UTF_8);
      decoded =
          new InputStreamReader(
              text,
              charset
                  .newDecoder()
                  .onMalformedInput(CodingErrorAction.REPLACE)
                  .onUnmappableCharacter(CodingErrorAction.REPLACE)
                  .replaceWith(String.valueOf(UNDECODABLE)));
    } catch (IOException | RuntimeException e) {
      stored.close();
      throw failure(e);
    }
  }

  /** Storage failures arrive as our own errors, so any other exception comes from the codec. */
  private RuntimeException failure(Exception cause) {
    return codec.isEmpty() || cause instanceof InvalidInput || cause instanceof StorageFailure
        ? file.source().storage().failure("read", file.source().uri(), cause)
        : file.error(
            "Its %s data is damaged or cut short (%s). Copy or compress the file again.",
            codec.equals(CompressorStreamFactory.GZIP) ? "gzip" : codec,
            Objects.toString(cause.getMessage(), "it ends too soon"));
  }

  /** Starts counting a record that begins on this line. */
  RecordSize startRecord(long line) {
    recordLine = line;
    size.reset();
    return size;
  }

  long characters() {
    return characters;
  }

  /** The length of the whole text, extrapolated from the part read so far. */
  long estimatedLength() {
    return (long)
        ((double) characters / Math.max(1, stored.position()) * file.source().info().size());
  }

  void skipLines(int count) {
    for (int left = count; left > 0 && fill(); ) {
      char c = chars.get();
      if (c == '\r' && fill() && chars.get(chars.position()) == '\n') {
        chars.get();
      }
      left -= c == '\r' || c == '\n' ? 1 : 0;
    }
  }

  /** The next characters; fewer only at the end. */
  String take(int count) {
    char[] text = new char[count];
    int length = 0;
    while (length < count && fill()) {
      length += read(text, length, count - length);
    }
    return new String(text, 0, length);
  }

  @Override
  public int read(char[] target, int start, int length) {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, chars.remaining());
    chars.get(target, start, count);
    try {
      size.addCharacters(count);
    } catch (InvalidInput e) {
      throw Errors.at(file.position(recordLine), e);
    }
    return count;
  }

  private boolean fill() {
    if (chars.hasRemaining()) {
      return true;
    }
    try {
      decoded.read(chars.clear());
    } catch (IOException | RuntimeException e) {
      throw failure(e);
    }
    count();
    return chars.flip().hasRemaining();
  }

  private void count() {
    char[] text = chars.array();
    for (int i = 0, end = chars.position(); i < end; i++) {
      char c = text[i];
      if (c == '\r' || (c == '\n' && previous != '\r')) {
        line++;
      } else if ((c == UNDECODABLE && !Character.isHighSurrogate(previous))
          || (c == 0 && line == 1)) {
        throw file.errorAt(
            line,
            "It is not %s text. Save it as CSV or JSON Lines in UTF-8, or set the source option encoding. Excel's CSV files usually have encoding=windows-1252; other values are windows-1250, Shift_JIS and UTF-16LE.",
            charset.name());
      }
      previous = c;
    }
    characters += chars.position();
  }

  @Override
  public void close() {
    try {
      decoded.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }
}
