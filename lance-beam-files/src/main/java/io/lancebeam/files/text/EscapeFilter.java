package io.lancebeam.files.text;

import java.io.IOException;
import java.io.Reader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites CSV with backslash escapes to RFC 4180, which is all that FastCSV reads.
 *
 * <p>Unless the escape was given, the first place where it matters decides: from there the text is
 * followed under both, and the one that breaks first is out. So a file that is valid RFC 4180 is
 * never read in the other way, and every pass over a file decides alike.
 */
final class EscapeFilter extends Reader {
  private static final int LOOKAHEAD = 1 << 20;
  private static final int CHUNK = 1 << 13;
  private static final Pattern SPARK_NAME = Pattern.compile("/part-\\d+-[^/]+[-.]c\\d{3}[^/]*$");

  private final Reader in;
  private final CsvSyntax syntax;
  private final Runnable onAmbiguity;
  private final boolean fromSpark;
  private @Nullable Escape escape;
  private boolean keptTwoBackslashes;
  private char[] buffer = new char[CHUNK];
  private int position;
  private int limit;

  /**
   * Filters a file's text from its header on.
   *
   * @param onAmbiguity runs if the text has two readings; if it returns, that of RFC 4180 is taken
   */
  EscapeFilter(Reader in, TextFile file, char delimiter, Runnable onAmbiguity) {
    this.in = in;
    this.onAmbiguity = onAmbiguity;
    syntax = new CsvSyntax(delimiter, Escape.BACKSLASH);
    fromSpark = SPARK_NAME.matcher(file.source().uri()).find();
    escape = file.options().escape().orElse(null);
  }

  boolean readsBackslashes() {
    return escape == Escape.BACKSLASH;
  }

  @Override
  public int read(char[] target, int start, int length) throws IOException {
    if (escape == Escape.QUOTE && position == limit) {
      return in.read(target, start, length);
    }
    int count = 0;
    while (count < length && (position < limit || (count == 0 && has(0)))) {
      char c = buffer[position];
      boolean escapes = c == '\\' && escape != Escape.QUOTE && isEscape();
      if (escapes && escape == null && (buffer[position + 1] == '"' || !keptTwoBackslashes)) {
        // The parser first takes the rows above, so that an error has this row's line.
        if (count > 0) {
          break;
        }
        escape = decide();
      }
      syntax.accept(c);
      position++;
      if (!escapes || escape != Escape.BACKSLASH) {
        target[start + count++] = c;
      } else if (buffer[position] == '"') {
        target[start + count++] = '"';
      }
      if (c == '"' && escape == null && syntax.sawDoubledQuote()) {
        escape = Escape.QUOTE;
      }
    }
    return count == 0 && length > 0 ? -1 : count;
  }

  private boolean isEscape() throws IOException {
    return syntax.isInQuotes()
        && has(1)
        && (buffer[position + 1] == '"' || buffer[position + 1] == '\\');
  }

  /** The escape, or null if the text ahead has no backslash before a quote to show it. */
  private @Nullable Escape decide() throws IOException {
    CsvSyntax quote = syntax.fork(Escape.QUOTE);
    CsvSyntax backslash = syntax.fork(Escape.BACKSLASH);
    for (int i = 0; i < LOOKAHEAD && !quote.isBroken() && !backslash.isBroken(); i++) {
      if (!has(i)) {
        quote.end();
        backslash.end();
        break;
      }
      quote.accept(buffer[position + i]);
      backslash.accept(buffer[position + i]);
    }
    if (backslash.isBroken()) {
      return Escape.QUOTE;
    } else if (quote.isBroken() && !keptTwoBackslashes) {
      return Escape.BACKSLASH;
    } else if (quote.isBroken() || backslash.sawEscapedRow() || fromSpark) {
      // Spark writes many files at once, and the quote that shows its escape may be in another.
      onAmbiguity.run();
      return Escape.QUOTE;
    }
    keptTwoBackslashes = true;
    return buffer[position + 1] == '"' ? Escape.QUOTE : null;
  }

  /** Whether there is a character this far ahead, which is then in the buffer. */
  private boolean has(int ahead) throws IOException {
    while (position + ahead >= limit) {
      if (buffer.length - limit < CHUNK) {
        int kept = limit - position;
        char[] moved = kept + CHUNK > buffer.length ? new char[2 * kept + CHUNK] : buffer;
        System.arraycopy(buffer, position, moved, 0, kept);
        buffer = moved;
        position = 0;
        limit = kept;
      }
      int count = in.read(buffer, limit, CHUNK);
      if (count < 0) {
        return false;
      }
      limit += count;
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
